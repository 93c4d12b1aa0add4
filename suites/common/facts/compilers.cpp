#include <unistd.h>

#include <filesystem>
#include <list>
#include <set>

#include "suites/common/facts/collectors.hpp"
#include "suites/common/facts/ptxas_choice.hpp"
#include "support/process.hpp"
#include "support/stopwatch.hpp"

namespace gpuconform::suites {
namespace {

namespace fs = std::filesystem;

constexpr double answer_limit_s = 5;

// With their origins. A health check often has no PATH to speak of, so toolkits are looked for too.
std::vector<std::pair<fs::path, std::string>> places(const Node& node) {
  std::vector<std::pair<fs::path, std::string>> all;
  for (const fs::path site : node.python.site_packages) {
    for (const char* layout : {"cu13", "cuda_nvcc"})
      all.emplace_back(site / "nvidia" / layout / "bin", "wheel");
  }
  const auto add_toolkit = [&](const fs::path& root) { all.emplace_back(root / "bin", "toolkit"); };
  if (const auto root = variable(node, "CUDA_ROOT")) add_toolkit(*root);
  add_toolkit(xla_data_folder(node));
  for (const std::string& folder : split(environment_variable("PATH"), ':')) all.emplace_back(folder, "path");
  for (const char* root : {"/usr/local/cuda", "/opt/cuda"}) add_toolkit(root);
  if (!node.python.prefix.empty()) all.emplace_back(fs::path(node.python.prefix) / "bin", "conda");
  // XLA looks at none of these, but other programs do.
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = variable(node, name)) add_toolkit(*root);
  }
  for (const results::Library& library : node.libraries) {
    const fs::path root = fs::path(library.path).parent_path().parent_path();
    if (library.name == "nvrtc")
      add_toolkit(root.parent_path().filename() == "targets" ? root.parent_path().parent_path() : root);
  }
  for (const fs::path site : node.python.site_packages)
    all.emplace_back(site / "triton/backends/nvidia/bin", "triton");
  return all;
}

std::vector<std::pair<fs::path, std::string>> files_named(const std::string& name, const Node& node) {
  std::vector<std::pair<fs::path, std::string>> all;
  for (const auto& [folder, origin] : places(node)) {
    all.emplace_back(folder / name, origin);
    if (origin == "triton") all.emplace_back(folder / (name + "-blackwell"), origin);
  }
  if (name == "ptxas") all.emplace_back(environment_variable("TRITON_PTXAS_PATH"), "triton");
  return all;
}

// From "Cuda compilation tools, release 13.0, V13.0.88".
void take_answer(Process& process, double limit_s, results::Compiler& compiler) {
  if (!process.wait(limit_s)) {
    compiler.problem = format("did not answer --version within {}", seconds_text(answer_limit_s));
    return;
  }
  const std::string& text = process.output();
  const std::size_t mark = text.find(", V");
  const auto version = Version::parse(mark == std::string::npos ? "" : text.substr(mark + 2));
  if (version && process.exit_code() == 0) {
    compiler.version = version->text();
  } else {
    compiler.problem =
        format("{} and told no version: '{}'", process.ending(), printable(trim(text).substr(0, 80)));
  }
}

}  // namespace

void collect_compilers(Node& node, const std::function<void()>& publish) {
  std::set<fs::path> seen;
  std::list<Process> askings;
  for (const char* name : {"ptxas", "nvlink"}) {
    for (const auto& [file, origin] : files_named(name, node)) {
      std::error_code ignored;
      if (!file.is_absolute() || !fs::is_regular_file(file, ignored) || access(file.c_str(), X_OK) != 0 ||
          !seen.insert(fs::canonical(file, ignored)).second)
        continue;
      node.compilers.push_back({.name = name, .origin = origin, .path = file});
      askings.emplace_back(Command{{file, "--version"}});
    }
  }
  publish();
  const Stopwatch waited;
  for (auto compiler = node.compilers.begin(); Process & asking : askings)
    take_answer(asking, answer_limit_s - waited.seconds(), *compiler++);
  mark_xla_choices(node);
}

}  // namespace gpuconform::suites
