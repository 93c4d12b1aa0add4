#include "results/fleet/history.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "results/fleet/cards.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using Entry = FleetRuns::Entry;

GroupKey group_of(const Entry& report) {
  std::set<std::string_view> models;
  for (const RunSummary::Device& gpu : report.gpus) models.insert(gpu.model);
  return {models.empty() ? "no GPU" : join(models, " + "), report.key.driver, report.key.toolkit,
          report.key.arch};
}

// The stack's rules open every run, so they do not count.
bool repeats_a_check(const Entry& later, const Entry& earlier) {
  return std::ranges::any_of(later.outcomes, [&](const Outcome& outcome) {
    const std::string& check = later.work_of(outcome).check;
    return !is_rule(check) && !earlier.outcomes_of(check).empty();
  });
}

// CTest runs a suite's checks one after another, each with a report of its own.
bool continues(const std::deque<Run>& runs, const Entry& report) {
  constexpr double longest_pause_s = 1800;  // other tests may run between them
  const Run& last = runs.back();
  const auto pause_s = static_cast<double>(report.time - last->time) - last->duration_s;
  if (report.suite != last->suite || pause_s > longest_pause_s) return false;
  if (report.time == last->time) return true;
  for (const Run& run : std::views::reverse(runs)) {
    if (run.job != last.job) break;
    if (repeats_a_check(report, *run.report)) return false;
  }
  return true;
}

Stack present_stack(const std::deque<Run>& runs) {
  Stack stack = *runs.back()->stack;
  for (const Run& run : std::views::reverse(runs)) {
    if (run.night != runs.back().night && run.job != runs.back().job) break;
    if (run->stack != runs.back()->stack && run->software->agrees_with(*runs.back()->software))
      stack.complete_from(*run->stack);
  }
  return stack;
}

}  // namespace

std::optional<int> Subject::gpu() const {
  return sightings.back().gpu == RunSummary::whole_node ? std::nullopt : std::optional(sightings.back().gpu);
}

std::string Subject::uuid() const {
  for (const auto& [run, index] : std::views::reverse(sightings)) {
    if (index != RunSummary::whole_node && !(*run)->gpus[index].uuid.empty()) return (*run)->gpus[index].uuid;
  }
  return "";
}

const std::string& Subject::model() const {
  return gpu() ? last_run()->gpus[*gpu()].model : last_run().group->model;
}

std::vector<const Subject*> HostHistory::subjects() const {
  std::vector<const Subject*> all;
  for (const Subject& gpu : gpus) all.push_back(&gpu);
  all.push_back(&node);
  return all;
}

History::History(const FleetRuns& fleet_runs, Until until) : quantities_(fleet_runs.quantities()) {
  std::vector<const Entry*> reports;
  for (const Entry& report : fleet_runs.entries()) reports.push_back(&report);
  std::ranges::stable_sort(reports, {}, &Entry::time);
  std::int64_t latest_night = -1;
  int jobs = 0;
  for (const Entry* report : reports) {
    const std::int64_t nights_ago = (reports.back()->time - report->time + day_s - last_night_s) / day_s;
    if (nights_ago == 0 && until == Until::the_night_before) break;
    if (nights_ago != std::exchange(latest_night, nights_ago)) ++nights_;
    HostHistory& host = hosts_[report->host];
    const int job = !host.runs.empty() && continues(host.runs, *report) ? host.runs.back().job : jobs++;
    newest_ =
        &host.runs.emplace_back(Run{report, &*groups_.insert(group_of(*report)).first, nights_ - 1, job});
    host.node.sightings.push_back({newest_});
  }
  for (auto& [name, host] : hosts_) host.stack = &*stacks_.insert(present_stack(host.runs)).first;
  follow_cards(hosts_);
}

}  // namespace gpuconform::results
