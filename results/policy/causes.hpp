#pragma once

#include <span>

#include "results/policy/defects.hpp"

namespace gpuconform::results {

// Whether it is `fail`, `warn` or `known`.
bool is_finding(const Result& result);

// Gives every finding its cause, and the status that follows from it. It depends on the report alone, and may
// be called again when the report has more results.
void decide_causes(Report& report, std::span<const Defect> defects);

// Sets the verdict and its cause. A finding that has no cause yet is undecided.
void conclude(Report& report);

// Absent unless the verdict is `fail`. A stored report that names none is undecided.
std::optional<Cause> cause_of_verdict(const Report& report);

// The result that fails the run with the most urgent cause, or null if none fails it.
const Result* leading_failure(const Report& report);

}  // namespace gpuconform::results
