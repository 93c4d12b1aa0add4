#include "results/diff/side.hpp"

#include <algorithm>

#include "results/store.hpp"
#include "results/text.hpp"

namespace gpuconform::results {
namespace {

struct Reading {
  const Result* result;
  const Metric* metric;
};

Estimate estimate_of(const Metric& metric) {
  std::vector<double> samples = metric.samples;
  for (double& sample : samples) sample = slowness(sample, metric.better);
  const double value = slowness(metric.value, metric.better);
  return estimate_of_run(value, samples);
}

RunSpeed speed_of(const std::vector<Reading>& readings) {
  std::vector<Estimate> estimates;
  for (const Reading& reading : readings) estimates.push_back(estimate_of(*reading.metric));
  const auto slowest = std::ranges::max_element(estimates, {}, &Estimate::value);
  return {middle_of(estimates), *slowest, readings[slowest - estimates.begin()].result->devices,
          readings.size()};
}

RunError error_of(const std::vector<Reading>& readings) {
  const Metric& worst =
      *std::ranges::max(readings, {}, [](Reading r) { return share_of_limit(*r.metric); }).metric;
  return {share_of_limit(worst), worst.value};
}

void raise_to(int& most, int count) { most = std::max(most, count); }

void add_results(Side& side, const Report& report, const std::string& node) {
  std::map<Work, int> counts;
  std::map<Measure, std::vector<Reading>> speeds;
  std::map<Measure, std::vector<Reading>> errors;
  for (const Result& result : report.results) {
    if (family_of(result.check) == baseline_family) continue;
    const Work work = work_of(result, report.node);
    Tally& tally = side.by_work[work];
    tally.add(result);
    raise_to(tally.most_in_a_report, ++counts[work]);
    side.by_check[result.check].add(result);
    if (result.status == Status::known) side.defects[result.known_as].insert(work);
    const bool busy = ran_on_busy_gpu(result, report.node);
    side.had_busy_gpu = side.had_busy_gpu || busy;
    for (const Metric& metric : result.metrics) {
      if (is_error(metric) || (is_speed(metric) && !busy))
        (is_error(metric) ? errors : speeds)[{work, metric.name, metric.unit, metric.better}].push_back(
            {&result, &metric});
    }
  }
  for (const auto& [measure, readings] : speeds) side.speeds[measure][node].push_back(speed_of(readings));
  for (const auto& [measure, readings] : errors) side.errors[measure].push_back(error_of(readings));
}

}  // namespace

void Side::add(const Report& report, const std::string& file) {
  const std::string& node = report.node.hostname.empty() ? file : report.node.hostname;
  ++reports;
  nodes.insert(node);
  suites.insert(report.suite);
  seeds.insert(report.seed);
  for (const auto& [key, value] : report.labels) labels.insert(format("{}={}", key, value));
  hardware.insert(hardware_of(report.node));
  std::map<std::string, int> gpus;
  for (const Gpu& gpu : report.node.gpus) raise_to(most_gpus[model_of(gpu)], ++gpus[model_of(gpu)]);
  ++stacks[stack_of(report)];
  add_results(*this, report, node);
}

bool drew_other_matrices(const Side& before, const Side& after, const Work& work) {
  return matches("eigh.hard", work.check) && before.seeds != after.seeds;
}

Side read_side(const std::filesystem::path& path) {
  Side side{.origin = path.string()};
  side.damage =
      read_reports({path}, [&](const Report& report, const std::string& file) { side.add(report, file); });
  return side;
}

}  // namespace gpuconform::results
