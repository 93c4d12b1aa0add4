#pragma once

#include "suites/common/check.hpp"
#include "suites/framework/python.hpp"

// What a framework is asked to compute, and how each answer is judged.
namespace gpuconform::suites {

struct FrameworkCase {
  Python& python;
  std::string framework;
  int devices = 1;  // that the process should have
  std::uint64_t seed = 1;
};

// As first_call, which includes compiling, and cached_call.
void record_call_times(const Python::Values& seconds, Outcome& outcome);

void try_kernels(const FrameworkCase& asked, Outcome& outcome);
void try_precision(const FrameworkCase& asked, Outcome& outcome);
void try_loop(const FrameworkCase& asked, reference::Loop loop, Outcome& outcome);
void try_data_parallel(const FrameworkCase& asked, Outcome& outcome);

// This process's devices are those from `first` on, of `all`.
void try_sum(const FrameworkCase& asked, int first, int all, const std::string& when, Outcome& outcome);

}  // namespace gpuconform::suites
