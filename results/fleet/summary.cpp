#include "results/fleet/summary.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "results/compare/declared.hpp"
#include "results/compare/thresholds.hpp"
#include "results/policy/confounding.hpp"
#include "results/policy/waivers.hpp"
#include "results/symptoms.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/utc.hpp"

namespace gpuconform::results {
namespace {

using Results = std::vector<const Result*>;

constexpr std::size_t most_gpus = 4096;
constexpr std::uint16_t most_in_16_bits = std::numeric_limits<std::uint16_t>::max();

// A report that was edited or merged may say `pass` over a failure.
Verdict verdict_in(const Report& report) {
  const Verdict drawn = verdict_of(report.results, report.strictness);
  return report.verdict == Verdict::pass || drawn == Verdict::fail ? drawn : report.verdict;
}

// Zero stands for none, and stays.
std::uint32_t halved(std::uint64_t hash) {
  return hash == 0 ? 0 : std::max(static_cast<std::uint32_t>(hash ^ (hash >> 32)), 1U);
}

std::uint16_t seconds_of(const Result& result) {
  if (result.series.empty() || !(result.duration_s > 0)) return 0;
  return static_cast<std::uint16_t>(std::min<double>(result.duration_s, most_in_16_bits));
}

// Some results exist only when something is wrong. They are kept under the check whose pass ends that.
WorkKey kept_as(const WorkKey& work, const Result& result) {
  if (family_of(work.check) == baseline_family) return {work.check.substr(work.check.find('/') + 1)};
  return result.drawn ? WorkKey{work.check, "", work.model, work.gpus} : work;
}

// By name, and then by GPU.
std::map<std::string, std::map<int, std::int64_t>> error_counts(const Node& node) {
  std::map<std::string, std::map<int, std::int64_t>> counts;
  for (int index = 0; const Gpu& gpu : node.gpus) {
    for (const auto& [name, count] : gpu.state.counters) counts[name][index] = count;
    for (const auto& [name, count] : {std::pair("ecc_uncorrectable_lifetime", gpu.ecc_uncorrectable_lifetime),
                                      {"ecc_uncorrectable_volatile", gpu.ecc_uncorrectable_volatile},
                                      {"retired_pages", gpu.state.retired_pages},
                                      {"xids", std::ssize(gpu.xids)}}) {
      if (count) counts[name][index] = *count;
    }
    ++index;
  }
  for (const RdmaPort& port : node.host.rdma_ports) {
    for (const auto& [name, count] : port.counters)
      counts[format("{} of {}", name, port.name)][RunSummary::whole_node] = count;
  }
  return counts;
}

class Summariser {
 public:
  Summariser(const Report& report, RunSummary& run) : report_(report), run_(run) {}

  void add_all() {
    std::map<WorkKey, Results> by_work = results_by_work(report_);
    std::map<WorkKey, Results> moved;
    std::erase_if(by_work, [&](const auto& entry) {
      const auto& [work, results] = entry;
      if (!results.front()->drawn && family_of(work.check) != baseline_family) return false;
      std::ranges::copy(results, std::back_inserter(moved[kept_as(work, *results.front())]));
      return true;
    });
    for (const auto& [work, results] : moved) std::ranges::copy(results, std::back_inserter(by_work[work]));
    const Result unexplained{.check = whole_run, .status = Status::fail, .message = "no result explains it"};
    if (run_.verdict == Verdict::fail && verdict_of(report_.results, report_.strictness) != Verdict::fail)
      by_work[{whole_run}].push_back(&unexplained);

    for (const auto& [work, results] : by_work) {
      add_outcomes(work, results);
      add_speeds(work, results);
      catalogue_.works.push_back(work);
    }
    add_counts();
    std::ranges::stable_sort(run_.speeds, {}, &RunSummary::Speed::gpu);
    run_.outcomes.shrink_to_fit();
    run_.speeds.shrink_to_fit();
    run_.catalogue = std::make_shared<Catalogue>(std::move(catalogue_));
  }

 private:
  struct Alike {
    Outcome outcome;
    const Result* first;
    std::vector<int> devices;
  };

  [[nodiscard]] std::uint32_t next_work() const {
    return static_cast<std::uint32_t>(catalogue_.works.size());
  }
  [[nodiscard]] bool is_on_one_gpu(const std::vector<int>& devices) const {
    return devices.size() == 1 && find_gpu(report_.node, devices.front()) != nullptr;
  }

  // The GPU that its cause names, if there is one, or else those that it ran on.
  [[nodiscard]] const std::vector<int>& concerned(const Result& result) const {
    return result.cause == Cause::gpu && is_on_one_gpu(result.blamed) ? result.blamed : result.devices;
  }

  std::uint32_t likeness(const Result& result, const Result*& previous, std::uint32_t& of_previous) const {
    const auto traits = [&](const Result& of) {
      const Gpu& gpu = report_.node.gpus[of.devices.front()];
      return std::pair(gpu.sm_count, is_busy(gpu));
    };
    if (!is_on_one_gpu(result.devices)) return 0;
    if (previous == nullptr || result.drawn || previous->drawn || traits(*previous) != traits(result)) {
      const std::string text = likeness_of(result, report_.node);
      of_previous = text.empty() ? 0 : halved(hash_of(text));
    }
    previous = &result;
    return of_previous;
  }

  [[nodiscard]] Outcome outcome_of(const WorkKey& work, const Result& result) const {
    const Answer answer = answer_of(result);
    const auto shows = [&](std::string_view name) { return result.has_symptom(name); };
    const bool is_slow = result.symptoms.size() == 1 && shows(symptom::slow);
    const bool has_answer = !is_rule(work.check) && result.check == work.check && work.check != whole_run;
    Outcome outcome;
    outcome.work = next_work();
    outcome.hashes = {halved(answer.symptoms), halved(answer.message), halved(answer.case_digest),
                      halved(answer.digest)};
    outcome.seconds = seconds_of(result);
    outcome.status = result.status;
    outcome.kind = answer.kind;
    outcome.cause = result.cause.value_or(Cause::undecided);
    outcome.of_each_gpu = !is_rule(work.check) && is_on_one_gpu(concerned(result));
    outcome.fails = fails_a_run(result.status, report_.strictness);
    outcome.is_slow = is_slow;
    outcome.is_wrong =
        answer.kind == Answer::Kind::wrong || (result.status == Status::fail && has_answer && !is_slow &&
                                               std::ranges::none_of(symptom::breakdowns, shows));
    outcome.is_repeatable = result.repeatable == true;
    outcome.is_waived = is_waived(result);
    outcome.was_busy = ran_on_busy_gpu(result, report_.node);
    outcome.was_timed = result.speed_was_judged();
    outcome.seed_matters = answer.seed_matters;
    return outcome;
  }

  void add_outcomes(const WorkKey& work, const Results& results) {
    std::vector<Alike> found;
    const Result* previous = nullptr;
    std::uint32_t of_previous = 0;
    for (const Result* result : results) {
      if (result->status == Status::skip && !is_rule(work.check)) continue;
      Outcome outcome = outcome_of(work, *result);
      if (outcome.kind != Answer::Kind::none && !outcome.is_waived)
        outcome.likeness = likeness(*result, previous, of_previous);
      // Each GPU's message has its own numbers.
      const auto alike = std::ranges::find_if(found, [&](const Alike& other) {
        return other.outcome == outcome && outcome.of_each_gpu &&
               (!outcome.fails || other.first->message == result->message);
      });
      if (alike == found.end()) {
        found.push_back({outcome, result, concerned(*result)});
      } else {
        alike->devices.push_back(concerned(*result).front());
      }
    }
    for (Alike& alike : found) {
      Outcome& outcome = alike.outcome;
      outcome.devices = index_of(alike.devices);
      if (outcome.status >= Status::warn || outcome.fails || outcome.is_waived) {
        const std::string prefix = alike.first->check == work.check ? "" : "against the baseline, ";
        run_.remarks.push_back(
            {static_cast<std::uint32_t>(run_.outcomes.size()), prefix + alike.first->message.substr(0, 300)});
      }
      run_.outcomes.push_back(outcome);
    }
  }

  std::uint16_t index_of(const std::vector<int>& devices) {
    const auto [place, is_new] = lists_.try_emplace(devices, run_.device_lists.size());
    if (place->second > most_in_16_bits) throw BadInput("its results name too many sets of GPUs");
    if (is_new) run_.device_lists.push_back(devices);
    return static_cast<std::uint16_t>(place->second);
  }

  void add_speeds(const WorkKey& work, const Results& results) {
    using Name = std::tuple<std::string_view, std::string_view, Better>;
    std::map<Name, std::uint32_t> indices;
    struct Readings {
      std::vector<double> log_costs;
      bool are_held_back = false;
    };
    std::map<std::pair<std::uint32_t, int>, Readings> readings;
    std::uint16_t seconds = 0;
    for (const Result* result : results) {
      if (result->status == Status::error || result->drawn || result->check != work.check) continue;
      if (std::ranges::none_of(result->metrics, is_speed) || ran_on_busy_gpu(*result, report_.node)) continue;
      const bool is_held_back = holdback_of(*result, report_.node).has_value();
      for (const Metric& metric : result->metrics) {
        if (!is_speed(metric)) continue;
        const auto [place, is_new] =
            indices.try_emplace({metric.name, metric.unit, metric.better}, catalogue_.speeds.size());
        if (is_new) {
          const SpeedClass speed = speed_class_of(*result, metric);
          catalogue_.speeds.push_back(
              {next_work(), metric.name, metric.unit, metric.better, speed.bottleneck, speed.threshold});
        }
        const bool its_own = work.gpus == 1 && find_gpu(report_.node, result->devices.front()) != nullptr &&
                             catalogue_.speeds[place->second].bottleneck == Bottleneck::gpu;
        Readings& of_place =
            readings[{place->second, its_own ? result->devices.front() : RunSummary::whole_node}];
        of_place.log_costs.push_back(log_cost(metric.value, metric.better));
        of_place.are_held_back = of_place.are_held_back || is_held_back;
        seconds = std::max(seconds, seconds_of(*result));
      }
    }
    for (auto& [place, values] : readings) {
      run_.speeds.push_back({place.first, values.are_held_back, static_cast<std::int16_t>(place.second),
                             seconds, static_cast<float>(median(std::move(values.log_costs)))});
    }
  }

  void add_counts() {
    for (const auto& [name, counts] : error_counts(report_.node)) {
      for (const auto& [gpu, value] : counts) {
        if (value > 0)
          run_.counts.push_back({static_cast<std::uint32_t>(catalogue_.counters.size()), gpu, value});
      }
      catalogue_.counters.push_back(name);
    }
  }

  const Report& report_;
  RunSummary& run_;
  Catalogue catalogue_;
  std::map<std::vector<int>, std::size_t> lists_;
};

std::vector<RunSummary::Device> devices_of(const Report& report) {
  if (report.node.gpus.size() > most_gpus) throw BadInput(format("it has more than {} GPUs", most_gpus));
  std::vector<RunSummary::Device> devices;
  for (const Gpu& gpu : report.node.gpus) devices.push_back({gpu.uuid, model_of(gpu), gpu.pci_address});
  for (const Result& result : report.results) {
    for (const int index : result.devices) {
      if (find_gpu(report.node, index) != nullptr)
        devices[index].worst = std::max(devices[index].worst, result.status);
    }
  }
  return devices;
}

}  // namespace

std::span<const Outcome> RunSummary::outcomes_of(const std::string& check) const {
  return std::ranges::equal_range(
      outcomes, check, {}, [&](const Outcome& outcome) -> const auto& { return work_of(outcome).check; });
}

std::string RunSummary::message_of(const Outcome& outcome) const {
  const auto index = static_cast<std::uint32_t>(&outcome - outcomes.data());
  const auto found = std::ranges::equal_range(remarks, index, {}, &Remark::outcome);
  return found.empty() ? "" : found.front().message;
}

RunSummary summarise(const Report& report) {
  RunSummary run{.host = report.node.hostname,
                 .suite = report.suite,
                 .started = report.started,
                 .time = unix_time(report.started).value_or(0),
                 .duration_s = report.duration_s,
                 .seed = report.seed,
                 .verdict = verdict_in(report),
                 .sees_all_gpus = !sees_only_some_gpus(report.node),
                 .key = key_of(report),
                 .stack = std::make_shared<Stack>(stack_of(report)),
                 .gpus = devices_of(report)};
  Summariser(report, run).add_all();
  return run;
}

}  // namespace gpuconform::results
