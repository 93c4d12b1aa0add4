#pragma once

#include "results/fleet/fleet.hpp"

namespace gpuconform::results {

// The findings that only one of two judgements has. Hosts that have the same share a headline.
News news_between(const Fleet& before, const Fleet& now);

// "-12.5%".
std::string change_text(double ratio);
// "memory.bandwidth traffic -12.5%".
std::string change_text(const MetricKey& measure, double ratio);

}  // namespace gpuconform::results
