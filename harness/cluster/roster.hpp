#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/cluster/letter.hpp"
#include "harness/cluster/seat.hpp"

// Who has come to the meeting point, and who does what.
namespace gpuconform::harness {

struct ClusterNode {
  std::string name;
  std::vector<int> tasks;    // the leader first
  std::vector<int> workers;  // the leader and the helpers
  std::string left_out;      // why it takes no part in the checks across nodes
};

struct Roster {
  std::vector<ClusterNode> nodes;
  std::map<int, Welcome> welcomes;  // by task
  std::vector<std::string> missing;
  std::vector<std::string> differences;
};

// `cards` is by task. Each GPU of a node goes to the first of its tasks that can use it.
Roster make_roster(const Seat& seat, const std::map<int, Card>& cards);

// Every task is sent lists of nodes, so they must not grow with the job.
constexpr std::size_t most_listed = 8;

}  // namespace gpuconform::harness
