#include "results/fleet/peers.hpp"

#include <algorithm>

#include "results/compare/statistics.hpp"

namespace gpuconform::results {
namespace {

// Of two, either may be the odd one.
constexpr std::size_t least_peers = 3;

bool is_superseded(const SpeedSeries& series, const std::vector<SpeedSeries>& all, const History& history) {
  const MetricKey& measure = history.quantity(series.quantity).measure;
  return std::ranges::any_of(all, [&](const SpeedSeries& other) {
    const Run& run = *other.readings.back().run;
    const Run& own = *series.readings.back().run;
    if (run->time <= own->time || run.job == own.job) return false;
    const MetricKey& later = history.quantity(other.quantity).measure;
    return later.metric == measure.metric && covers(later.work, measure.work);
  });
}

// The newest reading that no shorter burn has followed in vain.
const Reading& longest_standing(const SpeedSeries& series) {
  const Reading* standing = &series.readings.front();
  for (const Reading& reading : series.readings) {
    if (is_as_long(reading.seconds, standing->seconds)) standing = &reading;
  }
  return *standing;
}

void add_distribution(const GroupKey& key, Distribution distribution, Fleet& fleet) {
  const auto group = std::ranges::find(fleet.groups, key, [](const FleetGroup& of) {
    return GroupKey{of.model, of.key.driver, of.key.toolkit, of.key.arch};
  });
  if (group != fleet.groups.end()) group->distributions.push_back(std::move(distribution));
}

}  // namespace

PeerRanking::PeerRanking(const Judging& judging)
    : judging_(judging), cohorts_(judging), candidates_(judging.history.quantities()) {}

void PeerRanking::add(std::size_t entry, const Subject& subject, const std::vector<SpeedSeries>& all) {
  tallies_.resize(entry + 1);
  for (const SpeedSeries& series : all) {
    const Reading& newest = series.readings.back();
    Candidate candidate{entry, newest, std::nullopt, cohorts_.of(*newest.run)};
    if (series.readings.size() >= erratic_witnesses)
      candidate.lasting =
          std::ranges::min(std::span(series.readings).last(erratic_witnesses), {}, &Reading::log_cost)
              .log_cost;
    candidate.is_judged = newest.run == &subject.last_run() || !is_superseded(series, all, judging_.history);
    candidates_[series.quantity].push_back(candidate);
    if (const Reading& longer = longest_standing(series); &longer != &newest)
      candidates_[series.quantity].push_back({entry, longer, std::nullopt, cohorts_.of(*longer.run), false});
  }
}

PeerRanking::FormerLevels PeerRanking::former_levels(const std::vector<const Candidate*>& group) {
  std::map<const Stack*, std::vector<double>> readings;
  for (const Candidate* candidate : group) {
    if (candidate->cohort == nullptr)
      readings[(*candidate->reading.run)->software].push_back(candidate->reading.log_cost);
  }
  FormerLevels levels;
  for (const auto& [software, values] : readings)
    levels[software] = values.size() < least_peers ? std::nullopt : std::optional(median(values));
  return levels;
}

void PeerRanking::rank(std::uint32_t quantity, const std::vector<const Candidate*>& group,
                       const CohortLevels& levels, Fleet& fleet) {
  std::vector<double> values;
  for (const Candidate* candidate : group) {
    if (candidate->is_peer) values.push_back(candidate->reading.log_cost);
  }
  if (values.size() < least_peers) return;
  const MetricKey& measure = judging_.history.quantity(quantity).measure;
  const Sensitivity& sensitivity = judging_.history.quantity(quantity).sensitivity;
  const auto plain = [&](double log_cost) { return from_log_cost(log_cost, measure.better); };
  const double middle = median(values);
  add_distribution(*group.front()->reading.run->group,
                   {measure, values.size(), plain(middle), plain(std::ranges::max(values)),
                    plain(std::ranges::min(values)), shortened(robust_deviation(values))},
                   fleet);

  // A GPU is not blamed for what its software costs all that have it.
  const auto former = former_levels(group);
  const auto usual_for = [&](const Candidate& candidate) {
    if (candidate.cohort == nullptr) return former.at((*candidate.reading.run)->software).value_or(middle);
    const auto found = levels.find(candidate.cohort);
    if (found == levels.end()) return middle;
    const CohortLevel& level = found->second;
    return level.is_slow || (level.nodes > 1 && level.faster - middle < sensitivity.threshold) ? level.faster
                                                                                               : middle;
  };
  values.clear();
  for (const Candidate* candidate : group) {
    if (candidate->is_peer) values.push_back(candidate->reading.log_cost - usual_for(*candidate));
  }
  const double deviation = std::max(robust_deviation(values), sensitivity.run_noise);
  const double least_loss = std::max(sensitivity.threshold, bar_ * deviation);
  // A limit that a site sets on all GPUs explains no difference between them.
  const bool most_are_held_back =
      2 * std::ranges::count_if(group, [](const Candidate* one) { return one->reading.is_held_back; }) >
      std::ssize(group);

  for (const Candidate* candidate : group) {
    if (!candidate->is_judged) continue;
    const Reading& reading = candidate->reading;
    const double usual = usual_for(*candidate);
    const double loss = reading.log_cost - usual;
    const bool is_slow = loss >= least_loss && !judging_.is_waived(measure.work.check, *reading.run);
    FleetEntry& entry = fleet.entries[candidate->entry];
    Tally& tally = tallies_[candidate->entry];
    entry.slow_speeds += is_slow ? 1 : 0;
    entry.held_back_speeds += is_slow && reading.is_held_back && !most_are_held_back ? 1 : 0;
    tally.is_sure =
        tally.is_sure || (is_slow && (!is_erratic(sensitivity) || loss >= 2 * sensitivity.threshold ||
                                      candidate->lasting >= usual + least_loss));
    if (std::pair(is_slow, loss / deviation) <= tally.worst) continue;
    tally.worst = {is_slow, loss / deviation};
    entry.ranking = ranking_of(measure, reading.log_cost, usual, deviation, *reading.run);
  }
}

void PeerRanking::finish(Fleet& fleet) {
  std::size_t speeds = 0;
  for (const auto& candidates : candidates_) speeds += candidates.size();
  bar_ = least_deviations(speeds);
  for (std::uint32_t quantity = 0; quantity < candidates_.size(); ++quantity) {
    Cohorts::Readings readings;
    const auto by_content = [](const GroupKey* a, const GroupKey* b) { return a != b && *a < *b; };
    std::map<const GroupKey*, std::vector<const Candidate*>, decltype(by_content)> groups;
    for (const Candidate& candidate : candidates_[quantity]) {
      groups[candidate.reading.run->group].push_back(&candidate);
      if (candidate.cohort != nullptr && candidate.is_peer)
        readings[candidate.cohort].push_back(candidate.reading);
    }
    const CohortLevels levels = cohorts_.compare(quantity, readings, bar_);
    for (const auto& [key, group] : groups) rank(quantity, group, levels, fleet);
  }
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    std::size_t& slow_speeds = fleet.entries[index].slow_speeds;
    if (slow_speeds < erratic_witnesses && !tallies_[index].is_sure) slow_speeds = 0;
  }
  for (FleetGroup& group : fleet.groups) std::ranges::sort(group.distributions, {}, &Distribution::measure);
  fleet.slow_stacks = cohorts_.slow_stacks();
}

}  // namespace gpuconform::results
