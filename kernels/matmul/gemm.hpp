#pragma once

#include <vector>

#include "kernels/blas/cublaslt.hpp"
#include "kernels/matmul/matmul.hpp"

namespace gpuconform::kernels {

// Writes an operand's values into its buffer, and leaves the guards and the padding as they are.
void fill_operand(const Context& context, const reference::GemmProblem& product, reference::Operand operand,
                  const Buffer& buffer);

// Buffers laid out as the product says.
struct GemmBuffers {
  const Buffer& a;
  const Buffer& b;
  const Buffer& c;
};

// A product's shape, prepared for cuBLASLt.
class LtGemm {
 public:
  // Asks for up to `most_algorithms`, the library's favourite first.
  LtGemm(Context& context, const reference::GemmProblem& product, int most_algorithms);

  [[nodiscard]] int algorithms() const { return static_cast<int>(algorithms_.size()); }
  void launch(const GemmBuffers& buffers, const Buffer& workspace, int algorithm) const;

  // What NVIDIA recommends from Hopper on.
  static constexpr std::size_t workspace_bytes = 32 << 20;

 private:
  Context* context_;
  reference::GemmProblem product_;
  LtDescription description_;
  LtLayout a_;
  LtLayout b_;
  LtLayout c_;
  std::vector<cublasLtMatmulHeuristicResult_t> algorithms_;
};

// Our own, for `on_cuda_cores`. Only the sizes may differ from the usual, and m and n are multiples of 128.
void launch_core_gemm(const Context& context, const reference::GemmProblem& product,
                      const GemmBuffers& buffers);

void launch_classic_gemm(Context& context, const reference::GemmProblem& product, const GemmBuffers& buffers);

}  // namespace gpuconform::kernels
