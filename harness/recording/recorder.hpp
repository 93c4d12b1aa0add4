#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "harness/planning/blame.hpp"
#include "harness/workers/scheduler.hpp"
#include "results/compare/work.hpp"
#include "results/excuses.hpp"

namespace gpuconform::harness {

// A report while it grows, and its file, if it has a path.
class Recorder {
 public:
  Recorder(results::Report report, results::Excuses excuses, std::filesystem::path path, const Stop& stop)
      : report_(std::move(report)), excuses_(std::move(excuses)), path_(std::move(path)), stop_(stop) {}

  // Options that the replay commands of the checks that match a pattern need too.
  void replay_with(std::string pattern, std::string options) {
    replay_options_.emplace_back(std::move(pattern), std::move(options));
  }

  [[nodiscard]] results::Node& node() { return report_.node; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void add(const Task& task, std::vector<results::Result> results) { by_task_[&task] = std::move(results); }

  // These are for what follows the plan's tasks.
  void add(results::Result result) { later_.push_back(std::move(result)); }
  // In place of the first result of the same check, which came before those tasks.
  void replace(results::Result result);
  void merge(const results::Report& of_other_task);

  // The tasks to run once more: a GPU that trails its siblings, a pass among `slower_work`, and a waived
  // failure, which must repeat.
  [[nodiscard]] std::vector<const Task*> doubtful(const std::set<results::Work>& slower_work) const;
  void add_second_look(const Task& task, const results::Result& again);

  // The largest group of ranks that failed or was slow, in the first check that had one. Null if none did.
  [[nodiscard]] const Task* failed_group() const;
  [[nodiscard]] bool has_failed(const Task& task) const {
    return by_task_.at(&task).front().status == results::Status::fail;
  }
  void add_blame(const Task& task, const Blame& blame);

  // With results in the order of the plan, whichever GPU was first.
  [[nodiscard]] results::Report report(std::vector<results::Result> unfinished = {}) const;

  // Now and then, leaves a report that is right if the launcher or the node dies.
  void checkpoint(const Scheduler& scheduler);

  // The same, between the rounds of a run.
  void save_unfinished() const;

  // Says so on standard error if it fails, and does not throw: the results can still be printed.
  bool save(const results::Report& report) const;

 private:
  results::Report report_;
  results::Excuses excuses_;
  std::filesystem::path path_;
  const Stop& stop_;
  std::map<const Task*, std::vector<results::Result>> by_task_;
  std::vector<results::Result> later_;
  std::vector<std::pair<std::string, std::string>> replay_options_;
  Stopwatch since_checkpoint_;
};

}  // namespace gpuconform::harness
