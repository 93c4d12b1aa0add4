#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "results/cause.hpp"
#include "results/node.hpp"
#include "support/scalar.hpp"

namespace gpuconform::results {

constexpr int schema_version = 1;

// In rising order of concern.
enum class Status : std::uint8_t { skip, pass, known, warn, error, fail };
// The values are the exit codes.
enum class Verdict : std::uint8_t { pass, fail, incomplete };
enum class Better : std::uint8_t { higher, lower, neither };
// Which of `warn` and `known` fail a run: neither, both, or one.
enum class Strictness : std::uint8_t { normal, strict, fail_on_warn, fail_on_known };

constexpr std::array<std::string_view, 6> names(Status /*tag*/) {
  return {"skip", "pass", "known", "warn", "error", "fail"};
}
constexpr std::array<std::string_view, 3> names(Verdict /*tag*/) { return {"pass", "fail", "incomplete"}; }
constexpr std::array<std::string_view, 3> names(Better /*tag*/) { return {"higher", "lower", "neither"}; }

template <class Enum>
constexpr auto name(Enum value) -> typename decltype(names(value))::value_type {
  return names(value).at(static_cast<std::size_t>(value));
}

// What sets a speed. One GPU can be blamed only for its own.
enum class Bottleneck : std::uint8_t { gpu, host };
// Which chart or table shows a speed.
enum class Topic : std::uint8_t { general, links, compiling };

constexpr std::array<std::string_view, 2> names(Bottleneck /*tag*/) { return {"gpu", "host"}; }
constexpr std::array<std::string_view, 3> names(Topic /*tag*/) { return {"general", "links", "compiling"}; }

// How a rate or a time is compared and shown.
struct SpeedClass {
  double threshold = 0;  // the least fall of a rate, or rise of a time, that is a regression
  Bottleneck bottleneck = Bottleneck::host;
  Topic topic = Topic::general;

  bool operator==(const SpeedClass&) const = default;
};

struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::neither;
  double value = 0;
  std::optional<double> limit;
  std::vector<double> samples;
  std::optional<SpeedClass> speed;
};

// A quantity over the time of a check.
struct Series {
  std::string name;
  std::string unit;
  std::vector<double> times_s;
  std::vector<double> values;
};

struct Key {
  std::string driver;
  std::string toolkit;
  std::string arch;
};

struct Result {
  std::string check;
  std::vector<int> devices;  // indices into Node::gpus; empty for a check of the whole node
  Status status = Status::error;
  std::string message;
  Key key;
  std::vector<Metric> metrics;
  Record parameters;
  double duration_s = 0;
  std::vector<std::string> symptoms;  // the kinds of thing that went wrong: "residual", "crash", "slow"
  std::optional<bool> repeatable;     // whether a second try went wrong in just the same way
  std::string known_as;               // the id of the defect, or the pattern of the waiver
  std::string caused_by;              // the check whose finding explains this one
  std::string advice;
  std::string replay;
  std::vector<Record> evidence;
  std::vector<Series> series;
  std::string output;                // the last words of a worker that died or hung
  std::optional<bool> seed_matters;  // another seed may give another status

  std::optional<Cause> cause;
  std::string because;
  std::vector<int> blamed;  // the GPU, or the two ends of the link, that the cause names
  std::vector<Experiment> experiments;
  std::vector<Component> components;   // the likeliest suspect first
  std::optional<bool> hard_case;       // its inputs were not chosen to be safe for every library
  std::vector<std::string> resembles;  // the checks whose inputs are like these, if these are the user's
  std::vector<std::string> traits;     // of a generated case that went wrong: what its simplest form uses
  std::optional<bool> drawn;  // a search drew its case, which has a result since it went wrong somewhere
  std::string case_digest;    // of what was computed
  std::string digest;         // of the wrong answers, or of all if none is wrong
  std::vector<Confounder> confounders;

  [[nodiscard]] bool has_symptom(std::string_view symptom) const;
  // False if it has a speed that says nothing about the GPU.
  [[nodiscard]] bool speed_was_judged() const;
};

// News of a known defect or a waiver that excused nothing.
struct Note {
  std::string subject;
  std::string state;  // "gone" or "expired"
  std::string message;
};

struct Build {
  std::string version;
  std::string cuda;
  std::string architectures;
};

// The job of a run with --cluster.
struct Cluster {
  std::string launcher;
  int nodes = 0;  // that came
  int tasks = 0;  // that were expected
  int task = 0;   // which wrote this report
};

struct Report {
  int schema_version = results::schema_version;
  std::string suite;
  std::uint64_t seed = 0;
  std::string started;
  double duration_s = 0;
  Verdict verdict = Verdict::incomplete;
  Strictness strictness = Strictness::normal;
  std::map<std::string, std::string> labels;
  Build build;
  std::optional<Cluster> cluster;
  Node node;
  std::vector<Result> results;
  std::vector<Note> notes;
  std::optional<Cause> cause;  // of a verdict of `fail`
};

constexpr std::array<std::string_view, 4> names(Strictness /*tag*/) {
  return {"normal", "strict", "fail_on_warn", "fail_on_known"};
}

void append(std::vector<Result>& results, std::vector<Result> more);

// The text of its generated case, or nothing.
std::string case_of(const Result& result);

// Its cause, the cause of that, and so on.
std::vector<const Result*> causes_of(const Result& result, std::span<const Result> all);

// Whether some results that ran are `relevant`, and all of those passed.
bool all_pass(std::span<const Result> results, const std::function<bool(const Result&)>& relevant);

bool fails_a_run(Status status, Strictness strictness);
Verdict verdict_of(std::span<const Result> results, Strictness strictness);

// The key of work done on `devices`, or on the whole node if there are none.
Key key_of(const Node& node, std::span<const int> devices);

// How many physical GPUs these are: repeats, and the MIG instances of one GPU, count once.
std::size_t count_boards(const Node& node, std::span<const int> devices);

// "matmul.exact" and "matmul" for "matmul.exact/bf16".
std::string_view base_of(std::string_view check_id);
std::string_view family_of(std::string_view check_id);
// A rule judges the node's facts, and gives no GPU any work.
inline bool is_rule(std::string_view check_id) { return family_of(check_id) == "stack"; }

// Whether the shell-style `pattern` matches the id, or the id cut short at a '.' or a '/'.
bool matches(const std::string& pattern, std::string_view check_id);

// To six significant digits, which is more than any measurement has, and keeps a report small.
double shortened(double value);

// NaN if there are no samples, or if any is NaN.
double median(std::vector<double> samples);

// A metric whose value is the median of its samples.
Metric sampled(std::string name, std::string unit, Better better, std::vector<double> samples);

}  // namespace gpuconform::results
