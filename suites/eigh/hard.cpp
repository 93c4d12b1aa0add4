#include "suites/eigh/size_scan.hpp"

namespace gpuconform::suites {
namespace {

void run(const Case& c, Outcome& outcome) {
  const auto kind = c.route == ordinary_matrix_route
                        ? reference::MatrixKind::ordinary
                        : named<reference::MatrixKind>(reference::matrix_kind_names, c.variant(3));
  scan_sizes(c, solver_of(c), batches_of(c, kind), on_gpu(c), outcome);
}

const Registration registration({
    .id = "eigh.hard",
    .purpose = "The same solvers on the families of matrices that break eigensolvers, over a sweep of sizes.",
    .advice = wrong_answer_advice,
    .seeds = harness::Seeds::differ,
    .requirements = {library_has_solver},
    .components = {"cusolver", "cublas"},
    .routes = routes_of_hard_case,
    .variants = variants(variants(kernels::solver_names, reference::element_names),
                         std::span(reference::matrix_kind_names).subspan(1)),
    .parameters = scan_parameters("1-20,25,31-33,40,63-65,127-129", 2),
    .cost = scan_cost,
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
