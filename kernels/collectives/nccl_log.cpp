#include "kernels/collectives/nccl_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <mutex>
#include <thread>

#include "support/process.hpp"
#include "support/text.hpp"

namespace gpuconform::kernels {
namespace {

std::mutex guard;
std::set<std::string> transports;

// From "Channel 00/0 : 0[0] -> 1[1] [send] via NET/Socket/0".
void note_transport(const std::string& line) {
  const std::size_t via = line.find(" via ");
  if (via == std::string::npos || line.find("Channel ") == std::string::npos) return;
  const std::string route = line.substr(via + 5);
  const std::scoped_lock lock(guard);
  transports.insert(route.substr(0, route.find_first_of("/ ", route.find('/') + 1)));
}

void read_log(const std::string& path, bool verbose) {
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    note_transport(line);
    if (verbose || line.find("NCCL WARN") != std::string::npos) std::cerr << line + '\n';
  }
}

void start_listening() {
  std::array<int, 2> ends{};  // open for as long as the process, like NCCL's own log
  if (std::getenv("NCCL_DEBUG_FILE") != nullptr || pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const std::string level = lower_case(environment_variable("NCCL_DEBUG"));  // NCCL ignores the case
  const bool verbose = level == "info" || level == "trace";
  std::thread(read_log, "/proc/self/fd/" + std::to_string(ends[0]), verbose).detach();
  setenv("NCCL_DEBUG_FILE", ("/proc/self/fd/" + std::to_string(ends[1])).c_str(), 1);
  setenv("NCCL_DEBUG", "INFO", verbose ? 0 : 1);
  setenv("NCCL_DEBUG_SUBSYS", "INIT,P2P,SHM,NET", verbose ? 0 : 1);
}

}  // namespace

void listen_to_nccl() {
  static std::once_flag once;
  std::call_once(once, start_listening);
}

std::set<std::string> nccl_transports() {
  const std::scoped_lock lock(guard);
  return transports;
}

}  // namespace gpuconform::kernels
