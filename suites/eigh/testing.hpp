#pragma once

#include "harness/testing/no_launcher.hpp"
#include "harness/testing/session.hpp"
#include "results/testing.hpp"
#include "suites/eigh/batches.hpp"

namespace gpuconform::testing {

// A case of small batches, and the CPU in place of the solver.
struct CpuSolver {
  Scratch folder;
  NoLauncher launcher;
  suites::Case c{{"eigh.hard/xsyev_batched/fp64/constant", 1, {{{"n", "2-6"}, {"batch", "3"}}}},
                 {},
                 {0},
                 0,
                 {},
                 2,
                 0,
                 folder.path() / "report",
                 &launcher};

  static kernels::EighRun solve(const kernels::EighMethod& method, const suites::Batch& batch) {
    kernels::EighRun run;
    for (const auto& problem : batch) run.answers.push_back({eigh(problem.a, method.wanted)});
    return run;
  }
};

}  // namespace gpuconform::testing
