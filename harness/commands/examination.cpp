#include "harness/commands/examination.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>

#include "harness/console/progress.hpp"
#include "results/report_json.hpp"

namespace gpuconform::harness {
namespace {

using results::Result;
using results::Status;

std::vector<const Task*> pointers_to(const std::vector<Task>& tasks) {
  std::vector<const Task*> pointers(tasks.size());
  std::ranges::transform(tasks, pointers.begin(), [](const Task& task) { return &task; });
  return pointers;
}

void narrow_down(const Task& group, Scheduler& scheduler, Recorder& record) {
  const std::vector<Task> smaller = smaller_groups(group);
  GroupResults found;
  const auto finished = [&](const Task& task, const std::vector<Result>& results) {
    found[task.devices] = is_slow_group(results.front()) ? Status::fail : results.front().status;
    // A group that was only slow does not tell of this yet.
    if (results.front().status == Status::fail && !record.has_failed(group)) record.add(results.front());
  };
  scheduler.run(pointers_to(smaller), {finished, [] {}});
  if (!smaller.empty()) record.add_blame(group, blame(found));
}

}  // namespace

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &utc))};
}

std::vector<Result> judge_facts(const std::vector<Entry>& entries, const results::Node& node,
                                const std::vector<int>& devices) {
  std::vector<Result> results;
  for (const Entry& entry : entries) {
    if (entry.check->scope != Scope::facts) continue;
    Outcome outcome;
    entry.check->run({entry.request, node, devices}, outcome);
    if (entry.chosen || outcome.result().status > Status::pass) {
      results.push_back(Task{entry.check, entry.request}.labelled(outcome.result(), node));
      if (outcome.failed()) results.back().repeatable = true;  // the same facts, the same judgement
    }
  }
  const auto found_something = [&](const std::string& id) {
    return std::ranges::any_of(
        results, [&](const Result& other) { return other.check == id && other.status > Status::pass; });
  };
  for (Result& result : results) {
    const auto& causes = find_check(result.check).causes;
    const auto cause = std::ranges::find_if(causes, found_something);
    if (result.status > Status::pass && cause != causes.end()) result.caused_by = *cause;
  }
  std::vector<Result> ordered = results;
  std::ranges::stable_sort(ordered, {},
                           [&](const Result& result) { return results::causes_of(result, results).size(); });
  return ordered;
}

std::vector<Result> judge_facts(const std::vector<Entry>& entries, Probe& probe,
                                const std::vector<int>& devices, Stop& stop) {
  std::vector<Result> results = probe.losses();
  // Half of the facts would be misjudged.
  if (probe.was_cut_short()) {
    results.push_back({"stack.probe", {}, Status::error, stop.reason(), key_of(probe.node(), {})});
  } else {
    append(results, judge_facts(entries, probe.node(), devices));
  }
  return results;
}

void execute(const Plan& plan, Recorder& record, Stop& stop, const Scheduler::Settings& settings,
             const Extras& extras) {
  Scheduler scheduler(plan.lanes, record.node(), stop, settings);
  Progress progress(plan.tasks, settings.duration_s);
  const auto finished = [&](const Task& task, std::vector<Result> results) {
    progress.finished(task, results);
    record.add(task, std::move(results));
  };
  const auto tick = [&] {
    progress.show(scheduler, stop.elapsed_s());
    record.checkpoint(scheduler);
  };
  record.save_unfinished();  // in place of an older report at that path
  scheduler.run(pointers_to(plan.tasks), {finished, tick});

  const auto looked_again = [&](const Task& task, const std::vector<Result>& results) {
    record.add_second_look(task, results.front());
  };
  const Task* group = record.failed_group();
  const auto doubtful = record.doubtful(extras.slower_work(record.report()));
  if (group != nullptr || !doubtful.empty()) record.save_unfinished();  // what follows can be slow
  scheduler.run(doubtful, {looked_again, [] {}});
  if (group != nullptr) narrow_down(*group, scheduler, record);
}

void print(const results::Report& report, OutputFormat output, const std::string& location) {
  if (output == OutputFormat::json) {
    std::cout << results::to_json(report) << std::flush;
    std::cerr << location << results::verdict_line(report, colour_of(STDERR_FILENO));
    return;
  }
  const results::Colour colour = colour_of(STDOUT_FILENO);
  std::cout << results::results_text(report, colour) << location << results::verdict_line(report, colour)
            << std::flush;
}

}  // namespace gpuconform::harness
