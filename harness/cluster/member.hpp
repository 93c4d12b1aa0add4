#pragma once

#include <filesystem>
#include <memory>
#include <thread>

#include "harness/cluster/coordinator.hpp"
#include "harness/cluster/line.hpp"
#include "harness/recording/recorder.hpp"

namespace gpuconform::harness {

// This task's part in a run across nodes. If the meeting fails, the task goes on alone and says so.
class Member {
 public:
  // Returns when all tasks have met, or the time for that is up.
  Member(Seat seat, Card card, const std::vector<Entry>& entries, ClusterLimits limits, Stop& stop);

  [[nodiscard]] const Welcome& welcome() const { return welcome_; }
  [[nodiscard]] results::Cluster description() const {
    return {seat_.launcher, welcome_.nodes, seat_.size, seat_.rank};
  }
  // Of the devices that this task can use, those that it is to test.
  [[nodiscard]] std::vector<int> own_share(const results::Node& node, std::vector<int> devices) const;
  // So that no two tasks write one file.
  [[nodiscard]] std::filesystem::path own_file(std::filesystem::path path, std::string_view node) const;
  // Until the end, the report must not look complete.
  [[nodiscard]] results::Result unfinished(const results::Node& node) const;

  // After the node's own checks. Records the results, and those of this node's helpers.
  void check_across(const Plan& plan, Recorder& record, Scheduler::Settings settings);

  // These wait until every node has saved its report.
  void leave_as_leader(int exit_code);
  // Hands over its report, if any. Returns the node's exit code, or nothing if the leader has gone.
  std::optional<int> leave_to_leader(const results::Report* own);

 private:
  void meet(const Card& card, ClusterLimits limits);
  std::optional<int> wait_for_goodbye();

  Seat seat_;
  Stop& stop_;
  Welcome welcome_;
  std::string problem_;       // why there was no meeting
  bool may_collide_ = false;  // with another task of this node that did not meet either
  std::jthread coordinator_;
  std::unique_ptr<Line> line_;
};

// `devices` are those that it can use.
Card make_card(const Seat& seat, const results::Report& report, const std::vector<int>& devices);

}  // namespace gpuconform::harness
