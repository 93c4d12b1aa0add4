#include "harness/bundle/node_logs.hpp"

#include <algorithm>

#include "support/network.hpp"
#include "support/process.hpp"
#include "support/temporary.hpp"
#include "support/text.hpp"

namespace gpuconform::harness {
namespace {

struct Output {
  std::string text;
  std::string problem;  // empty if the command succeeded
  bool is_installed = true;
};

// It may hang, as nvidia-smi does on a broken GPU.
Output output_of(const std::string& command, double limit_s) {
  constexpr int not_found = 127;
  const MemoryFile file;
  Process process({.arguments = {"/bin/sh", "-c", format("exec {} >\"$0\" 2>&1", command), file.path()}});
  if (!process.wait(limit_s))
    return {file.read(), format("{} did not end within {}", command, seconds_text(limit_s))};
  if (process.exit_code() == not_found)
    return {"", format("{} is not on PATH", split(command, ' ').front()), false};
  return {file.read(), process.exit_code() == 0 ? "" : format("{} {}", command, process.ending())};
}

// Containers and clones share and change host names, so those decide only where the GPUs cannot.
bool is_this_machine(const results::Node& node, const std::string& query) {
  const auto has_uuid = [](const results::Gpu& gpu) { return !gpu.uuid.empty(); };
  if (std::ranges::none_of(node.gpus, has_uuid) || query.find(": GPU-") == std::string::npos)
    return node.hostname == own_hostname();
  return std::ranges::any_of(node.gpus, [&](const results::Gpu& gpu) {
    return has_uuid(gpu) && query.find(gpu.uuid) != std::string::npos;
  });
}

NodeLog xid_lines(double limit_s) {
  NodeLog log{"xid.txt"};
  const Output kernel = output_of("dmesg -T", limit_s);
  if (!kernel.problem.empty()) {
    log.problem = kernel.problem + "; reading the kernel's log may take root";
    return log;
  }
  // The driver gives a GPU's UUID and serial number in lines of their own, before its first Xid.
  for (const std::string& line : split(kernel.text, '\n')) {
    if (line.find("Xid (") != std::string::npos || line.find("NVRM: GPU") != std::string::npos)
      log.text += line + '\n';
  }
  if (log.text.empty()) log.text = "The kernel's log has no Xid.\n";
  return log;
}

}  // namespace

std::vector<NodeLog> node_logs(const results::Node& node, double limit_s) {
  const Output query = output_of("nvidia-smi -q", limit_s);
  if (!query.is_installed || !is_this_machine(node, query.text)) {
    const std::string elsewhere =
        format("{}; run bundle on that node to add it",
               query.is_installed ? "this is not the report's node"
                                  : query.problem + ", to tell whether this is the report's node");
    return {{"nvidia-smi.txt", "", elsewhere}, {"xid.txt", "", elsewhere}};
  }
  // What it says as it fails is evidence too.
  const std::string text = query.problem.empty() || query.text.empty()
                               ? query.text
                               : format("{}\n{}\n", query.text, query.problem);
  return {{"nvidia-smi.txt", text, query.problem.empty() ? "nvidia-smi printed nothing" : query.problem},
          xid_lines(limit_s)};
}

}  // namespace gpuconform::harness
