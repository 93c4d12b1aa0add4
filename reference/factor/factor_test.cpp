#include "reference/factor/factor_case.hpp"
#include "support/process.hpp"
#include "testing/lapack.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::reference {
namespace {

using F = FactorCase;

// ci/frameworks.sh fetches Netlib's. MKL's would not do: its ssyev and cgeev give NaN on the family
// zero_rows.
testing::Lapack real_lapack() {
  const std::string path = environment_variable("GPUCONFORM_TEST_LAPACK");
  if (path.empty()) SKIP("GPUCONFORM_TEST_LAPACK names no liblapack.so");
  return testing::Lapack(path);
}

// Of LAPACK's answer, after `damage` to one operand. Empty if it passes.
std::string symptom_of(const std::string& text, const std::string& name, std::int64_t index,
                       Complex (*damage)(Complex)) {
  const auto call = read_case<F>(text);
  const CallProblem problem = problem_of(call);
  Image after = real_lapack().answer(call, problem);
  REQUIRE(problem.measure(after).back().holds());
  const CallOperand& operand = problem.operand(name);
  operand.set(after, index, damage(operand.get(after, index)));
  const Measure last = problem.measure(after).back();
  return last.holds() ? "" : last.symptom;
}

TEST_CASE("Real LAPACK passes every drawn factorisation in its own precision") {
  testing::Lapack lapack = real_lapack();
  const auto routine = static_cast<F::Routine>(GENERATE(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  const std::uint64_t count = environment_variable("GPUCONFORM_TEST_MORE").empty() ? 60 : 1500;
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto text = generate_factor({&routine, 1}, {.seed = 7, .index = index});
    const auto call = read_case<F>(text);
    if (call.n > 130) continue;
    const CallProblem problem = problem_of(call);
    const Measure last = problem.measure(lapack.answer(call, problem)).back();
    CAPTURE(text, last.message);
    CHECK(last.holds());
  }
}

TEST_CASE("Real LAPACK fails once its answer is damaged") {
  real_lapack();  // a skip inside a CHECK would count as a failure
  const auto nudged = [](Complex z) { return z + 0x1p-8; };
  const auto next = [](Complex z) { return z + 1.0; };
  const auto zero = [](Complex) { return Complex(); };
  CHECK(symptom_of("potrf n=9", "A", 1, nudged) == "residual");
  CHECK(symptom_of("potrf n=9 uplo=upper", "A", 1, zero).empty());
  CHECK(symptom_of("potrf n=9 pad=1", "A", 9, zero) == "stray write");
  CHECK(symptom_of("potrf n=9 api=batched batch=3", "A", 2 * 81, nudged) == "residual");
  CHECK(symptom_of("potrf n=9 trouble=indefinite at=4", "info", 0, zero) == "info");
  CHECK(symptom_of("getrf m=9 n=7 trouble=singular at=4", "info", 0, next) == "info");
  CHECK(symptom_of("getrf m=9 n=7", "info", 0, next) == "info");
  CHECK(symptom_of("getrf m=9 n=7", "pivots", 3, zero) == "pivots");
  CHECK(symptom_of("getrf m=9 n=7 type=complex64", "A", 30, nudged) == "residual");
  CHECK(symptom_of("geqrf m=1 n=1 trouble=nan", "A", 0, zero) == "lost NaN");
  CHECK(symptom_of("geqrf m=5 n=9", "Q", 3, nudged) == "orthogonality");
  CHECK(symptom_of("geqrf m=5 n=9", "A", 44, nudged) == "residual");
  CHECK(symptom_of("gesvd m=9 n=5", "W", 0, nudged) == "residual");
  CHECK(symptom_of("gesvd m=9 n=5", "W", 0, zero) == "order");
  CHECK(symptom_of("gesvd m=9 n=5", "W", 4, [](Complex z) { return -z; }) == "sign");
  CHECK(symptom_of("gesvdj m=5 n=9 vectors=full", "V", 80, nudged) == "orthogonality");
  CHECK(symptom_of("gesvdp m=9 n=5 vectors=none", "W", 4, nudged) == "singular values");
  CHECK(symptom_of("geev n=9", "W", 2, nudged) == "residual");
  CHECK(symptom_of("geev n=1", "V", 0, zero) == "length");
  CHECK(symptom_of("getrs n=9 right_sides=2 trans=t", "B", 17, nudged) == "residual");
  CHECK(symptom_of("potrs n=9", "B", 0, [](Complex) { return Complex(INFINITY); }) == "residual");
  CHECK(symptom_of("syevd n=9 family=gram", "A", 3, nudged) == "orthogonality");
  CHECK(symptom_of("syevj n=9 vectors=none", "W", 3, nudged) == "eigenvalues");
  CHECK(symptom_of("sygvd n=9", "A", 3, nudged) == "orthogonality");
}

TEST_CASE("Memory that no routine has touched passes no factorisation") {
  for (const std::string_view name : F::routine_names) {
    const CallProblem problem = problem_of(read_case<F>(format("{} n=1", name)));
    CHECK_FALSE(problem.measure(problem.before).back().holds());
  }
}

TEST_CASE("Singular values are those of a known matrix") {
  const auto a = ComplexMatrix::from(3, 2, [](auto i, auto j) { return i == j + 1 ? Complex(0, 3 + j) : 0; });
  const std::vector<double> values = singular_values_of(a);
  REQUIRE(values.size() == 2);
  CHECK(std::abs(values[0] - 4) + std::abs(values[1] - 3) < 1e-14);
}

TEST_CASE("A factorisation that its library does not offer is refused") {
  CHECK_THROWS_WITH(read_case<F>("gesvd m=2 n=3"), mentions("m >= n"));
  CHECK_THROWS_WITH(read_case<F>("geev n=3 api=typed"), mentions("no such api"));
  CHECK_THROWS_WITH(read_case<F>("gesvd m=3 n=3 trouble=nan"), mentions("field of gesvd"));
}

}  // namespace
}  // namespace gpuconform::reference
