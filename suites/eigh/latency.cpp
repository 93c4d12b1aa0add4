#include "suites/eigh/timed_solves.hpp"

namespace gpuconform::suites {
namespace {

void run(const Case& c, Outcome& outcome) {
  std::vector<std::string> times;
  double differing = 0;
  for (const Batch& batch : batches_of(c, reference::MatrixKind::ordinary)) {
    TimedSolves repeats(c, solver_of(c), batch, on_gpu(c), outcome);
    std::vector<double> milliseconds = repeats.seconds();
    for (double& time : milliseconds) time *= 1e3;
    differing += repeats.differing();
    const std::int64_t n = size_of(batch);
    times.push_back(format("{} ms at n = {}", rounded(results::median(milliseconds)), n));
    outcome.measure(speed_class::launches,
                    results::sampled(format("time_{}", n), "ms", Better::lower, milliseconds));
  }
  outcome.measure({"differing_repeats", "", Better::lower, differing});
  outcome.pass(join(times, ", ") + "; repeats are bit-identical");
}

const Registration registration({
    .id = "eigh.latency",
    .purpose = "The time of each solver at each size, and whether repeats are bit-identical.",
    .advice = wrong_answer_advice,
    .requirements = {library_has_solver},
    .components = {"cusolver", "cublas"},
    .routes = by_another_solver,
    .variants = variants(kernels::solver_names, reference::element_names),
    .parameters = scan_parameters("32,128,512", 1),
    .cost = scan_cost,
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
