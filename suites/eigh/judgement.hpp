#pragma once

#include "reference/eigh/judge.hpp"
#include "suites/eigh/batches.hpp"

namespace gpuconform::suites {

using Solve = std::function<kernels::EighRun(const kernels::EighMethod&, const Batch&)>;

// On this case's GPU, for any number of threads.
Solve on_gpu(const Case& c);

std::string method_text(const kernels::EighMethod& method);

// One call of the solver. It leaves answers, or the error with which the solver gave up.
struct Attempt {
  kernels::EighMethod method;
  kernels::EighRun run;
  std::string error;
};

Attempt attempt(const Solve& solve, const kernels::EighMethod& method, const Batch& batch);

// A solver that breaks down leaves its outputs undefined, so all breakdowns of one member count as one
// answer.
std::uint64_t digest_of(const Attempt& attempt);
std::uint64_t digest_of(const Batch& batch);

// Of every member. `batch_digest` stands for the batch, which several attempts share.
Judgement judge(const Case& c, const Batch& batch, std::uint64_t batch_digest, const Attempt& attempt);

// Returns whether this answer is right.
bool judge(const reference::EigenRatios& ratios, int info, Outcome& outcome, const std::string& where);

}  // namespace gpuconform::suites
