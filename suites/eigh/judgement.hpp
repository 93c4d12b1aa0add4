#pragma once

#include "kernels/eigh/eigh.hpp"
#include "reference/eigh/judge.hpp"
#include "suites/check.hpp"

namespace gpuconform::suites {

// Problems of one size, solved in one call.
using Batch = std::vector<reference::Eigenproblem>;

inline std::int64_t size_of(const Batch& batch) { return batch.front().a.rows; }

std::vector<reference::EigenRatios> measure_all(const Batch& batch, const kernels::EighRun& run);

// Returns whether this answer is right.
bool judge(const reference::EigenRatios& ratios, int info, Outcome& outcome, const std::string& where);

bool have_same_bits(const reference::Eigenanswer& a, const reference::Eigenanswer& b);

}  // namespace gpuconform::suites
