#include "suites/common/users_input.hpp"
#include "suites/eigh/resemblance.hpp"
#include "suites/eigh/size_scan.hpp"
#include "suites/eigh/user_matrices.hpp"

namespace gpuconform::suites {
namespace {

bool has_b(const Request& request) { return !request.parameters.text("matrix_b").empty(); }

// Every solver asks for the same files in turn, so the last are kept.
UserMatrices& matrices_of(const Request& request) {
  static std::optional<UserMatrices> kept;
  static std::pair<std::string, std::string> kept_paths;
  const std::pair paths{request.parameters.text("matrix"), request.parameters.text("matrix_b")};
  if (paths.first.empty()) throw BadInput("eigh.file needs --set matrix=PATH");
  if (!kept || paths != kept_paths) {
    kept.emplace(paths.first, paths.second);
    kept_paths = paths;
  }
  return *kept;
}

std::string solver_takes_b(const Case& c) {
  return !has_b(c) || form_for(solver_of(c)) == reference::ProblemType::generalized ? ""
                                                                                    : "only sygvd takes a B";
}

// The same batch by the two methods, and then in double precision.
std::vector<Alternative> alternatives(const Case& c, const Batch& batch) {
  const auto is_right = [&c, &batch](kernels::Solver solver, reference::Element element) {
    std::vector<Batch> batches{batch};
    for (reference::Eigenproblem& problem : batches.front()) {
      problem.element = element;
      if (!has_b(c)) problem.b = {};
    }
    Case quiet = c;
    quiet.attachment_stem.clear();
    Outcome found;
    scan_sizes(quiet, solver, batches, on_gpu(c), found);
    return !found.failed();
  };
  using enum kernels::Solver;
  const reference::Element element = batch.front().element;
  std::vector<Alternative> all;
  if (!has_b(c)) {
    all.push_back({"syevd", [=] { return is_right(xsyevd, element); }});
    all.push_back({"syevj", [=] { return is_right(syevj, element); }});
  }
  if (is_single(element))
    all.push_back({"float64", [=, solver = has_b(c) ? sygvd : xsyevd] {
                     return is_right(solver, holding_both(element, reference::Element::fp64));
                   }});
  return all;
}

void run(const Case& c, Outcome& outcome) {
  if (c.parameters.text("matrix").empty()) {
    outcome.skip("name a file with --set matrix=PATH");
    return;
  }
  std::vector<Batch> batches(1, matrices_of(c).problems());
  for (reference::Eigenproblem& problem : batches.front()) {
    if (c.route == ordinary_matrix_route) {
      problem = reference::make_problem(
          {reference::MatrixKind::ordinary, problem.element, problem.a.rows, c.seed, form_for(solver_of(c))});
      continue;
    }
    if (has_b(c) || form_for(solver_of(c)) == reference::ProblemType::standard) break;
    problem.b = reference::ComplexMatrix::from(problem.a.rows, problem.a.rows,
                                               [](auto i, auto j) { return i == j ? 1 : 0; });
  }
  scan_sizes(c, solver_of(c), batches, on_gpu(c), outcome);
  const Batch& batch = batches.front();
  std::optional<Trouble> trouble;
  for (std::size_t i = 0; i < batch.size() && !trouble; ++i)
    trouble = in_member(trouble_with_eigenvalues(batch[i].eigenvalues, batch[i].element), i, batch.size());
  explain(c, trouble, alternatives(c, batch), outcome);
  if (!outcome.failed()) return;
  for (const reference::MatrixKind kind : kinds_resembled(batch)) {
    outcome.resembles(format("eigh.hard/{}/{}/{}", c.variant(),
                             reference::element_names.at(static_cast<std::size_t>(batch.front().element)),
                             reference::matrix_kind_names.at(static_cast<std::size_t>(kind))));
  }
}

Cost cost(const Request& request) {
  if (request.parameters.text("matrix").empty() && !has_b(request)) return {};
  const UserMatrices& matrices = matrices_of(request);
  const auto n = static_cast<double>(matrices.order());
  const auto count = static_cast<double>(matrices.members());
  const double work = (has_b(request) ? 4 : 1) * n * n * n;
  return {0.05 + count * (0.002 + work / 1e9), 100 * count * n * n, 300 * count * n * n};
}

harness::ReferenceValues reference_values(const Request& request) {
  UserMatrices& matrices = matrices_of(request);
  std::vector<std::vector<double>> spectra;
  for (const auto& problem : matrices.problems()) spectra.push_back(problem.eigenvalues);
  if (matrices.is_batch()) return {{"eigenvalues", spectra}};
  return {{"eigenvalues", spectra.front()}};
}

const Registration registration({
    .id = "eigh.file",
    .purpose =
        "Every solver on your own matrix, to tell whether the matrix, the solver or the node is at fault.",
    .advice = wrong_answer_advice,
    .requirements = {solver_takes_b, library_has_solver},
    .components = {"cusolver", "cublas"},
    .routes = routes_of_hard_case,
    .variants = variants(kernels::solver_names),
    .parameters = {harness::text("matrix", matrix_files),
                   harness::text("matrix_b", "likewise B, for A v = w B v, which only sygvd solves")},
    .cost = cost,
    .run = run,
    .reference = reference_values,
});

}  // namespace
}  // namespace gpuconform::suites
