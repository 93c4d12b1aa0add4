#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>

#include "reference/matmul/fused.hpp"
#include "reference/matmul/given.hpp"
#include "reference/matmul/judge.hpp"
#include "testing/cpu_gemm.hpp"

namespace gpuconform::reference {
namespace {

using namespace gpuconform::testing;
using enum Format;

TEST_CASE("Integer inputs are as large as exactness allows") {
  CHECK(GemmProblem{fp32, 1, 1, 8192}.integer_range() == 45);
  CHECK(GemmProblem{int8, 1, 1, 8192}.integer_range() == 127);
  CHECK(GemmProblem{bf16, 1, 1, 16}.integer_range() == 256);
  CHECK(GemmProblem{fp8, 1, 1, 8192}.integer_range() == 8);
  CHECK(GemmProblem{fp64, 1, 1, 8192}.integer_range() == 1048575);
  CHECK(GemmProblem{fp32, 1, 1, (1 << 21) + 1}.integer_range() == 2);
}

TEST_CASE("The proof accepts a right product, and any one flipped bit is found") {
  const GemmProblem product{.format = GENERATE(fp64, fp32, tf32, fp16, bf16, fp8, int8),
                            .m = 9,
                            .n = 7,
                            .k = 33,
                            .padding = 3,
                            .batch = 2,
                            .alpha = -2,
                            .beta = 3};
  const auto right = schoolbook(product);
  const Exactness clean = prove_exact(product, right);
  REQUIRE(clean.wrong_columns + clean.stray_bytes == 0);

  const Layout layout = product.layout(Operand::c);
  const int size = encoding(layout.number).bytes;
  for (int bit = 0; bit < 8 * size; ++bit) {
    auto damaged = right;
    damaged.at(layout.index(1, 5, 4) * size + bit / 8) ^= std::byte{1} << bit % 8;
    const Exactness found = prove_exact(product, damaged);
    const WrongElement wrong = found.first.value_or(WrongElement{});
    CHECK(found.wrong_columns == 1);
    CHECK(std::tuple(wrong.member, wrong.row, wrong.column, wrong.expected) ==
          std::tuple(1, 5, 4, get(product, right, 5, 4)));
  }
}

TEST_CASE("The proof is not fooled by NaN, a swap, an unwritten output or a write beside the matrix") {
  const GemmProblem product{.format = fp32, .m = 9, .n = 7, .k = 33, .padding = 3};
  auto output = schoolbook(product);
  SECTION("not finite") {
    put(product, output, 0, 0, GENERATE(NAN, INFINITY, 1e30F));
    CHECK(prove_exact(product, output).wrong_columns == 1);
  }
  SECTION("swapped") {
    const double first = get(product, output, 0, 0);
    put(product, output, 0, 0, get(product, output, 1, 0));
    put(product, output, 1, 0, first);
    CHECK(prove_exact(product, output).wrong_columns == 1);
  }
  SECTION("unwritten") {
    std::ranges::fill(output, std::byte{poison});
    CHECK(prove_exact(product, output).wrong_columns == 7);
  }
  SECTION("outside") {
    output.front() = output.back() = std::byte{0};
    put(product, output, 9, 2, 0);
    CHECK(prove_exact(product, output).stray_bytes == 6);
  }
}

TEST_CASE("A real product is within its bound, and damage to any element is not") {
  const GemmProblem product{GENERATE(fp64, fp32, tf32, fp16, bf16, fp8, int8), 70, 64, 16, Inputs::periodic};
  auto output = schoolbook(product);
  CHECK(measure_rounding(product, output).share_of_bound <= 1);

  const double damage = product.format == int8 ? 1 : 4;
  put(product, output, 69, 63, get(product, output, 69, 63) + damage);
  const Rounding found = measure_rounding(product, output);
  CHECK(!(found.share_of_bound <= 1));
  CHECK(std::pair(found.worst.row, found.worst.column) == std::pair<std::int64_t, std::int64_t>(69, 63));
}

TEST_CASE("A format done as a lesser one fails at k = 64") {
  const GemmProblem single{fp32, 32, 32, 64, Inputs::real};
  CHECK(measure_rounding(single, schoolbook<float>(single)).share_of_bound <= 1);
  CHECK(measure_rounding(single, schoolbook<float>(single, Number::tf32)).share_of_bound > 10);
  const GemmProblem twice{fp64, 32, 32, 64, Inputs::real};
  CHECK(measure_rounding(twice, schoolbook<float>(twice)).share_of_bound > 10);
  const GemmProblem tensor{tf32, 32, 32, 64, Inputs::real};
  CHECK(measure_rounding(tensor, schoolbook<float>(tensor, Number::tf32)).share_of_bound <= 1);
  CHECK(measure_rounding(tensor, schoolbook<float>(tensor, Number::bf16)).share_of_bound > 1);
}

TEST_CASE("Subnormals that are flushed to zero fail") {
  const GemmProblem product{GENERATE(fp64, fp32, tf32, fp16, bf16, fp8), 4, 4, 64, Inputs::subnormal};
  const double least_normal = power_of_two(1 - encoding(product.number(Operand::a)).bias());
  for (std::int64_t l = 0; l < product.k; ++l)
    REQUIRE(std::abs(Source(product, Operand::a)(0, 0, l)) < least_normal);
  auto output = schoolbook(product);
  CHECK(measure_rounding(product, output).share_of_bound <= 1);
  for (std::int64_t e = 0; e < 16; ++e) put(product, output, e % 4, e / 4, 0);
  CHECK(measure_rounding(product, output).share_of_bound > 1);
}

TEST_CASE("Infinities and NaNs must appear exactly where IEEE 754 puts them") {
  const GemmProblem product{GENERATE(fp64, fp32, fp16), 8, 8, 16, Inputs::special};
  auto output = schoolbook(product);
  CHECK(measure_rounding(product, output).share_of_bound <= 1);
  REQUIRE(std::isinf(get(product, output, 1, 0)));
  REQUIRE(std::isnan(get(product, output, 1, 5)));
  SECTION("a lost NaN") { put(product, output, 3, 0, 0); }
  SECTION("a NaN that spreads") { put(product, output, 0, 0, NAN); }
  SECTION("the other infinity") { put(product, output, 1, 0, -get(product, output, 1, 0)); }
  SECTION("a clamped infinity") { put(product, output, 1, 0, 3e38); }
  CHECK(!(measure_rounding(product, output).share_of_bound <= 1));
}

TEST_CASE("A user's product overflows if its sums can, even where its terms cancel") {
  const auto overflow = [](Format format, double size) {
    const auto a = ComplexMatrix::from(1, 2, [&](auto, auto) { return size; });
    const auto b = ComplexMatrix::from(2, 1, [&](auto i, auto) { return i == 0 ? size : -size; });
    return GivenProduct{format, a, b}.overflow().value_or(0);
  };
  CHECK(overflow(fp32, 0x1p70) == 0x1p141);
  CHECK(overflow(bf16, 0x1p70) == 0x1p141);
  CHECK(overflow(fp64, 0x1p70) == 0);
  CHECK(overflow(fp16, 300) == 0);  // its sums are in fp32
}

TEST_CASE("The fused row sums are judged row by row") {
  const FusedProblem problem(33, 2);
  auto sums = problem.row_sums();
  CHECK(problem.share_of_bound(sums) == 0);
  sums.back() += GENERATE(1e-10, std::nan(""));
  CHECK(!(problem.share_of_bound(sums) <= 1));
}

TEST_CASE("Even in a burn's long sums, an element that is lost is beyond the bound") {
  const GemmProblem product{fp16, 1, 1, 65536, Inputs::periodic};
  auto output = schoolbook<float>(product);
  CHECK(measure_rounding(product, output).share_of_bound <= 1);
  put(product, output, 0, 0, get(product, output, 0, 0) + 64);  // a quarter of a typical element
  CHECK(measure_rounding(product, output).share_of_bound > 1);
}

TEST_CASE("The answer to other inputs is not accepted") {
  const GemmProblem product{GENERATE(fp32, fp8), 16, 16, 4096, Inputs::periodic};
  GemmProblem other = product;
  other.seed = 2;
  CHECK(measure_rounding(product, schoolbook(other)).share_of_bound > 1);
}

TEST_CASE("The bound of a sum grows with its length, however long that is") {
  const Format format = GENERATE(fp32, fp16, fp8);
  for (std::int64_t k = 1; k < 1 << 26; k *= 2)
    CHECK(error_bound({format, 1, 1, 2 * k, Inputs::real}) >= error_bound({format, 1, 1, k, Inputs::real}));
}

}  // namespace
}  // namespace gpuconform::reference
