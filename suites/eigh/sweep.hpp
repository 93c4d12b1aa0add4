#pragma once

#include <functional>

#include "suites/eigh/judgement.hpp"
#include "suites/eigh/setup.hpp"

namespace gpuconform::suites {

using Solve = std::function<kernels::EighRun(const kernels::EighMethod&, const Batch&)>;

// What a wrong answer means, if it repeats and the solver is right on ordinary matrices.
enum class Blame : std::uint8_t { node, library };

// Solves every batch from both triangles, with and without vectors, and has the CPU judge each member
// meanwhile. A wrong answer or an error status is then tried again, to tell the library's defects from the
// node's, and the first is saved beside the report.
void sweep(const Case& c, kernels::Solver solver, const std::vector<Batch>& batches, Blame blame,
           const Solve& solve, Outcome& outcome);

// On this case's GPU.
Solve on_gpu(const Case& c);

// A batch for each size in the parameter n: of `batch` members for a batched solver, or fewer if they are
// large.
std::vector<Batch> batches_of(const Case& c, reference::Family family);
std::vector<harness::Parameter> sweep_parameters(const std::string& sizes, std::int64_t batch);
Cost sweep_cost(const Request& request);

}  // namespace gpuconform::suites
