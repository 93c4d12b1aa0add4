#include "harness/recording/recorder.hpp"

#include <iostream>

#include "harness/recording/merge.hpp"
#include "results/files.hpp"
#include "results/report_json.hpp"
#include "results/siblings.hpp"
#include "results/symptoms.hpp"

namespace gpuconform::harness {

using results::Report;
using results::Result;

Report Recorder::report(std::vector<Result> unfinished) const {
  Report report = report_;
  for (const auto& of_task : by_task_) append(report.results, of_task.second);
  append(report.results, later_);
  append(report.results, std::move(unfinished));
  for (Result& result : report.results) {
    for (const auto& [pattern, options] : replay_options_) {
      if (!result.replay.empty() && results::matches(pattern, result.check)) result.replay += ' ' + options;
    }
  }
  results::compare_siblings(report.results, report.node);
  excuses_.apply(report);
  report.duration_s = stop_.elapsed_s();
  report.verdict = results::verdict_of(report.results, report.strictness);
  return report;
}

void Recorder::replace(Result result) {
  *std::ranges::find(report_.results, result.check, &Result::check) = std::move(result);
}

void Recorder::merge(const Report& of_other_task) { append(later_, adopt(report_.node, of_other_task)); }

std::vector<const Task*> Recorder::doubtful(const std::set<results::Work>& slower_work) const {
  const std::vector<Result> judged = report().results;
  auto result = judged.begin() + std::ssize(report_.results);
  std::vector<const Task*> tasks;
  for (const auto& [task, results] : by_task_) {
    const bool awaits_repeat = result->status == results::Status::fail && !result->repeatable &&
                               excuses_.waiver_for(*result, report_) != nullptr;
    const bool is_slow =
        result->has_symptom(results::trailing_symptom) ||
        (result->status == results::Status::pass && slower_work.contains(work_of(*result, report_.node)));
    if (task->check->length == Length::fixed && (awaits_repeat || is_slow)) tasks.push_back(task);
    result += std::ssize(results);
  }
  return tasks;
}

void Recorder::add_second_look(const Task& task, const Result& again) {
  Result& first = by_task_.at(&task).front();
  if (first.status == results::Status::fail) {
    // The message has the first wrong value in it. A speed is never the same twice.
    const bool only_slow = first.symptoms == std::vector<std::string>{results::symptom::slow};
    first.repeatable =
        again.symptoms == first.symptoms &&
        (only_slow || (again.message == first.message && again.evidence.size() == first.evidence.size()));
  } else if (again.status == results::Status::fail ||
             (again.status == results::Status::pass &&
              results::share_of_peak(again) >= results::share_of_peak(first))) {
    first = again;
  }
}

const Task* Recorder::failed_group() const {
  const Task* found = nullptr;
  for (const auto& [task, results] : by_task_) {
    const bool failed = task->check->scope == Scope::ranks && task->lanes.size() > 1 &&
                        (results.front().status == results::Status::fail || is_slow_group(results.front()));
    if (failed && (found == nullptr || found->check == task->check)) found = task;
  }
  return found;
}

void Recorder::add_blame(const Task& task, const Blame& blame) {
  Result& result = by_task_.at(&task).front();
  result.message += "; " + blame.words;
  for (const std::vector<int>& suspect : blame.suspects)
    result.evidence.push_back({{"blamed_gpus", join(suspect, ",")}});
}

void Recorder::checkpoint(const Scheduler& scheduler) {
  // Often at first, when it is cheap and a health check's own watchdog may strike.
  const double interval_s = stop_.elapsed_s() < 30 ? 2 : 20;
  if (since_checkpoint_.seconds() < interval_s || scheduler.running().empty()) return;
  std::vector<Result> unfinished;
  for (const Job& job : scheduler.running()) append(unfinished, job.results(report_.node));
  for (const Task* task : scheduler.waiting()) {
    append(unfinished, task->not_run(results::Status::error, "the run had not got this far", report_.node));
  }
  save(report(std::move(unfinished)));
  since_checkpoint_ = {};
}

void Recorder::save_unfinished() const {
  save(report({{.check = "stack.run",
                .message = "the run had not ended when this report was written",
                .key = key_of(report_.node, {})}}));
}

bool Recorder::save(const Report& report) const {
  if (path_.empty()) return false;
  try {
    results::write_atomically(path_, results::to_json(report));
    return true;
  } catch (const std::system_error& problem) {
    std::cerr << "gpuconform: " << printable(problem.what()) << '\n';
    return false;
  }
}

}  // namespace gpuconform::harness
