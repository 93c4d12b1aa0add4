#include "results/fleet/series.hpp"

#include <algorithm>
#include <cmath>

#include "results/compare/statistics.hpp"

namespace gpuconform::results {

std::vector<SpeedSeries> series_of(const Subject& subject, const History& history) {
  std::vector<SpeedSeries> all;
  std::vector<int> places(history.quantities(), -1);
  for (const auto& [run, gpu] : subject.sightings) {
    for (const auto& speed : std::ranges::equal_range((*run)->speeds, gpu, {}, &RunSummary::Speed::gpu)) {
      int& place = places[speed.quantity];
      if (place < 0) {
        place = static_cast<int>(all.size());
        all.push_back({speed.quantity});
      }
      // A copy of a report is no second reading.
      std::vector<Reading>& readings = all[place].readings;
      if (!readings.empty() && readings.back().run->job == run->job) readings.pop_back();
      readings.push_back({run, speed.log_cost, speed.seconds, speed.is_held_back});
    }
  }
  return all;
}

bool is_erratic(const Sensitivity& sensitivity) {
  return sensitivity.bottleneck == Bottleneck::host && sensitivity.threshold > 0.25;
}

double least_deviations(std::size_t speeds) {
  // A fleet is judged every morning, and in several ways.
  constexpr double chance = false_alarm_rate / 10;
  return t_quantile(chance / static_cast<double>(speeds + 1), HUGE_VAL);
}

Ranking ranking_of(const MetricKey& measure, double log_cost, double usual, double deviation,
                   const Run& run) {
  const auto plain = [&](double cost) { return from_log_cost(cost, measure.better); };
  return {measure,
          plain(log_cost),
          plain(usual),
          plain(log_cost - usual),
          shortened((log_cost - usual) / deviation),
          run->date()};
}

}  // namespace gpuconform::results
