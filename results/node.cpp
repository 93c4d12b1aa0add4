#include "results/node.hpp"

#include <cctype>
#include <numeric>

#include "support/text.hpp"

namespace gpuconform::results {

std::optional<int> capability_of(std::string_view arch) {
  std::string digits(arch);
  std::erase_if(digits, [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return digits.size() == 2 || digits.size() == 3 ? std::optional(std::stoi(digits)) : std::nullopt;
}

void add_libraries(Node& node, const std::vector<Library>& loaded) {
  for (const Library& library : loaded) {
    const auto known = std::ranges::find_if(node.libraries, [&](const Library& other) {
      return other.name == library.name && other.path == library.path && other.loaded_by == library.loaded_by;
    });
    if (known == node.libraries.end()) {
      node.libraries.push_back(library);
    } else if (!library.overridden_by.empty()) {
      known->overridden_by = library.overridden_by;
    }
  }
}

void mark_as_hung(Node& node, const std::string& path) {
  for (Compiler& compiler : node.compilers) {
    if (compiler.path == path) compiler.problem = "hung earlier in this run";
  }
}

std::string devices_text(std::span<const int> devices) {
  if (devices.empty()) return "";
  return format("GPU{} {}", devices.size() > 1 ? "s" : "", ranges_text({devices.begin(), devices.end()}));
}

bool is_held_by_mps(const Driver& driver) {
  return driver.mps_running == true && !driver.library.empty() && !driver.init_error;
}

bool is_busy(const Gpu& gpu) {
  // A desktop and its browser hold memory, and leave the GPU to whoever computes.
  constexpr std::int64_t desktop_memory_mib = 3072;
  const bool is_desktop = gpu.state.display_active == true || gpu.state.graphics_processes > 0;
  return gpu.other_processes > 0 || gpu.memory_used_mib > (is_desktop ? desktop_memory_mib : idle_memory_mib);
}

std::vector<int> gpu_indices(const Node& node) {
  std::vector<int> all(node.gpus.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace gpuconform::results
