#include "results/diff/run_set.hpp"

#include <algorithm>
#include <tuple>

#include "results/compare/declared.hpp"
#include "results/policy/confounding.hpp"
#include "results/store.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

struct MetricRef {
  const Result* result;
  const Metric* metric;
};

Estimate estimate_of(const Metric& metric) {
  std::vector<double> samples = metric.samples;
  for (double& sample : samples) sample = log_cost(sample, metric.better);
  const double value = log_cost(metric.value, metric.better);
  return estimate_of_run(value, samples);
}

RunSpeed speed_of(std::span<const MetricRef> readings) {
  std::vector<Estimate> estimates;
  for (const MetricRef& reading : readings) estimates.push_back(estimate_of(*reading.metric));
  const auto slowest = std::ranges::max_element(estimates, {}, &Estimate::value);
  return {middle_of(estimates), *slowest, readings[slowest - estimates.begin()].result->devices,
          readings.size()};
}

RunError error_of(std::span<const MetricRef> readings) {
  const Metric& worst =
      *std::ranges::max(readings, {}, [](MetricRef r) { return share_of_limit(*r.metric); }).metric;
  return {share_of_limit(worst), worst.value};
}

void raise_to(int& most, int count) { most = std::max(most, count); }

// What explains a finding, in the same words for all results that it explains.
std::string cause_text(const Result& result, const Report& report) {
  if (result.status == Status::known && !result.known_as.empty()) return result.known_as;
  if (const auto chain = causes_of(result, report.results); !chain.empty()) return chain.back()->check;
  if (result.cause.value_or(Cause::undecided) == Cause::undecided) return "";
  const std::string_view cause = name(*result.cause);
  if (result.cause == Cause::environment) return format("{}: {}", cause, result.because);
  if (result.cause != Cause::library)
    return format("{}: {}", cause, trim(format("{} {}", report.node.hostname, devices_text(result.blamed))));
  if (result.components.empty()) return "";
  return format("{}: {} {}", cause, result.components.front().name, result.components.front().version);
}

// The results of one piece of work in one report, and their speeds and errors by name.
struct WorkSummary {
  WorkKey work;
  StatusCounts counts;
  bool seed_matters = false;
  bool drawn = false;
  bool busy = false;
  std::set<std::string> defects;
  std::vector<std::pair<MetricRef, RunSpeed>> speeds;
  std::vector<std::pair<MetricRef, RunError>> errors;
};

auto name_of(const MetricRef& reading) {
  return std::tie(reading.metric->name, reading.metric->unit, reading.metric->better);
}

// In the order of their names.
template <class Value>
std::vector<std::pair<MetricRef, Value>> by_name(std::vector<MetricRef>& readings,
                                                 Value (*value_of)(std::span<const MetricRef>)) {
  std::vector<std::pair<MetricRef, Value>> values;
  std::ranges::stable_sort(readings, {}, name_of);
  for (auto first = readings.begin(); first != readings.end();) {
    const auto last = std::find_if(first, readings.end(),
                                   [&](const MetricRef& other) { return name_of(other) != name_of(*first); });
    values.emplace_back(*first, value_of({first, last}));
    first = last;
  }
  return values;
}

// Only the worst counts. Like results have their errors in one order, so most can be dropped at once.
void add_error(const MetricRef& error, std::size_t place, std::vector<MetricRef>& errors) {
  if (place >= errors.size() || name_of(errors[place]) != name_of(error)) {
    errors.push_back(error);
  } else if (share_of_limit(*error.metric) > share_of_limit(*errors[place].metric)) {
    errors[place] = error;
  }
}

WorkSummary summary_of(const WorkKey& work, const std::vector<const Result*>& results, const Report& report) {
  WorkSummary summary{.work = work, .seed_matters = seed_matters(*results.front())};
  std::vector<MetricRef> speeds;
  std::vector<MetricRef> errors;
  for (const Result* result : results) {
    summary.counts.add(*result, result->status > Status::pass ? cause_text(*result, report) : "");
    summary.seed_matters = summary.seed_matters || result->seed_matters.value_or(false);
    summary.drawn = summary.drawn || result->drawn;
    if (result->status == Status::known) summary.defects.insert(result->known_as);
    const bool busy = ran_on_busy_gpu(*result, report.node);
    summary.busy = summary.busy || busy;
    for (std::size_t place = 0; const Metric& metric : result->metrics) {
      if (is_error(metric)) {
        add_error({result, &metric}, place++, errors);
      } else if (!busy && is_speed(metric)) {
        speeds.push_back({result, &metric});
      }
    }
  }
  summary.counts.most_in_a_report = static_cast<int>(results.size());
  summary.speeds = by_name(speeds, speed_of);
  summary.errors = by_name(errors, error_of);
  return summary;
}

// Releases before speeds declared their class share a version number with later ones.
Release release_of(const Report& report) {
  const auto declares = [](const Result& result) {
    return !result.digest.empty() ||
           std::ranges::any_of(result.metrics, [](const Metric& metric) { return metric.speed.has_value(); });
  };
  return {Version::parse(report.build.version).value_or(Version()),
          std::ranges::any_of(report.results, declares)};
}

// All that can be made of a report before it is added. It points into the report.
struct Prepared {
  explicit Prepared(const Report& of)
      : report(&of), stack(stack_of(of)), software(stack.software()), release(release_of(of)) {
    for (const auto& [work, results] : results_by_work(of)) {
      if (family_of(work.check) != baseline_family) works.push_back(summary_of(work, results, of));
    }
  }

  const Report* report;
  Stack stack;
  Stack software;
  Release release;
  std::vector<WorkSummary> works;
};

// Finds the entries of a map without a search, where it is asked for one after another.
template <class Map>
class InOrder {
 public:
  explicit InOrder(Map& map) : map_(map), next_(map.begin()) {}

  auto& operator[](const typename Map::key_type& key) {
    if (next_ == map_.end() || next_->first != key) next_ = map_.try_emplace(key).first;
    return (next_++)->second;
  }

 private:
  Map& map_;
  typename Map::iterator next_;
};

void add_works(RunSet& side, const std::vector<WorkSummary>& works, const std::string& node) {
  InOrder by_work(side.by_work);
  InOrder by_check(side.by_check);
  InOrder speeds(side.speeds);
  InOrder speed_classes(side.speed_classes);
  InOrder errors(side.errors);
  MetricKey measure;
  for (const WorkSummary& summary : works) {
    const WorkKey& work = measure.work = summary.work;
    by_work[work].add(summary.counts);
    by_check[work.check].add(summary.counts);
    if (summary.seed_matters) side.seed_dependent.insert(work.check);
    if (summary.drawn) side.drawn.insert(work);
    for (const std::string& defect : summary.defects) side.defects[defect].insert(work);
    side.had_busy_gpu = side.had_busy_gpu || summary.busy;
    for (const auto& [reading, speed] : summary.speeds) {
      std::tie(measure.metric, measure.unit, measure.better) = name_of(reading);
      speeds[measure][node].push_back(speed);
      speed_classes[measure] = speed_class_of(*reading.result, *reading.metric);
    }
    for (const auto& [reading, error] : summary.errors) {
      std::tie(measure.metric, measure.unit, measure.better) = name_of(reading);
      errors[measure].push_back(error);
    }
  }
}

// The reports of one CTest run list different libraries, and belong to one part. Null while the side is all
// one.
RunSet* part_for(const PartKey& key, const std::string& node, RunSet& side) {
  const auto fits = [&](const RunSet& part) { return part.key.agrees_with(key); };
  if (side.reports == 0) side.key = key;
  if (side.parts.empty() && fits(side)) {
    side.key.software.complete_from(key.software);
    return nullptr;
  }
  if (side.parts.empty()) side.parts = {side};
  auto found = std::ranges::find_if(
      side.parts, [&](const RunSet& part) { return part.nodes.contains(node) && fits(part); });
  if (found == side.parts.end()) found = std::ranges::find_if(side.parts, fits);
  if (found == side.parts.end()) return &side.parts.emplace_back(RunSet{.key = key});
  found->key.software.complete_from(key.software);
  return &*found;
}

void add_report(RunSet& side, const Prepared& prepared, const std::string& file) {
  const Report& report = *prepared.report;
  const std::string& node = report.node.hostname.empty() ? file : report.node.hostname;
  side.suites.insert(report.suite);
  for (const auto& [name, value] : report.labels) side.labels.insert(format("{}={}", name, value));
  side.hardware.insert(hardware_of(report.node));
  if (++side.stacks[prepared.stack] == 1) side.distinct_nodes.push_back(report.node);

  std::map<std::string, int> gpus;
  for (const Gpu& gpu : report.node.gpus) ++gpus[model_of(gpu)];
  PartKey key{.software = prepared.software};
  for (const auto& [model, count] : gpus) {
    key.models.insert(model);
    if (sees_only_some_gpus(report.node)) continue;
    int& fewest = side.gpus_of_nodes[model].try_emplace(node, count).first->second;
    fewest = std::min(fewest, count);
  }
  for (RunSet* set : {&side, part_for(key, node, side)}) {
    if (set == nullptr) continue;
    ++set->reports;
    set->nodes.insert(node);
    set->seeds.insert(report.seed);
    for (const auto& [model, count] : gpus) raise_to(set->most_gpus[model], count);
    set->release = std::max(set->release, prepared.release);
    add_works(*set, prepared.works, node);
  }
}

}  // namespace

void RunSet::add(const Report& report, const std::string& file) { add_report(*this, Prepared(report), file); }

bool drew_other_inputs(const RunSet& before, const RunSet& after, const WorkKey& work) {
  return after.seed_dependent.contains(work.check) && before.seeds != after.seeds;
}

RunSet read_run_set(const std::filesystem::path& path) {
  RunSet side{.origin = path.string()};
  side.damage = read_each({path}, [&](const std::filesystem::path& file) {
    return [&, prepared = Prepared(read_next_report(file))] { add_report(side, prepared, file.string()); };
  });
  return side;
}

}  // namespace gpuconform::results
