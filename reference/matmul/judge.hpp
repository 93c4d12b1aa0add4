#pragma once

#include <optional>

#include "reference/matmul/problem.hpp"

// Each of these judges every element of `output`, the whole buffer of C.
namespace gpuconform::reference {

struct WrongElement {
  std::int64_t member = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  double expected = 0;
  double actual = 0;
};

struct Exactness {
  std::int64_t wrong_columns = 0;
  std::optional<WrongElement> first;
  std::int64_t stray_bytes = 0;  // written outside the matrix
};

// For Inputs::integers, in O(n^2): Freivalds' test r^T C = (r^T A) B modulo 2^64, with a random odd r.
// One wrong element in a column is always found, and several cancel with a chance of about 2^-63 times
// the largest power of two that divides their errors.
Exactness prove_exact(const GemmProblem& product, Bytes output);

// For one product with a scaling, against the same GPU's output without it, which must have been judged.
Exactness compare_with_unscaled(const GemmProblem& product, Bytes output, Bytes unscaled);

struct Rounding {
  // The largest |error| / bound; infinite or NaN if an infinity or a NaN is wrong or missing.
  double share_of_bound = 0;
  WrongElement worst;
  std::int64_t stray_bytes = 0;
};

// For real inputs, against a more precise product. The batch must be 1, alpha 1 and beta 0.
Rounding measure_rounding(const GemmProblem& product, Bytes output);

// The most that rounding can move an element, as a share of sum |a| |b|.
double error_bound(const GemmProblem& product);

std::int64_t count_stray_bytes(const Layout& layout, Bytes output);

}  // namespace gpuconform::reference
