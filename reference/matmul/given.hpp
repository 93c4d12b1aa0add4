#pragma once

#include "reference/calls/problem.hpp"
#include "reference/matmul/problem.hpp"

namespace gpuconform::reference {

// The product of two matrices that the user gave, in one format from fp64 to bf16, with an output of that
// format.
struct GivenProduct {
  Format format = Format::fp32;
  const ComplexMatrix& a;
  const ComplexMatrix& b;

  [[nodiscard]] DataType type() const;
  // The largest magnitude that the format or its sums would have to hold, if they cannot.
  [[nodiscard]] std::optional<double> overflow() const;
};

// It is judged against the product of the inputs as the format holds them.
CallProblem problem_of(const GivenProduct& product);

}  // namespace gpuconform::reference
