#include "kernels/node/collectors.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "kernels/jit/jit.hpp"
#include "kernels/libraries.hpp"
#include "kernels/node/hardware.hpp"
#include "kernels/node/image.hpp"
#include "kernels/node/kernel_log.hpp"
#include "kernels/node/nvml.hpp"
#include "kernels/node/rdma.hpp"
#include "kernels/runtime/cuda_major.hpp"
#include "kernels/runtime/status.hpp"
#include "support/mps.hpp"
#include "support/process.hpp"

namespace gpuconform::kernels {

namespace library {
// No check calls these two; frameworks do.
const Library cudnn("cudnn", "libcudnn", 9, [] {
  return version_from(LIBRARY_FUNCTION_AS(int (*)(libraryPropertyType, int*), cudnn, cudnnGetProperty));
});
const Library cupti("cupti", "libcupti", {12, 13}, [] { return std::string(); });
}  // namespace library

namespace {

using results::Gpu;
using results::Node;

std::string uuid_of(CUdevice device) {
  CUuuid uuid{};
  LIBRARY_CALL(cuda, cuDeviceGetUuid_v2, &uuid, device);
  std::ostringstream text;
  text << "GPU" << std::hex << std::setfill('0');
  for (int i = 0; const unsigned char byte : uuid.bytes) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text << '-';
    text << std::setw(2) << int{byte};
    ++i;
  }
  return text.str();
}

// NVML's entry for a CUDA device. A MIG instance has a UUID of its own, but its GPU's PCI address.
Gpu& entry_for(Node& node, CUdevice device) {
  std::array<char, 32> text{};
  LIBRARY_CALL(cuda, cuDeviceGetPCIBusId, text.data(), static_cast<int>(text.size()), device);
  const std::string address = normal_pci_address(text.data());
  const std::string uuid = uuid_of(device);

  auto found = std::ranges::find(node.gpus, uuid, &Gpu::uuid);
  if (found == node.gpus.end()) found = std::ranges::find(node.gpus, address, &Gpu::pci_address);
  if (found != node.gpus.end() && !found->cuda_ordinal) return *found;
  const auto mig = found != node.gpus.end() ? found->mig : std::nullopt;
  return node.gpus.emplace_back(Gpu{.uuid = uuid, .pci_address = address, .mig = mig});
}

void add_cuda_device(Node& node, int ordinal) {
  CUdevice device = 0;
  LIBRARY_CALL(cuda, cuDeviceGet, &device, ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    LIBRARY_CALL(cuda, cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  std::array<char, 256> name{};
  LIBRARY_CALL(cuda, cuDeviceGetName, name.data(), static_cast<int>(name.size()), device);
  std::size_t bytes = 0;
  LIBRARY_CALL(cuda, cuDeviceTotalMem, &bytes, device);

  Gpu& gpu = entry_for(node, device);
  gpu.cuda_ordinal = ordinal;
  if (gpu.mig == true) gpu.instance_uuid = uuid_of(device);
  gpu.name = name.data();
  gpu.arch = "sm_" + std::to_string(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                    attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  gpu.sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.memory_bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  if (int dma_buf = 0; LIBRARY_FUNCTION(cuda, cuDeviceGetAttribute)(
                           &dma_buf, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, device) == CUDA_SUCCESS)
    gpu.dma_buf = dma_buf != 0;
  if (!gpu.memory_total_mib) gpu.memory_total_mib = bytes >> 20;
  if (!gpu.max_sm_clock_mhz) gpu.max_sm_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  if (!gpu.max_memory_clock_mhz)
    gpu.max_memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000;
}

void ask_driver(Node& node, const std::function<void()>& publish) {
  results::Driver& driver = node.driver;
  driver.library = library::cuda.path();
  // NVML tells the kernel module's version; under forward compatibility the library's own is newer.
  const std::string suffix =
      driver.library.substr(std::min(driver.library.rfind(".so."), driver.library.size() - 4) + 4);
  // Under WSL the file may be libcuda.so.1.1, which is no version.
  if (suffix.find('.') != std::string::npos && !suffix.starts_with("1.")) driver.version = suffix;
  if (int version = 0; LIBRARY_FUNCTION(cuda, cuDriverGetVersion)(&version) == CUDA_SUCCESS) {
    driver.cuda = std::to_string(version / 1000) + '.' + std::to_string(version / 10 % 100);
  }
  publish();
  if (!environment_variable("GPUCONFORM_SPARE_MPS").empty() &&
      mps_serves_another("/", mps_pipe_folder(), getuid())) {
    driver.problem = "another user's MPS server holds the GPUs, and --busy skip leaves it alone";
    return;
  }
  const CUresult status = LIBRARY_FUNCTION(cuda, cuInit)(0);
  driver.init_error = status;
  if (status != CUDA_SUCCESS) {
    driver.problem = "cuInit gave error " + std::to_string(status) + ", " +
                     cudaGetErrorString(static_cast<cudaError_t>(status));
    return;
  }
  int count = 0;
  LIBRARY_CALL(cuda, cuDeviceGetCount, &count);
  if (count == 0) driver.init_error = CUDA_ERROR_NO_DEVICE;
  for (int ordinal = 0; ordinal < count; ++ordinal) add_cuda_device(node, ordinal);
}

std::string problem_of(const std::function<void()>& step) {
  try {
    step();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

void collect_libraries(Node& node, const std::function<void()>& publish) {
  if (const char* path = std::getenv("LD_LIBRARY_PATH"))
    node.other_toolkits = find_other_toolkits(path, cuda_major());
  problem_of([&] { node.toolkit = nvrtc_release(); });  // jit.nvrtc reports what is wrong
  if (!node.host.rdma_ports.empty()) node.host.libibverbs_found = finds_libibverbs();
  load_all_libraries(publish);
}

void collect_driver(Node& node, const std::function<void()>& publish) {
  read_hardware(node, "/");
  read_host(node.host, "/");
  read_image(node.host, "/");
  publish();

  // Kept until CUDA has started: without persistence mode the GPUs would be put to sleep and woken again.
  std::optional<Nvml> nvml;
  node.driver.nvml_problem = problem_of([&] {
    node.driver.version = nvml.emplace().driver_version();
    node.gpus = nvml->gpus();
  });
  locate_lost_gpus(node, "/");
  for (Gpu& gpu : node.gpus) {
    add_bus_errors(gpu, "/");
    // MPS's server is listed even without a client. Any real job shows by its memory too.
    if (node.driver.mps_running == true && gpu.other_processes > 0) --*gpu.other_processes;
  }
  add_xids(node, kernel_log());
  publish();
  const std::string problem = problem_of([&] { ask_driver(node, publish); });
  if (!problem.empty()) node.driver.problem = problem;
  read_hardware(node, "/");  // CUDA loads modules as it starts
  for (Gpu& gpu : node.gpus) {
    if (nvml && !gpu.instance_uuid.empty()) nvml->describe_instance(gpu);
  }
}

results::Counters error_counters(Gpu gpu) {
  gpu.state.counters.clear();
  problem_of([&] { gpu.state.counters = Nvml().counters(gpu); });  // stack.driver has said what is wrong
  add_bus_errors(gpu, "/");
  return gpu.state.counters;
}

}  // namespace gpuconform::kernels
