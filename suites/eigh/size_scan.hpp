#pragma once

#include "suites/eigh/judgement.hpp"

namespace gpuconform::suites {

// The calls that a scan makes at one size.
std::vector<kernels::EighMethod> methods_for(kernels::Solver solver, std::int64_t n);

// Solves every batch from both triangles, with and without vectors, and has the CPU judge each member
// meanwhile. `solve` is called from several threads. The first batch that goes wrong is saved beside the
// report.
void scan_sizes(const Case& c, kernels::Solver solver, const std::vector<Batch>& batches, const Solve& solve,
                Outcome& outcome);

}  // namespace gpuconform::suites
