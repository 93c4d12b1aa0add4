#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/console/options.hpp"
#include "harness/workers/process.hpp"

namespace gpuconform::harness {

struct ClusterOptions {
  bool wanted = false;
  std::optional<int> rank;
  std::optional<int> size;
  std::optional<std::string> meet;
  std::optional<std::string> node_name;
  std::optional<double> wait_s;

  // They change this object.
  std::vector<Option> options();
};

struct Address {
  std::string host;
  int port = 0;

  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string text() const;
};

// One task's place in a job. Task 0 listens at the meeting point.
struct Seat {
  std::string launcher;
  int rank = 0;
  int size = 1;
  Address meeting_point;
  std::string job;                     // tells this job's tasks from another's
  std::string node;                    // the launcher's name for this node, if it has one
  std::vector<std::string> all_nodes;  // likewise
};

// From the flags, and else from the innermost launcher's variables. Empty without --cluster. Throws BadInput.
std::optional<Seat> find_seat(const ClusterOptions& options, const Variables& environment);

// Slurm's "gpu[01-03,7],login" as single names. Throws BadInput.
std::vector<std::string> expand_hosts(std::string_view list);

}  // namespace gpuconform::harness
