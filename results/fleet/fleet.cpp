#include "results/fleet/fleet.hpp"

#include <algorithm>
#include <cmath>

#include "results/compare/statistics.hpp"
#include "results/fleet/drift.hpp"
#include "results/fleet/hostlist.hpp"
#include "results/fleet/odd_stacks.hpp"
#include "results/text.hpp"

namespace gpuconform::results {
namespace {

// Of two, either may be the odd one.
constexpr std::size_t least_peers = 3;
constexpr std::int64_t stale_after_s = std::int64_t{48} * 3600;

const Visit& newest_of(const Census& census, const std::string& host) {
  return census.visits().at(host).back();
}

// The newest, unless another suite's last run has failed lately: a health check does not clear a nightly job.
const Visit& deciding(const std::vector<Visit>& visits) {
  std::set<std::string> suites;
  for (auto visit = visits.rbegin();
       visit != visits.rend() && visit->time >= visits.back().time - stale_after_s; ++visit) {
    if (suites.insert(visit->suite).second && visit->verdict == Verdict::fail) return *visit;
  }
  return visits.back();
}

std::vector<FleetGroup> groups_of(const Census& census) {
  std::map<std::array<std::string, 4>, FleetGroup> by_key;
  for (const auto& [host, visits] : census.visits()) {
    const Visit& visit = visits.back();
    std::set<std::string> models;
    for (const Visit::Device& gpu : visit.gpus) models.insert(gpu.model);
    const std::string model = models.empty() ? "no GPU" : join(models, " + ");
    FleetGroup& group = by_key
                            .try_emplace({model, visit.key.driver, visit.key.toolkit, visit.key.arch},
                                         FleetGroup{visit.key, model})
                            .first->second;
    group.hosts.push_back(host);
    group.gpus += visit.gpus.size();
  }
  std::vector<FleetGroup> groups;
  for (auto& [key, group] : by_key) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater{},
                           [](const FleetGroup& group) { return group.hosts.size(); });
  return groups;
}

// Where a group's slownesses lie.
struct Norm {
  double median = 0;
  double deviation = 0;
};
using Norms = std::map<std::uint32_t, Norm>;

// Also fills in the group's spreads.
Norms norms_of(FleetGroup& group, const Census& census) {
  std::map<std::uint32_t, std::vector<double>> readings;
  for (const std::string& host : group.hosts) {
    for (const Visit::Speed& speed : newest_of(census, host).speeds)
      readings[speed.quantity].push_back(speed.slowness);
  }
  Norms norms;
  for (const auto& [quantity, values] : readings) {
    if (values.size() < least_peers) continue;
    const auto& [measure, sensitivity] = census.quantities()[quantity];
    const auto plain = [better = measure.better](double slowness) { return from_slowness(slowness, better); };
    const double middle = median(values);
    const double deviation = robust_deviation(values);
    norms[quantity] = {middle, std::max(deviation, sensitivity.run_noise)};
    group.spreads.push_back({measure, values.size(), plain(middle), plain(std::ranges::max(values)),
                             plain(std::ranges::min(values)), shortened(deviation)});
  }
  std::ranges::sort(group.spreads, {}, &Spread::measure);
  return norms;
}

// Among 100,000 speeds some lie four deviations out by chance, so the bar rises with their number.
double least_deviations(const Census& census) {
  std::size_t speeds = 1;
  for (const auto& [host, visits] : census.visits()) speeds += visits.back().speeds.size();
  return t_quantile(false_alarm_rate / static_cast<double>(speeds), HUGE_VAL);
}

// Its GPUs, and last the node as a whole.
std::vector<Member> members_of(const std::string& host, const FleetGroup& group, const Census& census) {
  const Visit& visit = newest_of(census, host);
  const Member node{.host = host,
                    .model = group.model,
                    .key = visit.key,
                    .started = visit.started,
                    .verdict = deciding(census.visits().at(host)).verdict};
  std::vector<Member> members(visit.gpus.size() + 1, node);
  auto drifts = drifts_of(census.visits().at(host), census);
  for (int index = 0; const Visit::Device& gpu : visit.gpus) {
    Member& member = members[index];
    member.uuid = gpu.uuid;
    member.model = gpu.model;
    member.status = gpu.worst;
    member.drift = std::move(drifts[index]);
    member.gpu = index++;
    members.back().status = std::max(members.back().status, gpu.worst);
  }
  return members;
}

void rank(std::vector<Member>& members, const Visit& visit, const Norms& norms, double bar,
          const Census& census) {
  std::vector<std::pair<bool, double>> worst(members.size(), {false, -HUGE_VAL});
  for (const Visit::Speed& speed : visit.speeds) {
    const auto norm = norms.find(speed.quantity);
    if (norm == norms.end()) continue;
    const auto& [measure, sensitivity] = census.quantities()[speed.quantity];
    const double slowdown = speed.slowness - norm->second.median;
    const double deviations = slowdown / norm->second.deviation;
    const bool is_slow = slowdown >= sensitivity.least_effect && deviations >= bar;
    const std::size_t index = speed.gpu == Visit::whole_node ? members.size() - 1 : speed.gpu;
    members[index].slow_speeds += is_slow ? 1 : 0;
    if (std::pair(is_slow, deviations) <= worst[index]) continue;
    worst[index] = {is_slow, deviations};
    const auto plain = [better = measure.better](double slowness) { return from_slowness(slowness, better); };
    members[index].standing = {measure, plain(speed.slowness), plain(norm->second.median), plain(slowdown),
                               shortened(deviations)};
  }
}

void judge_speeds(const Census& census, Fleet& fleet) {
  const double bar = least_deviations(census);
  std::vector<std::string> alone;
  for (FleetGroup& group : fleet.groups) {
    const Norms norms = norms_of(group, census);
    for (const std::string& host : group.hosts) {
      const Visit& visit = newest_of(census, host);
      std::vector<Member> members = members_of(host, group, census);
      rank(members, visit, norms, bar, census);
      if (!visit.speeds.empty() &&
          std::ranges::none_of(members, [](const Member& m) { return m.standing.has_value(); }))
        alone.push_back(host);
      std::ranges::copy_if(members, std::back_inserter(fleet.slow),
                           [](const Member& m) { return m.slow_speeds > 0; });
      if (members.size() > 1 && members.back().slow_speeds == 0) members.pop_back();
      std::ranges::move(members, std::back_inserter(fleet.members));
    }
  }
  std::ranges::stable_sort(fleet.slow, std::greater{},
                           [](const Member& m) { return m.standing->deviations; });
  std::ranges::stable_sort(fleet.members, {}, &Member::host);
  if (!alone.empty())
    fleet.caveats.push_back(format("Speeds were not compared where fewer than {} did the same work: {}.",
                                   least_peers, first_few(alone, 5)));
}

// A node that no longer reports would otherwise pass for ever.
void note_stale_nodes(const Census& census, Fleet& fleet) {
  std::int64_t latest = 0;
  for (const auto& [host, visits] : census.visits()) latest = std::max(latest, visits.back().time);
  std::vector<std::string> stale;
  for (const auto& [host, visits] : census.visits()) {
    if (visits.back().time < latest - stale_after_s) stale.push_back(host);
  }
  if (!stale.empty())
    fleet.caveats.push_back(
        format("No report within two days of the fleet's newest: {}.", first_few(stale, 5)));
}

std::vector<std::string> hosts_with(const std::vector<TroubledNode>& nodes, Verdict verdict) {
  std::vector<std::string> hosts;
  for (const TroubledNode& node : nodes) {
    if (node.verdict == verdict) hosts.push_back(node.host);
  }
  return hosts;
}

FleetVerdict verdict_on(const Fleet& fleet) {
  if (!hosts_with(fleet.troubled, Verdict::fail).empty() || !fleet.slow.empty() || !fleet.odd_facts.empty())
    return FleetVerdict::outliers;
  return fleet.troubled.empty() && fleet.damage.empty() ? FleetVerdict::pass : FleetVerdict::incomplete;
}

}  // namespace

std::size_t Fleet::nodes() const {
  std::size_t count = 0;
  for (const FleetGroup& group : groups) count += group.hosts.size();
  return count;
}

std::vector<const Member*> Fleet::by_drift() const {
  std::vector<const Member*> drifting;
  for (const Member& gpu : members) {
    if (gpu.drift) drifting.push_back(&gpu);
  }
  std::ranges::stable_sort(drifting, std::greater{}, [](const Member* gpu) { return gpu->drift->size; });
  return drifting;
}

std::string Fleet::failing_or_slow_hosts() const {
  std::vector<std::string> hosts = hosts_with(troubled, Verdict::fail);
  for (const Member& member : slow) hosts.push_back(member.host);
  return hostlist(hosts);
}

std::string Fleet::incomplete_hosts() const { return hostlist(hosts_with(troubled, Verdict::incomplete)); }

std::string Fleet::odd_stack_hosts() const {
  const std::set<std::string> hosts = odd_hosts();
  return hostlist({hosts.begin(), hosts.end()});
}

std::set<std::string> Fleet::odd_hosts() const {
  std::set<std::string> hosts;
  for (const OddFact& odd : odd_facts) hosts.insert(odd.hosts.begin(), odd.hosts.end());
  return hosts;
}

Fleet judge(const Census& census) {
  Fleet fleet{.groups = groups_of(census), .damage = census.damage()};
  for (const auto& [host, visits] : census.visits()) {
    fleet.reports += visits.size();
    const Visit& visit = deciding(visits);
    if (visit.verdict != Verdict::pass)
      fleet.troubled.push_back({host, visit.verdict, visit.trouble, visit.file});
  }
  std::ranges::stable_sort(fleet.troubled, {}, &TroubledNode::verdict);
  fleet.odd_facts = find_odd_facts(census, fleet.groups);
  judge_speeds(census, fleet);
  const std::set<std::string> odd_hosts = fleet.odd_hosts();
  for (Member& member : fleet.members) member.has_odd_stack = odd_hosts.contains(member.host);
  note_stale_nodes(census, fleet);
  fleet.verdict = verdict_on(fleet);
  return fleet;
}

}  // namespace gpuconform::results
