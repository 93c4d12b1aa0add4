#pragma once

#include "suites/eigh/attempt.hpp"

namespace gpuconform::suites {

// What a wrong answer means, if it repeats and the solver is right on ordinary matrices.
enum class Blame : std::uint8_t { node, library };

// Solves every batch from both triangles, with and without vectors, and has the CPU judge each member
// meanwhile. A wrong answer or an error status is then tried again, to tell the library's defects from the
// node's, and the first is saved beside the report.
void sweep(const Case& c, kernels::Solver solver, const std::vector<Batch>& batches, Blame blame,
           const Solve& solve, Outcome& outcome);

}  // namespace gpuconform::suites
