#include "results/fleet/health.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "results/fleet/record.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using Kind = Trouble::Kind;
using Troubles = std::vector<Trouble>;

// After this an error no longer makes its node incomplete: the run may have been stopped on purpose.
constexpr std::int64_t errors_last_s = 2 * day_s;

// The wrong answers that most GPUs with one software gave in one night. Where a report cannot tell their
// cause, and later ones pass, the software was mended.
class Epidemics {
 public:
  explicit Epidemics(const History& history) {
    for (const auto& [name, host] : history.hosts()) {
      std::map<Night, std::size_t> gpus;
      std::map<Illness, std::set<int>> ill;
      for (const Run& run : host.runs) {
        const Night night(run.night, run->software);
        gpus[night] = std::max(gpus[night], run->gpus.size());
        for (const RunSummary::Remark& remark : run->remarks) {
          const Outcome& outcome = run->outcomes[remark.outcome];
          const std::vector<int>& devices = run->devices_of(outcome);
          if (outcome.is_wrong)
            ill[{night, run->work_of(outcome).check}].insert(devices.begin(), devices.end());
        }
      }
      for (const auto& [night, count] : gpus) gpus_[night] += count;
      for (const auto& [illness, devices] : ill) ill_[illness] += devices.size();
    }
  }

  [[nodiscard]] bool explain(const Trouble& trouble) const {
    const Night night(trouble.run().night, trouble.run()->software);
    const auto ill = ill_.find({night, trouble.work().check});
    return trouble.cause == Cause::undecided && ill != ill_.end() && ill->second > 1 &&
           2 * ill->second > gpus_.at(night);
  }

 private:
  using Night = std::pair<int, const Stack*>;
  using Illness = std::pair<Night, std::string_view>;

  std::map<Night, std::size_t> gpus_;
  std::map<Illness, std::size_t> ill_;
};

std::string subject_text(const Trouble& trouble, const Subject& subject) {
  const auto gpu = subject.gpu();
  const std::string devices =
      devices_text(gpu ? std::vector{*gpu} : trouble.run()->devices_of(*trouble.outcome));
  const std::string& host = trouble.run()->host;
  return format("{}{}{}{}", trouble.work().check, devices.empty() ? "" : " on ", devices,
                host == subject.last_run()->host ? "" : format(" (then in {})", host));
}

std::string trouble_text(const Trouble& trouble, const Subject& subject) {
  const std::string message = trouble.run()->message_of(*trouble.outcome);
  return format("{}{}{}", subject_text(trouble, subject), message.empty() ? "" : ": ", message);
}

std::vector<std::string> dates_of(const std::vector<const Run*>& runs) {
  std::vector<std::string> dates;
  for (const Run* run : runs) dates.push_back((*run)->date());
  return dates;
}

// Of one cause, a failure comes before a warning that fails the run, one GPU before a group, and then the
// newest.
const Trouble& leading(const Troubles& troubles) {
  return *std::ranges::min_element(troubles, {}, [](const Trouble& trouble) {
    return std::tuple(trouble.cause, trouble.outcome->status != Status::fail, trouble.work().gpus > 1,
                      -trouble.run()->time);
  });
}

Failure failure_of(const Troubles& troubles, const Subject& subject) {
  const Trouble& first = leading(troubles);
  std::set<std::string> checks;
  for (const Trouble& trouble : troubles) checks.insert(trouble.work().check);
  return {.place = place_of(subject),
          .checks = {checks.begin(), checks.end()},
          .is_slow = std::ranges::any_of(troubles, [](const Trouble& of) { return of.outcome->is_slow; }),
          .cause = first.cause,
          .trouble = trouble_text(first, subject) +
                     (checks.size() > 1 ? format(" (and {} more)", checks.size() - 1) : ""),
          .because = first.standing != nullptr ? first.standing->words : "",
          .file = first.run()->file,
          .dates = dates_of(first.runs)};
}

// What a group of GPUs got wrong is over once one of them has been replaced.
bool is_of_present_gpus(const Trouble& trouble, const HostHistory& host) {
  const Run& run = trouble.run();
  return std::ranges::all_of(run->devices_of(*trouble.outcome), [&](int gpu) {
    if (trouble.outcome->of_each_gpu || gpu < 0 || gpu >= std::ssize(run->gpus)) return true;
    return std::ranges::count(host.gpus, run->gpus[gpu].uuid, &Subject::uuid) > 0;
  });
}

UnhealthyNode failing(const Failure& failure) {
  return {failure.place.host, Verdict::fail,   failure.trouble,      failure.file,
          failure.cause,      failure.because, failure.dates.front()};
}

// Unless a test of the newest job has passed.
std::optional<UnhealthyNode> untested(const HostHistory& host) {
  const Run& newest = host.runs.back();
  for (const Run& run : std::views::reverse(host.runs)) {
    if (run.job == newest.job && run->verdict != Verdict::incomplete) return std::nullopt;
  }
  return UnhealthyNode{.host = newest->host,
                       .verdict = Verdict::incomplete,
                       .trouble = "nothing ran, or no result explains the verdict",
                       .file = newest->file,
                       .since = newest->date()};
}

class HealthJudge {
 public:
  HealthJudge(const Judging& judging, Fleet& fleet)
      : judging_(judging),
        fleet_(fleet),
        standings_(compare_answers(judging.history)),
        epidemics_(judging.history) {}

  void judge(const HostHistory& host) {
    reasons_.clear();
    for (const Subject* subject : host.subjects()) {
      HealthRecord record = record_of(*subject, standings_, host.runs.back()->time - errors_last_s);
      judge_recurrence(record.wrong_answers, *subject, host);
      judge_standing(record.standing, *subject);
    }
    for (const Subject& gpu : host.lost) {
      const Run& run = *gpu.lost_in;
      const LostGpu& lost = fleet_.lost.emplace_back(LostGpu{place_of(gpu), run->date()});
      reasons_.push_back({run->host, Verdict::fail, format("GPU {} is gone", *lost.place.gpu), run->file,
                          Cause::undecided, "", lost.since});
    }
    if (const auto reason = untested(host)) reasons_.push_back(*reason);
    if (reasons_.empty()) return;
    fleet_.unhealthy.push_back(*std::ranges::min_element(
        reasons_, {}, [](const UnhealthyNode& node) { return std::pair(node.verdict, node.cause); }));
  }

  void finish() {
    for (auto& [check, warning] : warnings_) fleet_.warnings.push_back(std::move(warning));
    std::ranges::stable_sort(fleet_.warnings, std::greater{}, &Warning::since);
    std::ranges::stable_sort(fleet_.unhealthy, {}, &UnhealthyNode::verdict);
    std::ranges::stable_sort(fleet_.failures, {}, &Failure::cause);
    std::ranges::stable_sort(fleet_.recurring, std::greater{},
                             [](const Failure& of) { return of.dates.size(); });
  }

 private:
  [[nodiscard]] bool is_waived(const Trouble& trouble) const {
    return judging_.is_waived(trouble.work().check, trouble.run());
  }

  void judge_standing(Troubles& troubles, const Subject& subject) {
    // As in a run, a waiver covers no failure that did not repeat.
    std::erase_if(troubles, [&](const Trouble& trouble) {
      const Outcome& outcome = *trouble.outcome;
      return trouble.kind != Kind::error && (outcome.status != Status::fail || outcome.is_repeatable) &&
             is_waived(trouble);
    });
    std::map<Kind, Troubles> by_kind;
    for (Trouble& trouble : troubles) by_kind[trouble.kind].push_back(std::move(trouble));
    if (by_kind.contains(Kind::failure))
      reasons_.push_back(failing(fleet_.failures.emplace_back(failure_of(by_kind[Kind::failure], subject))));
    if (by_kind.contains(Kind::error)) {
      UnhealthyNode& node = reasons_.emplace_back(failing(failure_of(by_kind[Kind::error], subject)));
      node.verdict = Verdict::incomplete;
      node.cause.reset();
    }
    for (const Trouble& trouble : by_kind[Kind::warning]) add_warning(trouble, subject.last_run()->host);
  }

  void add_warning(const Trouble& trouble, const std::string& host) {
    const std::string since = (*trouble.runs.front())->date();
    Warning& warning = warnings_[trouble.work().check];
    if (warning.hosts.empty())
      warning = {trouble.work().check, trouble.run()->message_of(*trouble.outcome), {}, since};
    if (warning.hosts.empty() || warning.hosts.back() != host) warning.hosts.push_back(host);
    warning.since = std::min(warning.since, since);
  }

  void judge_recurrence(Troubles& wrong, const Subject& subject, const HostHistory& host) {
    std::erase_if(wrong, [&](const Trouble& trouble) {
      return !drains(trouble.cause) || epidemics_.explain(trouble) || is_waived(trouble) ||
             !is_of_present_gpus(trouble, host);
    });
    std::vector<const Run*> runs;
    for (const Trouble& trouble : wrong) {
      if (runs.empty() || runs.back()->job != trouble.run().job) runs.push_back(&trouble.run());
    }
    if (runs.size() < 2) return;
    Failure& failure = fleet_.recurring.emplace_back(failure_of(wrong, subject));
    failure.dates = dates_of(runs);
    reasons_.push_back(failing(failure));
    reasons_.back().trouble += format("; wrong in {} runs", runs.size());
  }

  const Judging& judging_;
  Fleet& fleet_;
  const Standings standings_;
  const Epidemics epidemics_;
  std::map<std::string, Warning> warnings_;
  std::vector<UnhealthyNode> reasons_;  // of the present host
};

}  // namespace

void judge_health(const Judging& judging, Fleet& fleet) {
  HealthJudge judge(judging, fleet);
  for (const auto& [name, host] : judging.history.hosts()) judge.judge(host);
  judge.finish();
}

}  // namespace gpuconform::results
