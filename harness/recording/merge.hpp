#pragma once

#include <vector>

#include "results/report.hpp"

namespace gpuconform::harness {

// Adds the GPUs of another task on the same node to `node`, and returns that task's results with their GPUs
// renumbered to match. Of its results of the whole node, only findings are kept.
std::vector<results::Result> adopt(results::Node& node, const results::Report& other);

}  // namespace gpuconform::harness
