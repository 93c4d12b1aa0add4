#pragma once

#include <cstddef>

#include "harness/planning/plan.hpp"

namespace gpuconform::harness {

// How long a worker may be silent before it is taken for hung.
struct Deadlines {
  double start_s = 0;  // for the first sign of life, which comes once it has its context
  double step_s = 0;   // between any two after that
  // While it waits for other ranks. Longer, so that the one that it waits for is found first.
  double waiting_s = 0;
};

// The node on which a check runs.
struct Circumstances {
  std::size_t workers = 1;
  int cores = 1;
  bool has_hung = false;  // one of the check's GPUs, earlier in the run
  double patience = 1;
};

Deadlines deadlines_of(const PlannedCheck& planned, const Circumstances& circumstances);

}  // namespace gpuconform::harness
