#include <utility>

#include "kernels/libraries.hpp"
#include "reference/parallel.hpp"
#include "suites/common/speed/speed.hpp"
#include "suites/eigh/timed_solves.hpp"

namespace gpuconform::suites {
namespace {

// Enough work to fill the GPU. The healthy rates in yardsticks.json are those of these very matrices, since
// Jacobi's method needs more sweeps for some than others.
Batch workload(kernels::Solver solver) {
  const auto [n, members] = is_batched(solver) ? std::pair(32, 4096) : std::pair(1024, 1);
  Batch batch(members);
  reference::parallel_for(members, [&, order = n](std::int64_t member) {
    batch[member] = reference::make_problem({reference::MatrixKind::ordinary, reference::Element::fp64, order,
                                             static_cast<std::uint64_t>(member), form_for(solver)});
  });
  return batch;
}

void run(const Case& c, Outcome& outcome) {
  const kernels::Solver solver = solver_of(c);
  const Batch batch = workload(solver);
  c.channel->progress();
  TimedSolves repeats(c, solver, batch, on_gpu(c), outcome);
  const std::string cusolver = results::version_of("cusolver", kernels::loaded_libraries());
  const Speed speed{
      .speed_class = speed_class::launches,
      .metric = "throughput",
      // The batched solvers keep their rates on a CPU that lags. The others wait for it between their
      // kernels.
      .measurement = {.work = std::string(name_of(solver)),
                      .paced_by = is_batched(solver) ? results::Bottleneck::gpu : results::Bottleneck::host,
                      .cusolver = cusolver.empty() ? "unknown" : cusolver},
      .advice =
          "If matmul.throughput/fp64 is slow too, follow its advice. If not, suspect a slow CPU, "
          "cuSOLVER, or a preloaded library or a profiler that wraps it."};
  outcome.pass(judge_speed(
      c, speed, [&] { return rates(static_cast<double>(batch.size()), repeats.seconds()); }, outcome));
}

const Registration registration({
    .id = "eigh.throughput",
    .purpose = "Verified fp64 solves of order 1024, or batches of order 32, against a healthy GPU's rate.",
    .advice = wrong_answer_advice,
    .requirements = {library_has_solver},
    .components = {"cusolver", "cublas"},
    .routes = by_another_solver,
    .variants = variants(kernels::solver_names),
    .cost = [](const Request&) { return Cost{0.8, 4e8, 5e8}; },
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
