#include "benchmarks/bench.hpp"
#include "reference/eigh/judge.hpp"
#include "reference/eigh/matrix_kinds.hpp"
#include "reference/matmul/judge.hpp"
#include "reference/simd.hpp"

namespace gpuconform::benchmarks {
namespace {

using namespace reference;

// In CPU time, so that the number of cores does not matter.
void compare_levels(benchmark::UserCounters& counters, const std::function<void()>& judge) {
  const auto seconds_with = [&](Simd level) {
    use_simd(level);
    return cpu_seconds(judge);
  };
  counters["baseline_s"] = seconds_with(Simd::baseline);
  counters["widest_s"] = seconds_with(supported_simd().back());
}

}  // namespace

// A wrong answer takes as long to judge as a right one, so none is computed.
void add_judges() {
  add("judge/eigh", [](auto& counters, auto&) {
    const Eigenproblem problem = make_problem({MatrixKind::ordinary, Element::complex128, 2048});
    const Eigensystem answer{problem.eigenvalues, problem.a};
    compare_levels(counters, [&] { measure(problem, answer); });
  });
  add("judge/matmul", [](auto& counters, auto&) {
    const GemmProblem product{Format::fp64, 4096, 4096, 8192, Inputs::periodic};
    const std::vector<std::byte> output(static_cast<std::size_t>(product.layout(Operand::c).bytes()));
    compare_levels(counters, [&] { measure_rounding(product, output); });
  });
}

}  // namespace gpuconform::benchmarks
