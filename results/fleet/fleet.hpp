#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "results/fleet/runs.hpp"
#include "results/policy/waivers.hpp"

// What stands against the nodes and GPUs of a fleet, by all of their reports.
namespace gpuconform::results {

// The values are the exit codes.
enum class FleetVerdict : std::uint8_t { pass, outliers, incomplete };

constexpr std::array<std::string_view, 3> names(FleetVerdict /*tag*/) {
  return {"pass", "outliers", "incomplete"};
}

// A GPU where it was last seen, or a node as a whole.
struct Place {
  std::string host;
  std::optional<int> gpu;
  std::string uuid;
};

// The failures that stand against a GPU or a node, or its wrong answers that recur.
struct Failure {
  Place place;
  std::vector<std::string> checks;
  bool is_slow = false;  // one of them failed for its speed
  // Of the leading one:
  Cause cause = Cause::undecided;
  std::string trouble;
  std::string because;  // if other nodes have decided the cause
  std::string file;
  std::vector<std::string> dates;  // one for each run that showed it
};

struct UnhealthyNode {
  std::string host;
  Verdict verdict = Verdict::fail;
  std::string trouble;
  std::string file;
  std::optional<Cause> cause;  // of a failure
  std::string because;
  std::string since;
};

// The warnings of one check that stand.
struct Warning {
  std::string check;
  std::string message;  // of one
  std::vector<std::string> hosts;
  std::string since;
};

struct LostGpu {
  Place place;
  std::string since;
};

struct MissingHost {
  std::string host;
  std::string last_report;  // empty if there is none
};

struct GrowingCounter {
  Place place;
  std::string counter;
  std::int64_t value = 0;
  std::int64_t growth = 0;  // in the last week
  std::string date;         // of the last
};

// How one speed is spread over a group.
struct Distribution {
  MetricKey measure;
  std::size_t count = 0;
  double median = 0;
  double worst = 0;
  double best = 0;
  double deviation = 0;  // robust, as a share of the median
};

// Nodes of one key and GPU model.
struct FleetGroup {
  Key key;
  std::string model;
  std::vector<std::string> hosts;
  std::size_t gpus = 0;
  std::vector<Distribution> distributions;
};

struct ConfigOutlier {
  std::string fact;
  std::string value;
  std::string usual;
  std::vector<std::string> hosts;
};

// A speed beside that of its peers.
struct Ranking {
  MetricKey measure;
  double value = 0;
  double median = 0;
  double ratio = 1;
  double deviations = 0;  // how many robust standard deviations slower
  std::string date;
};

// Nodes of one model and one software, which are slower than those of that model with another.
struct SlowStack {
  std::string model;
  std::vector<std::string> hosts;
  std::vector<StackChange> differences;  // from the faster nodes to these
  Ranking worst;
  std::size_t slow_speeds = 0;
};

// A GPU's newest speed beside its own earlier ones.
struct Drift {
  MetricKey measure;
  double ratio = 1;
  double size = 0;              // how many thresholds slower
  std::vector<double> history;  // oldest first

  [[nodiscard]] bool matters() const { return size >= 1; }
};

// A speed night by night.
struct Course {
  std::string model;
  MetricKey measure;
  std::vector<std::string> dates;
  std::vector<double> values;
};

// A loss of speed that lasts.
struct Trend {
  enum class Shape : std::uint8_t { step, drift };

  Shape shape = Shape::step;
  std::string date;             // of a step's first slow night, or a drift's last level one
  bool of_whole_fleet = false;  // of that model
  std::vector<Place> places;    // for the whole fleet, its nodes
  Course worst;
  double ratio = 1;
  double size = 0;  // how many thresholds slower
  std::size_t slow_speeds = 0;
  std::vector<StackChange> changes;  // on the day of a step, or during a drift
};

constexpr std::array<std::string_view, 2> names(Trend::Shape /*tag*/) { return {"step", "drift"}; }

// A GPU, or a node as a whole.
struct FleetEntry : Place {
  std::string model;
  Key key;
  std::string started;
  Verdict verdict = Verdict::pass;  // of its node
  Status status = Status::skip;     // its worst
  bool has_odd_stack = false;
  std::size_t slow_speeds = 0;
  std::size_t held_back_speeds = 0;  // those of them that a setting holds down, which most others lack
  std::optional<Ranking> ranking;    // its worst
  std::optional<Drift> drift;        // its worst

  [[nodiscard]] Cause cause_of_slowness() const {
    return held_back_speeds == slow_speeds ? Cause::environment : Cause::undecided;
  }
};

// A finding in one line.
struct Headline {
  std::string kind;
  std::vector<std::string> hosts;
  std::string text;
  Status status = Status::fail;  // `error` if it makes the fleet incomplete, and `warn` if it is only shown
};

struct News {
  std::vector<Headline> fresh;
  std::vector<Headline> gone;
};

// How each node did in each of the last nights that have reports.
struct Calendar {
  enum class State : std::uint8_t { no_report, passed, warned, incomplete, slow, failed };
  struct Night {
    State state = State::no_report;  // the worst
    std::string finding;
    std::string change;  // of its software, since its run before
  };

  std::vector<std::string> dates;                   // oldest first
  std::map<std::string, std::vector<Night>> hosts;  // with a night for each date
};

// Each list has the worst first.
struct Fleet {
  FleetVerdict verdict = FleetVerdict::incomplete;
  std::size_t reports = 0;
  std::size_t runs = 0;
  int nights = 0;
  std::string newest;
  std::optional<News> news;        // since the night before, if there is one
  std::vector<FleetGroup> groups;  // largest first
  std::vector<UnhealthyNode> unhealthy;
  std::vector<Failure> failures;
  std::vector<Failure> recurring;
  std::vector<Warning> warnings;
  std::vector<LostGpu> lost;
  std::vector<MissingHost> missing;
  std::vector<GrowingCounter> counters;
  std::vector<ConfigOutlier> config_outliers;
  std::vector<FleetEntry> slow;
  std::vector<SlowStack> slow_stacks;
  std::vector<Trend> trends;
  std::vector<Course> courses;  // of each model as a whole
  std::vector<FleetEntry>
      entries;  // by host: every GPU, and the nodes that are slow as a whole or have no GPU
  Calendar calendar;
  std::vector<std::string> caveats;
  std::vector<std::string> damage;

  [[nodiscard]] std::size_t nodes() const;
  [[nodiscard]] std::set<std::string> odd_hosts() const;
  // The GPUs that have a history.
  [[nodiscard]] std::vector<const FleetEntry*> by_drift() const;
  // Host lists for Slurm.
  [[nodiscard]] std::string hosts_to_drain() const;
  [[nodiscard]] std::string software_hosts() const;  // that their libraries or environment fail or slow down
  [[nodiscard]] std::string incomplete_hosts() const;
  [[nodiscard]] std::string missing_hosts() const;
  [[nodiscard]] std::string odd_stack_hosts() const;
};

struct FleetOptions {
  std::optional<std::vector<std::string>> expected_hosts;  // without them, all that have ever reported
  std::vector<Waiver> waivers;
};

Fleet judge(const FleetRuns& fleet_runs, const FleetOptions& options = {});

}  // namespace gpuconform::results
