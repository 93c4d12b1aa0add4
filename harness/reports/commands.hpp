#pragma once

#include <vector>

#include "harness/console/options.hpp"

namespace gpuconform::harness {

// The commands that work on stored reports.
std::vector<Subcommand> report_commands();

}  // namespace gpuconform::harness
