#pragma once

#include <string>
#include <vector>

#include "results/report.hpp"

namespace gpuconform::suites {

// A series in constant memory: when it is full, neighbouring points merge into their means.
class Timeline {
 public:
  static constexpr std::size_t most_points = 256;

  void add(double time_s, double value);

  [[nodiscard]] results::Series series(std::string name, std::string unit) const;

 private:
  struct Point {
    double time_sum = 0;
    double value_sum = 0;
    double count = 0;

    void absorb(const Point& other) {
      *this = {time_sum + other.time_sum, value_sum + other.value_sum, count + other.count};
    }
  };

  std::vector<Point> points_;
  double samples_per_point_ = 1;
};

}  // namespace gpuconform::suites
