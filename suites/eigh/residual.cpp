#include "suites/eigh/size_scan.hpp"

namespace gpuconform::suites {
namespace {

void run(const Case& c, Outcome& outcome) {
  scan_sizes(c, solver_of(c), batches_of(c, reference::MatrixKind::ordinary), on_gpu(c), outcome);
}

const Registration registration({
    .id = "eigh.residual",
    .purpose =
        "cuSOLVER's eigensolvers on ordinary matrices, by LAPACK's two ratios and the CPU's eigenvalues.",
    .advice = wrong_answer_advice,
    .requirements = {library_has_solver},
    .components = {"cusolver", "cublas"},
    .routes = by_another_solver,
    .variants = variants(kernels::solver_names, reference::element_names),
    .parameters = scan_parameters("3,32,129", 4),
    .cost = scan_cost,
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
