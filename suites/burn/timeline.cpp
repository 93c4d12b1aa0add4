#include "suites/burn/timeline.hpp"

namespace gpuconform::suites {

void Timeline::add(double time_s, double value) {
  if (points_.size() == most_points && points_.back().count == samples_per_point_) {
    for (std::size_t i = 0; i < most_points / 2; ++i) {
      points_[i] = points_[2 * i];
      points_[i].absorb(points_[2 * i + 1]);
    }
    points_.resize(most_points / 2);
    samples_per_point_ *= 2;
  }
  if (points_.empty() || points_.back().count == samples_per_point_) points_.emplace_back();
  points_.back().absorb({time_s, value, 1});
}

results::Series Timeline::series(std::string name, std::string unit) const {
  results::Series series{std::move(name), std::move(unit)};
  for (const Point& point : points_) {
    series.times_s.push_back(results::shortened(point.time_sum / point.count));
    series.values.push_back(results::shortened(point.value_sum / point.count));
  }
  return series;
}

}  // namespace gpuconform::suites
