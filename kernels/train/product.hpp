#pragma once

#include <string>

#include "kernels/blas/cublaslt.hpp"
#include "kernels/train/operators.hpp"

namespace gpuconform::kernels {

// A product of the training step, prepared for cuBLASLt with the library's favourite algorithm.
class StageProduct {
 public:
  StageProduct(Context& context, const reference::train::Product& product, const StageArguments& arguments,
               const Buffer& workspace);

  void launch() const;
  [[nodiscard]] std::string algorithm() const;

 private:
  Context& context_;
  reference::train::Product product_;
  StageArguments arguments_;
  const Buffer& workspace_;
  LtDescription description_;
  LtLayout a_;
  LtLayout b_;
  LtLayout c_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

}  // namespace gpuconform::kernels
