#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "results/compare/stack.hpp"
#include "results/compare/work.hpp"
#include "results/policy/like_gpus.hpp"

// What `fleet` needs of one report: twenty kilobytes, where the report has megabytes.
namespace gpuconform::results {

// The work, the speeds and the counters that a report has. All runs of one suite on like nodes share one.
struct Catalogue {
  struct Speed {
    std::uint32_t work = 0;
    std::string metric;
    std::string unit;
    Better better = Better::neither;
    Bottleneck bottleneck = Bottleneck::host;
    double threshold = 0;

    auto operator<=>(const Speed&) const = default;
  };

  std::vector<WorkKey> works;  // sorted
  std::vector<Speed> speeds;
  std::vector<std::string> counters;  // of errors, sorted

  auto operator<=>(const Catalogue&) const = default;
};

// How one piece of work came out on the GPUs where it came out alike.
struct Outcome {
  std::uint32_t work = 0;                 // in the catalogue
  std::uint32_t likeness = 0;             // equal where answers must be; 0 if they cannot be compared
  std::array<std::uint32_t, 4> hashes{};  // of the answer
  std::uint16_t devices = 0;              // in RunSummary::device_lists
  std::uint16_t seconds = 0;              // of a burn, whose length is not among its parameters
  Status status = Status::skip;
  Answer::Kind kind : 4 = Answer::Kind::none;
  Cause cause : 4 = Cause::undecided;
  bool of_each_gpu : 1 = false;  // and not of the node, or of its GPUs as a group
  bool fails : 1 = false;        // the run
  bool is_slow : 1 = false;
  bool is_wrong : 1 = false;
  bool is_repeatable : 1 = false;
  bool is_waived : 1 = false;
  bool was_busy : 1 = false;
  bool was_timed : 1 = false;  // against an expectation
  bool seed_matters : 1 = false;

  bool operator==(const Outcome&) const = default;
  [[nodiscard]] Answer answer() const {
    return {kind, seed_matters, hashes[0], hashes[1], hashes[2], hashes[3]};
  }
};

// The work of a run that says `fail`, and has no result that does.
constexpr const char* whole_run = "verdict";

struct RunSummary {
  static constexpr int whole_node = -1;

  struct Speed {
    std::uint32_t quantity : 31 = 0;  // in the catalogue, and in FleetRuns::quantities once it is there
    bool is_held_back : 1 = false;    // by a setting, such as a lowered power limit
    std::int16_t gpu = 0;             // or `whole_node`, for the median of what the host paces
    std::uint16_t seconds = 0;        // of a burn
    float log_cost = 0;
  };
  struct Device {
    std::string uuid;
    std::string model;
    std::string pci_address;
    Status worst = Status::skip;
  };
  struct Count {
    std::uint32_t counter = 0;  // in the catalogue
    int gpu = 0;                // or `whole_node`, for a network port
    std::int64_t value = 0;
  };
  // An outcome that is a failure, an error, a warning or waived.
  struct Remark {
    std::uint32_t outcome = 0;
    std::string message;
  };

  std::string host;
  std::string suite;
  std::string started;
  std::int64_t time = 0;  // 0 if unknown
  double duration_s = 0;
  std::uint64_t seed = 0;
  Verdict verdict = Verdict::incomplete;
  bool sees_all_gpus = true;
  Key key;
  std::shared_ptr<const Stack> stack;
  std::shared_ptr<const Catalogue> catalogue;
  std::vector<Device> gpus;
  std::vector<std::vector<int>> device_lists;
  std::vector<Outcome> outcomes;  // by work; only a rule's skip is one
  std::vector<Remark> remarks;    // by outcome
  std::vector<Speed> speeds;      // by GPU
  std::vector<Count> counts;      // that are not 0

  [[nodiscard]] const WorkKey& work_of(const Outcome& outcome) const {
    return catalogue->works[outcome.work];
  }
  [[nodiscard]] const std::vector<int>& devices_of(const Outcome& outcome) const {
    return device_lists[outcome.devices];
  }
  [[nodiscard]] std::span<const Outcome> outcomes_of(const std::string& check) const;
  // Empty if it has no remark.
  [[nodiscard]] std::string message_of(const Outcome& outcome) const;
  [[nodiscard]] std::string date() const { return started.substr(0, 10); }
};

// Throws BadInput for a node with more GPUs than a summary holds.
RunSummary summarise(const Report& report);

}  // namespace gpuconform::results
