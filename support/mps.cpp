#include "support/mps.hpp"

#include <fstream>
#include <sstream>

#include "support/process.hpp"
#include "support/text.hpp"

namespace gpuconform {
namespace {

// The process ids in the daemon's answer.
std::vector<pid_t> ask(const std::string& command) {
  constexpr double longest_wait_s = 2;
  Process control({{"/bin/sh", "-c", format("echo {} | nvidia-cuda-mps-control", command)}});
  control.wait(longest_wait_s);
  std::istringstream answer(control.output());
  return {std::istream_iterator<pid_t>(answer), {}};
}

std::string status_of(pid_t process, std::string_view field) {
  std::ifstream lines(format("/proc/{}/status", process));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(field)) return std::string(trim(line.substr(field.size())));
  }
  return "";
}

bool descends_from(pid_t process, pid_t ancestor) {
  while (process != ancestor && process > 1) process = std::stoi("0" + status_of(process, "PPid:"));
  return process == ancestor;
}

}  // namespace

std::filesystem::path mps_pipe_folder() {
  const std::string chosen = environment_variable("CUDA_MPS_PIPE_DIRECTORY");
  return chosen.empty() ? "/tmp/nvidia-mps" : chosen;
}

void end_mps_clients(pid_t process) {
  std::error_code ignored;
  if (!exists(mps_pipe_folder() / "control", ignored)) return;
  for (const pid_t server : ask("get_server_list")) {
    // In a container, the daemon's numbers may be those of other processes.
    if (!status_of(server, "Name:").starts_with("nvidia-cuda-mps")) continue;
    for (const pid_t client : ask(format("get_client_list {}", server))) {
      if (descends_from(client, process)) ask(format("terminate_client {} {}", server, client));
    }
  }
}

}  // namespace gpuconform
