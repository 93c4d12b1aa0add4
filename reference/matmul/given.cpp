#include "reference/matmul/given.hpp"

#include "reference/gemm.hpp"
#include "reference/matmul/judge.hpp"
#include "support/text.hpp"

namespace gpuconform::reference {
namespace {

// To the nearest, as a framework converts.
ComplexMatrix rounded_to(Number number, const ComplexMatrix& a) {
  const Encoding e = encoding(number);
  const auto nearest = [&](double x) {
    const int last_bit = std::max(std::ilogb(x), 1 - e.bias()) - e.fraction_bits;
    return x == 0 ? x : std::ldexp(std::nearbyint(std::ldexp(x, -last_bit)), last_bit);
  };
  return ComplexMatrix::from(a.rows, a.columns, [&](auto i, auto j) {
    return Complex(nearest(a(i, j).real()), nearest(a(i, j).imag()));
  });
}

Matrix magnitudes(const ComplexMatrix& a) {
  return Matrix::from(a.rows, a.columns, [&](auto i, auto j) { return std::abs(a(i, j)); });
}

double largest(const Matrix& a) { return std::accumulate(a.elements.begin(), a.elements.end(), 0.0, worse); }

}  // namespace

DataType GivenProduct::type() const {
  return {format == Format::tf32 ? Number::f32 : input_number(format), !is_real(a) || !is_real(b)};
}

// Half of the range is left to rounding and to the parts of a split sum. Terms that cancel can overflow the
// type of the sums, however small the answer is.
std::optional<double> GivenProduct::overflow() const {
  const auto fits = [](double size, Number number) { return size <= power_of_two(encoding(number).bias()); };
  const Matrix sizes_a = magnitudes(a);
  const Matrix sizes_b = magnitudes(b);
  const double needed = worse(worse(largest(sizes_a), largest(sizes_b)), largest(magnitudes(multiply(a, b))));
  if (!fits(needed, type().number)) return needed;
  const Number of_sums = format == Format::fp64 ? Number::f64 : Number::f32;
  // Most inputs are so far from it that no second product is needed.
  if (fits(2 * largest(sizes_a) * largest(sizes_b) * static_cast<double>(a.columns), of_sums))
    return std::nullopt;
  const double partial_sum = largest(multiply(sizes_a, sizes_b));
  return fits(partial_sum, of_sums) ? std::nullopt : std::optional(partial_sum);
}

CallProblem problem_of(const GivenProduct& product) {
  const DataType type = product.type();
  const Encoding e = encoding(type.number);
  const ComplexMatrix a = rounded_to(type.number, product.a);
  const ComplexMatrix b = rounded_to(type.number, product.b);
  CallProblem problem;
  problem.sizes = {{"m", a.rows}, {"n", b.columns}, {"k", a.columns}};
  const DataType scalar{type.number == Number::f64 ? Number::f64 : Number::f32, type.is_complex};
  problem.add_input({"alpha", scalar, 1, Home::host}, {1});
  problem.add_input({"beta", scalar, 1, Home::host}, {0});
  problem.add_input({"A", type}, a.elements);
  problem.add_input({"B", type}, b.elements);
  const CallOperand c = problem.add({"C", type, a.rows * b.columns});
  problem.let_write(c, 0, c.count);

  // A complex sum has twice the terms in each of two parts, and the CPU's own product errs as one in fp64
  // does.
  const std::int64_t terms = type.parts() * a.columns;
  const double share = type.parts() * (error_bound({product.format, 1, 1, terms, Inputs::real}) +
                                       error_bound({Format::fp64, 1, 1, terms}));
  const double least = std::ldexp(1, 1 - e.bias());
  // Where the exponents end with those of the sums, an input or a term below them may be taken for 0.
  const Matrix sizes_a = magnitudes(a);
  const Matrix sizes_b = magnitudes(b);
  const double underflow = type.number == Number::f16 ? 0x1p-24
                                                      : least * static_cast<double>(terms) *
                                                            (1 + largest(sizes_a) + largest(sizes_b));
  problem.add_test([=, exact = multiply(a, b), sizes = multiply(sizes_a, sizes_b)](const Image&,
                                                                                   const Image& after) {
    for (std::int64_t i = 0; i < c.count; ++i) {
      const double bound =
          share * sizes.elements[i] + std::ldexp(std::abs(exact.elements[i]), -e.fraction_bits) + underflow;
      if (std::abs(c.get(after, i) - exact.elements[i]) <= bound) continue;
      Measure miss = measure_element(c, i, after, exact.elements[i], bound);
      miss.message += format(" (row {}, column {}), where rounding explains {} at most", i % exact.rows,
                             i / exact.rows, rounded(bound));
      return miss;
    }
    return Measure();
  });
  problem.add_test([c, exact = multiply(product.a, product.b)](const Image&, const Image& after) {
    double error = 0;
    for (std::int64_t i = 0; i < c.count; ++i)
      error = std::max(error, std::abs(c.get(after, i) - exact.elements[i]));
    return Measure{
        .message = format("the relative error is {}, with the rounding of your arrays to this format",
                          rounded(error == 0 ? 0 : error / largest(magnitudes(exact)))),
        .is_relative = true};
  });
  return problem;
}

}  // namespace gpuconform::reference
