#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/matmul/dot_products.hpp"
#include "reference/matmul/judge.hpp"
#include "reference/matmul/source.hpp"
#include "reference/matrix.hpp"
#include "reference/parallel.hpp"
#include "reference/simd.hpp"

namespace gpuconform::reference {
namespace {

// Of each distinct element.
struct Expectations {
  Matrix values;
  Matrix bounds;
};

// The error of `steps` operations that each keep `bits` bits, as a share of the largest value that they see.
// Both forms exceed (1 + u)^steps - 1, but the usual one has a pole.
double growth(double steps, int bits) {
  const double most = power_of_two(bits);
  return 2 * steps <= most ? steps / (most - steps) : std::max(1.0, std::expm1(steps / most));
}

// A sum of k rounded steps errs by at most k u / (1 - k u) of its largest partial sum, in any order (Higham,
// Accuracy and Stability of Numerical Algorithms, chapters 3 and 4). Tensor cores truncate, which doubles u,
// and they do so for each term and twice more for each block of at least four, which makes at most 1.5 k
// steps.
double summing_error(const GemmProblem& product) {
  const auto k = static_cast<double>(product.k);
  switch (product.format) {
    case Format::fp64: return growth(k, 53);
    case Format::fp32: return growth(k, 24);
    case Format::int8: return 0;
    default: return growth(1.5 * k, 23);
  }
}

// What is lost of the terms before they reach that sum, as a share of their sizes.
double term_error(const GemmProblem& product) {
  if (product.drops_input_bits()) return growth(2, encoding(Number::tf32).fraction_bits);  // of a and of b
  return product.format == Format::fp8
             ? growth(1.5 * static_cast<double>(std::min(product.k, fp8_run)), fp8_fraction_bits)
             : 0;
}

Expectations expectations(const GemmProblem& product) {
  const double of_sum = summing_error(product);
  const double of_terms = term_error(product);
  // One rounding to the output's format (for fp64 it is ours), and one underflow for each term.
  const Encoding output = encoding(product.number(Operand::c));
  const bool is_rounded = output.exponent_bits > 0;
  const double unit = power_of_two(-output.fraction_bits - 1);
  const double underflows = static_cast<double>(product.output == Output::wide ? product.k + 1 : 1);
  const double underflow = is_rounded ? unit * underflows * power_of_two(1 - output.bias()) : 0;

  const bool has_random_signs = product.inputs == Inputs::periodic &&
                                product.distribution != Distribution::positive &&
                                product.distribution != Distribution::cancelling;
  const auto dots = dot_products(product);
  const auto bound = [&](std::int64_t i, std::int64_t j) {
    const auto [sum, sizes, norm] = dots(i, j);
    // No partial sum exceeds the sizes. With random signs, Hoeffding's inequality leaves one a chance of
    // 4e-22 to exceed ten times the norm, which keeps the bound useful for long sums.
    const double largest_sum = has_random_signs ? std::min(sizes, 10 * norm) : sizes;
    const double error = of_sum * largest_sum + of_terms * sizes;
    return is_rounded ? error + (unit * (std::abs(sum) + error) + underflow) : error;
  };
  return {Matrix::from(dots.rows, dots.columns, [&](auto i, auto j) { return dots(i, j).sum; }),
          Matrix::from(dots.rows, dots.columns, bound)};
}

double share_of_bound(double actual, double expected, double bound) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return 0;
  return std::abs(actual - expected) / bound;
}

// NaN is the worst.
bool is_worse(double share, double than) { return !std::isnan(than) && !(share <= than); }

// A run of a column, beside the distinct elements that it repeats up to their signs.
struct Run {
  std::int64_t size;
  const double* actual;
  const double* row_signs;
  double column_sign;
  const double* expected;
  const double* bounds;

  [[nodiscard]] double sign(std::int64_t i) const { return row_signs[i] * column_sign; }

  // Without a branch, to pass quickly over the many runs that set no record. Any NaN counts.
  [[nodiscard]] bool may_exceed(double share) const {
    std::int64_t count = 0;
    for (std::int64_t i = 0; i < size; ++i) {
      const double error = std::abs(sign(i) * actual[i] - expected[i]);
      count +=
          static_cast<std::int64_t>(error != 0) & static_cast<std::int64_t>(!(error / bounds[i] <= share));
    }
    return count > 0;
  }
};

}  // namespace

double error_bound(const GemmProblem& product) { return summing_error(product) + term_error(product); }

Rounding measure_rounding(const GemmProblem& product, Bytes output) {
  const Layout layout = product.layout(Operand::c);
  const Expectations expected = expectations(product);
  const Matrix& values = expected.values;
  const Source a(product, Operand::a);
  const Source b(product, Operand::b);
  std::vector<double> row_signs(static_cast<std::size_t>(product.m));
  for (std::int64_t i = 0; i < product.m; ++i) row_signs[i] = a.sign(i);

  constexpr std::int64_t chunk = 64;
  std::vector<Rounding> chunks(static_cast<std::size_t>((product.n + chunk - 1) / chunk));
  parallel_chunks(product.n, chunk, [&](std::int64_t first, std::int64_t last) {
    Rounding worst;
    std::vector<double> column(static_cast<std::size_t>(product.m));
    for (std::int64_t j = first; j < last; ++j) {
      read_values(layout.number, output, layout.index(0, 0, j), column);
      const std::int64_t twin = j % values.columns;
      const double column_sign = b.sign(j);
      for (std::int64_t top = 0; top < product.m; top += values.rows) {
        const Run run{std::min(values.rows, product.m - top),
                      &column[top],
                      &row_signs[top],
                      column_sign,
                      &values(0, twin),
                      &expected.bounds(0, twin)};
        if (!vectorised([&](auto) { return run.may_exceed(worst.share_of_bound); })) continue;
        for (std::int64_t i = 0; i < run.size; ++i) {
          const double share = share_of_bound(run.sign(i) * run.actual[i], run.expected[i], run.bounds[i]);
          if (is_worse(share, worst.share_of_bound))
            worst = {share, {0, top + i, j, run.sign(i) * run.expected[i], run.actual[i]}};
        }
      }
    }
    chunks[first / chunk] = worst;
  });
  Rounding worst;
  for (const Rounding& found : chunks) {
    if (is_worse(found.share_of_bound, worst.share_of_bound)) worst = found;
  }
  worst.stray_bytes = count_stray_bytes(layout, output);
  return worst;
}

}  // namespace gpuconform::reference
