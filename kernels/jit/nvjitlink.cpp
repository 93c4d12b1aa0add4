#include <nvJitLink.h>

#include <array>

#include "kernels/jit/jit.hpp"
#include "kernels/runtime/context.hpp"
#include "kernels/runtime/cuda_major.hpp"

namespace gpuconform::kernels {

namespace library {
const Library nvjitlink("nvjitlink", "libnvJitLink", {12, 13}, nvjitlink_release);
}  // namespace library

namespace {

std::string name_in_release(const std::string& function, int minor) {
  return "__" + function + '_' + std::to_string(cuda_major()) + '_' + std::to_string(minor);
}

// The header's functions only call symbols with the build's release in their names. Every library of a major
// version has those of its first release.
template <class Function>
Function symbol(const std::string& name) {
  return reinterpret_cast<Function>(library::nvjitlink.find(name_in_release(name, 0).c_str()));
}

#define NVJITLINK(function) symbol<decltype(&(function))>(#function)

void check(nvJitLinkResult status, Call call, nvJitLinkHandle linker) {
  if (status == NVJITLINK_SUCCESS) return;
  std::size_t size = 0;
  std::string log;
  if (linker != nullptr && NVJITLINK(nvJitLinkGetErrorLogSize)(linker, &size) == NVJITLINK_SUCCESS) {
    log.resize(size + 1);
    if (NVJITLINK(nvJitLinkGetErrorLog)(linker, log.data()) != NVJITLINK_SUCCESS) log.clear();
  }
  // Without a linker, it has refused the options, of which only the architecture can be new to it.
  throw_error(linker == nullptr ? Error::Kind::unavailable : Error::Kind::fault, call,
              log.substr(0, std::min<std::size_t>(log.find_first_of(std::string("\n\0", 2)), 300)), status);
}

}  // namespace

std::string link_with_nvjitlink(const std::string& input, int capability, Optimisation level) {
  const std::string architecture = "-arch=sm_" + std::to_string(capability);
  std::array options{architecture.c_str(), level == Optimisation::none ? "-Xptxas=-O0" : "-Xptxas=-O3"};
  nvJitLinkHandle linker = nullptr;
  const auto destroy = NVJITLINK(nvJitLinkDestroy);
  check(NVJITLINK(nvJitLinkCreate)(&linker, options.size(), options.data()), "nvJitLinkCreate", nullptr);
  const Owned<nvJitLinkHandle*, nvJitLinkResult> owner(&linker, destroy);

  const bool is_cubin = reference::is_cubin(input);
  check(NVJITLINK(nvJitLinkAddData)(linker, is_cubin ? NVJITLINK_INPUT_CUBIN : NVJITLINK_INPUT_PTX,
                                    input.c_str(), input.size() + (is_cubin ? 0 : 1), "kernel"),
        "nvJitLinkAddData", linker);
  check(NVJITLINK(nvJitLinkComplete)(linker), "nvJitLinkComplete", linker);
  std::size_t size = 0;
  check(NVJITLINK(nvJitLinkGetLinkedCubinSize)(linker, &size), "nvJitLinkGetLinkedCubinSize", linker);
  std::string cubin(size, '\0');
  check(NVJITLINK(nvJitLinkGetLinkedCubin)(linker, cubin.data()), "nvJitLinkGetLinkedCubin", linker);
  return cubin;
}

std::string nvjitlink_release() {
  // The first releases have no such function, but the symbols of every release up to their own.
  if (!library::nvjitlink.has("nvJitLinkVersion")) {
    int last = 0;
    while (library::nvjitlink.has(name_in_release("nvJitLinkCreate", last + 1).c_str())) ++last;
    return std::to_string(cuda_major()) + '.' + std::to_string(last);
  }
  unsigned major = 0;
  unsigned minor = 0;
  check(LIBRARY_FUNCTION_AS(nvJitLinkResult(*)(unsigned*, unsigned*), nvjitlink, nvJitLinkVersion)(&major,
                                                                                                   &minor),
        "nvJitLinkVersion", nullptr);
  return std::to_string(major) + '.' + std::to_string(minor);
}

}  // namespace gpuconform::kernels
