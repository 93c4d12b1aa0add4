#pragma once

#include <vector>

#include "results/fleet/fleet.hpp"
#include "results/fleet/history.hpp"

namespace gpuconform::results {

struct Reading {
  const Run* run = nullptr;
  float log_cost = 0;
  std::uint16_t seconds = 0;  // of a burn
  bool is_held_back = false;
};

// One speed of one GPU or node, oldest first.
struct SpeedSeries {
  std::uint32_t quantity = 0;
  std::vector<Reading> readings;
};

std::vector<SpeedSeries> series_of(const Subject& subject, const History& history);

// The recorded runs show that small speeds which the host paces now and then have one bad run, far outside
// their usual scatter. A node's loss in one of them counts if it is twice the threshold, or has this many
// witnesses: runs in a row, or speeds at once.
constexpr std::size_t erratic_witnesses = 3;
bool is_erratic(const Sensitivity& sensitivity);

// Among 100,000 speeds some lie four deviations out by chance, so the bar rises with their number.
double least_deviations(std::size_t speeds);

// `log_cost` beside the peers' `usual` one.
Ranking ranking_of(const MetricKey& measure, double log_cost, double usual, double deviation, const Run& run);

}  // namespace gpuconform::results
