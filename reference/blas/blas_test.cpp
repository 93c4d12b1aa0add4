#include "reference/blas/gemm_case.hpp"
#include "reference/blas/routine_case.hpp"
#include "reference/blas/sums.hpp"
#include "support/text.hpp"
#include "testing/blas_answers.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::reference {
namespace {

using Complex = std::complex<double>;

// An operand's memory, as the library sees it. What is not there is NaN.
class Memory {
 public:
  Memory(const BlasProblem& problem, const char* name)
      : array_(problem.find(name)->array), cells_(array_.extent, NAN) {
    for (std::int64_t element = 0; element < array_.count() && array_.values.kind != Values::Kind::unset;
         ++element) {
      if (array_.has(array_.index(element)))
        cells_.at(array_.offset(array_.index(element))) = complex_value(array_, array_.index(element));
    }
  }
  Complex operator[](std::int64_t offset) const { return cells_.at(offset); }
  [[nodiscard]] std::int64_t ld() const { return array_.leading; }

 private:
  Array array_;
  std::vector<Complex> cells_;
};

Complex expected(const BlasProblem& problem, const char* output, Index at) {
  return problem.find(output)->expected(at).value;
}

TEST_CASE("A product's answer is the one that its memory and its arguments give") {
  const BlasProblem problem = problem_of(GemmCase::read(
      "gemm m=70 n=3 k=900 batch=2 types=c32 op_a=c pad_a=5 gap_b=-1 alpha=i beta=2 c=broadcast"));
  const Memory a(problem, "A");
  const Memory b(problem, "B");
  const Memory c(problem, "C");
  REQUIRE(a.ld() == 905);
  REQUIRE(c.ld() == 0);
  for (const Index at : {Index{0, 0, 0}, {69, 2, 0}, {62, 1, 1}}) {
    Complex sum;
    for (int l = 0; l < 900; ++l)
      sum += std::conj(a[l + at.row * 905 + at.member * 905 * 70]) * b[l + at.column * 900];
    CHECK(expected(problem, "D", at) == Complex(0, 1) * sum + 2.0 * c[at.row + 70 * at.member]);
  }
  CHECK(expected(problem_of(GemmCase::read("gemm m=8 n=8 k=12808 types=f16 inputs=ones")), "D", {}) ==
        12808.0);
}

TEST_CASE("A band, a negative increment and a solution are as BLAS defines them") {
  const BlasProblem band = problem_of(RoutineCase::read("gbmv m=6 n=5 kl=2 ku=1 incx=-2 trans=t"));
  const Memory a(band, "A");
  const Memory x(band, "x");
  Complex sum;
  for (int i = 1; i <= 4; ++i) sum += a[1 + i - 2 + 2 * a.ld()] * x[2 * (5 - i)];
  CHECK(expected(band, "y", {2}) == sum);

  const BlasProblem solve = problem_of(RoutineCase::read("trsm m=9 n=2 type=z uplo=upper alpha=-3"));
  const Memory triangle(solve, "A");
  const Memory right_side(solve, "B");
  for (int i = 0; i < 9; ++i) {
    Complex row;
    for (int l = i; l < 9; ++l) row += triangle[i + 9 * l] * expected(solve, "B", {l, 1});
    CHECK(row == -3.0 * right_side[i + 9]);
  }
}

TEST_CASE("No partial sum of a generated product can leave the range in which it is exact") {
  for (std::uint64_t index = 0; index < 400; ++index) {
    const std::string text = generate_gemm({3, index, 90, Draw::Reach::all});
    const GemmCase gemm = GemmCase::read(text);
    const BlasProblem problem = problem_of(gemm);
    const bool is_grouped = gemm.api == GemmCase::Api::grouped;
    const Array& a = problem.find(is_grouped ? "A0" : "A")->array;
    const Array& b = problem.find(is_grouped ? "B0" : "B")->array;
    double terms = 0;
    for_each_term(b.values.gap > 1 ? b : a, 5, [&](std::int64_t) { ++terms; });
    INFO(text);
    REQUIRE(terms * a.values.most * b.values.most * std::abs(value_of(gemm.alpha)) *
                    (gemm.scales == GemmCase::Scales::none ? 1 : 6) +
                16 <=
            gemm.exact_limit());
  }
}

TEST_CASE("Generated calls read back, shrink to valid ones, and fail if an output is damaged") {
  const int level = GENERATE(0, 1, 2, 3);
  const auto read = [&](const std::string& text) {
    return level == 0 ? problem_of(GemmCase::read(text)) : problem_of(RoutineCase::read(text));
  };
  int damaged = 0;
  for (std::uint64_t index = 0; index < 60; ++index) {
    const std::string text = level == 0 ? generate_gemm({1, index}) : generate_routine(level, {1, index});
    INFO(text);
    const BlasProblem problem = read(text);
    for (const std::string& other :
         index > 5 ? std::vector<std::string>() : (level == 0 ? simpler_gemms(text) : simpler_routines(text)))
      REQUIRE_NOTHROW(read(other));
    REQUIRE_NOTHROW(read(level == 0 ? ordinary_gemm(text) : ordinary_routine(text)));
    REQUIRE_NOTHROW(read(level == 0 ? gemm_in_fp64(text) : plainest_routine(text)));
    if (problem.answer_bytes() == 0 || problem.answer_bytes() > 4096) continue;
    std::vector<std::byte> answer = testing::right_answer(problem);
    REQUIRE_FALSE(problem.judge(answer));
    std::fill_n(answer.begin(), 8, std::byte{0x7f});
    REQUIRE(problem.judge(answer));
    ++damaged;
  }
  CHECK(damaged >= 10);
}

TEST_CASE("A sum that lacks its last term is wrong, by one") {
  const BlasProblem problem = problem_of(GemmCase::read("gemm m=2 n=2 k=50000 types=bf16"));
  std::vector<std::byte> answer = testing::right_answer(problem);
  const double last =
      problem.find("A")->array.value({1, 49999}, 0) * problem.find("B")->array.value({49999, 1}, 0);
  const auto code = encode(Number::bf16, expected(problem, "D", {1, 1}).real() - last);
  std::memcpy(&answer[6], &code, 2);
  CHECK_THAT(problem.judge(answer).value().message, mentions("D(1, 1)") && mentions("1 of 4 wrong"));
}

TEST_CASE("Only a hunt draws what reaches beyond 32 bits") {
  const auto far_cases = [](Draw::Reach reach) {
    int count = 0;
    for (std::uint64_t index = 0; index < 500; ++index)
      count +=
          problem_of(GemmCase::read(generate_gemm({2, index, 90, reach}))).bytes(BlasOperand::Home::device) >>
                  31 > 0
              ? 1
              : 0;
    return count;
  };
  CHECK(far_cases(Draw::Reach::safe) == 0);
  CHECK(far_cases(Draw::Reach::all) > 0);
}

TEST_CASE("A bad call is refused with the field and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"gemm m=-1", "m takes a number from 0 to"},
      {"gemm m", "FIELD=VALUE"},
      {"gemm m=1 m=2", "m is given twice"},
      {"gemm typs=f16", "types"},
      {"gemm types=fp16", "f16"},
      {"gemm op_a=c", "op_a, op_b: c needs complex types"},
      {"gemm api=ex epilogue=bias", "need api=lt"},
      {"gemm types=e4m3:bf16 m=16 k=16", "fp8 needs op_a=t"},
      {"gemm m=8000000000 n=8000000000 batch=2000000000", "the limit is"},
      {"gemm m=0 n=2000000000 k=0 batch=2000000000", "the limit is"},
      {"gemm k=12801 types=f16 inputs=ones", "inputs=ones"},
      {"hemv type=d", "type: the routine does not come in it"},
      {"scal incx=-1", "incx must be positive"},
      {"gemv k=3", "field of gemv"},
  }));
  CHECK_THROWS_WITH(text.starts_with("gemm") ? describe_gemm(text) : describe_routine(text), mentions(cause));
}

}  // namespace
}  // namespace gpuconform::reference
