#pragma once

#include <optional>

#include "results/report.hpp"

// What the confounders of a result mean for those who compare its speeds with something other than a
// yardstick.
namespace gpuconform::results {

// The reasons for which a speed is not judged although it was measured well.
constexpr const char* no_peak_reason = "its peak is unknown";
constexpr const char* no_healthy_rate_reason = "its healthy rate is unknown";

constexpr const char* shared_gpu_reason = "another process used the GPU";
constexpr const char* set_clocks_reason = "the site has set its clocks";

// Then its speeds say nothing about the node.
bool ran_on_busy_gpu(const Result& result, const Node& node);

// Whether its speeds say something about its GPUs.
bool speeds_count(const Result& result, const Node& node);

// Sites also set clocks to raise them, which excuses nothing.
bool has_lowered_clocks(const Gpu& gpu);

// A setting or a library that may hold its speeds down.
std::optional<Confounder> holdback_of(const Result& result, const Node& node);

}  // namespace gpuconform::results
