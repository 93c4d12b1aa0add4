#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace gpuconform::harness {

// Keeps other runs of gpuconform off some GPUs, whoever started them. A lock is an abstract socket name
// (unix(7)): it needs no folder that all users can write to, and cannot outlive its process. Runs in
// different network namespaces do not see each other's locks.
class GpuLocks {
 public:
  // Takes those that are free, and returns those that another run holds.
  std::vector<std::string> take(const std::vector<std::string>& uuids);
  void release() { held_.clear(); }

 private:
  std::map<std::string, Descriptor> held_;
};

}  // namespace gpuconform::harness
