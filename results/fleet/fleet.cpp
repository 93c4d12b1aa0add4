#include "results/fleet/fleet.hpp"

#include <algorithm>
#include <future>

#include "results/fleet/calendar.hpp"
#include "results/fleet/config_outliers.hpp"
#include "results/fleet/health.hpp"
#include "results/fleet/news.hpp"
#include "results/fleet/peers.hpp"
#include "results/fleet/trends.hpp"
#include "results/fleet/watch.hpp"
#include "support/hostlist.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

std::vector<FleetGroup> groups_of(const History& history) {
  std::map<GroupKey, FleetGroup> by_key;
  for (const auto& [name, host] : history.hosts()) {
    const Run& run = host.runs.back();
    FleetGroup& group = by_key.try_emplace(*run.group, FleetGroup{run->key, run.group->model}).first->second;
    group.hosts.push_back(name);
    group.gpus += std::ranges::count(host.gpus, nullptr, &Subject::lost_in);
  }
  std::vector<FleetGroup> groups;
  for (auto& [key, group] : by_key) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater{},
                           [](const FleetGroup& group) { return group.hosts.size(); });
  return groups;
}

FleetEntry entry_of(const Subject& subject) {
  const Run& run = subject.last_run();
  FleetEntry entry{place_of(subject), subject.model(), run->key, run->started};
  for (int index = 0; const RunSummary::Device& gpu : run->gpus) {
    if (entry.gpu.value_or(index) == index) entry.status = std::max(entry.status, gpu.worst);
    ++index;
  }
  if (subject.lost_in != nullptr) entry.status = Status::fail;
  return entry;
}

// Leaves an entry for every GPU and every node.
void judge_speeds(const Judging& judging, Fleet& fleet) {
  PeerRanking peers(judging);
  TrendFinder trends(judging);
  std::set<std::string> unranked;
  for (const auto& [name, host] : judging.history.hosts()) {
    for (const Subject* subject : host.subjects()) {
      const std::vector<SpeedSeries> all = series_of(*subject, judging.history);
      peers.add(fleet.entries.size(), *subject, all);
      trends.add(*subject, all, fleet.entries.emplace_back(entry_of(*subject)));
      if (!all.empty()) unranked.insert(name);
    }
  }
  peers.finish(fleet);
  trends.finish(fleet);
  for (const FleetEntry& entry : fleet.entries) {
    if (entry.ranking) unranked.erase(entry.host);
    if (entry.slow_speeds > 0) fleet.slow.push_back(entry);
  }
  std::ranges::stable_sort(fleet.slow, std::greater{},
                           [](const FleetEntry& entry) { return entry.ranking->deviations; });
  if (!unranked.empty())
    fleet.caveats.push_back(format("Speeds were not compared where fewer than 3 did the same work: {}.",
                                   first_few({unranked.begin(), unranked.end()}, 5)));
}

void complete_entries(const History& history, Fleet& fleet) {
  std::erase_if(fleet.entries, [&](const FleetEntry& entry) {
    return !entry.gpu && entry.slow_speeds == 0 && !history.hosts().at(entry.host).gpus.empty();
  });
  const std::set<std::string> odd_hosts = fleet.odd_hosts();
  std::map<std::string, Verdict> verdicts;
  for (const UnhealthyNode& node : fleet.unhealthy) verdicts[node.host] = node.verdict;
  std::set<std::pair<std::string, std::optional<int>>> failing;
  for (const auto* failures : {&fleet.failures, &fleet.recurring}) {
    for (const Failure& failure : *failures) failing.emplace(failure.place.host, failure.place.gpu);
  }
  for (FleetEntry& entry : fleet.entries) {
    entry.has_odd_stack = odd_hosts.contains(entry.host);
    if (verdicts.contains(entry.host)) entry.verdict = verdicts[entry.host];
    if (failing.contains({entry.host, entry.gpu})) entry.status = Status::fail;
  }
}

// Even where hosts have no habit by which to miss them, one that no longer reports must not pass unnoticed.
void note_stale_nodes(const Judging& judging, Fleet& fleet) {
  if (judging.options.expected_hosts || !fleet.missing.empty()) return;
  std::vector<std::string> stale;
  for (const auto& [name, host] : judging.history.hosts()) {
    if (host.runs.back()->time < (*judging.history.newest())->time - 2 * day_s) stale.push_back(name);
  }
  if (!stale.empty())
    fleet.caveats.push_back(
        format("No report within two days of the fleet's newest: {}.", first_few(stale, 5)));
}

std::vector<std::string> hosts_with(const std::vector<UnhealthyNode>& nodes, const auto& holds) {
  std::vector<std::string> hosts;
  for (const UnhealthyNode& node : nodes) {
    if (holds(node)) hosts.push_back(node.host);
  }
  return hosts;
}

FleetVerdict verdict_on(const Fleet& fleet) {
  if (std::ranges::count(fleet.unhealthy, Verdict::fail, &UnhealthyNode::verdict) > 0 ||
      !fleet.slow.empty() || !fleet.slow_stacks.empty() || !fleet.trends.empty() ||
      !fleet.config_outliers.empty())
    return FleetVerdict::outliers;
  return fleet.unhealthy.empty() && fleet.missing.empty() && fleet.damage.empty() ? FleetVerdict::pass
                                                                                  : FleetVerdict::incomplete;
}

Fleet findings_of(const Judging& judging) {
  Fleet fleet{.groups = groups_of(judging.history),
              .missing = missing_hosts(judging),
              .counters = growing_counters(judging.history)};
  fleet.config_outliers = find_config_outliers(judging.history, fleet.groups);
  judge_health(judging, fleet);
  judge_speeds(judging, fleet);
  return fleet;
}

// The reports are the only record, and last night's change each GPU's peers and past. So what was found
// before must be worked out from the earlier ones.
std::optional<Fleet> findings_before_last_night(const FleetRuns& fleet_runs, const FleetOptions& options) {
  const History history(fleet_runs, History::Until::the_night_before);
  if (history.newest() == nullptr) return std::nullopt;
  return findings_of({history, options});
}

void count_reports(const History& history, Fleet& fleet) {
  fleet.nights = history.nights();
  fleet.newest = (*history.newest())->started;
  for (const auto& [name, host] : history.hosts()) {
    fleet.reports += host.runs.size();
    std::set<int> jobs;
    for (const Run& run : host.runs) jobs.insert(run.job);
    fleet.runs += jobs.size();
  }
}

}  // namespace

std::size_t Fleet::nodes() const {
  std::size_t count = 0;
  for (const FleetGroup& group : groups) count += group.hosts.size();
  return count;
}

std::vector<const FleetEntry*> Fleet::by_drift() const {
  std::vector<const FleetEntry*> drifting;
  for (const FleetEntry& gpu : entries) {
    if (gpu.drift) drifting.push_back(&gpu);
  }
  std::ranges::stable_sort(drifting, std::greater{}, [](const FleetEntry* gpu) { return gpu->drift->size; });
  return drifting;
}

std::string Fleet::hosts_to_drain() const {
  auto hosts =
      hosts_with(unhealthy, [](const UnhealthyNode& node) { return node.cause && drains(*node.cause); });
  for (const FleetEntry& entry : slow) {
    if (drains(entry.cause_of_slowness())) hosts.push_back(entry.host);
  }
  return hostlist(hosts);
}

std::string Fleet::software_hosts() const {
  auto hosts =
      hosts_with(unhealthy, [](const UnhealthyNode& node) { return node.cause && !drains(*node.cause); });
  for (const FleetEntry& entry : slow) {
    if (!drains(entry.cause_of_slowness())) hosts.push_back(entry.host);
  }
  for (const SlowStack& stack : slow_stacks)
    hosts.insert(hosts.end(), stack.hosts.begin(), stack.hosts.end());
  return hostlist(hosts);
}

std::string Fleet::missing_hosts() const {
  std::vector<std::string> hosts;
  for (const MissingHost& host : missing) hosts.push_back(host.host);
  return hostlist(hosts);
}

std::string Fleet::incomplete_hosts() const {
  return hostlist(
      hosts_with(unhealthy, [](const UnhealthyNode& node) { return node.verdict == Verdict::incomplete; }));
}

std::string Fleet::odd_stack_hosts() const {
  const std::set<std::string> hosts = odd_hosts();
  return hostlist({hosts.begin(), hosts.end()});
}

std::set<std::string> Fleet::odd_hosts() const {
  std::set<std::string> hosts;
  for (const ConfigOutlier& odd : config_outliers) hosts.insert(odd.hosts.begin(), odd.hosts.end());
  return hosts;
}

Fleet judge(const FleetRuns& fleet_runs, const FleetOptions& options) {
  auto earlier = std::async(std::launch::async | std::launch::deferred,
                            [&] { return findings_before_last_night(fleet_runs, options); });
  const History history(fleet_runs, History::Until::now);
  if (history.newest() == nullptr) return {};
  const Judging judging{history, options};
  Fleet fleet = findings_of(judging);
  fleet.damage = fleet_runs.damage();
  fleet.verdict = verdict_on(fleet);
  count_reports(history, fleet);
  complete_entries(history, fleet);
  note_stale_nodes(judging, fleet);
  fleet.calendar = calendar_of(history, fleet);
  if (const auto before = earlier.get()) fleet.news = news_between(*before, fleet);
  return fleet;
}

}  // namespace gpuconform::results
