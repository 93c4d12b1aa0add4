#include "kernels/matmul/gemm.hpp"

#include <variant>

namespace gpuconform::kernels {

using reference::Format;
using reference::GemmProblem;
using reference::Operand;

namespace {

cublasComputeType_t compute_type(Format format) {
  switch (format) {
    case Format::fp64: return CUBLAS_COMPUTE_64F;
    case Format::tf32: return CUBLAS_COMPUTE_32F_FAST_TF32;
    case Format::int8: return CUBLAS_COMPUTE_32I;
    default: return CUBLAS_COMPUTE_32F;
  }
}

cudaDataType scale_type(Format format) { return data_type(GemmProblem{format}.number(Operand::c)); }

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

// Alpha or beta, in the accumulator's type.
class Scale {
 public:
  Scale(Format format, int value) : value_(static_cast<float>(value)) {
    if (format == Format::fp64) value_ = static_cast<double>(value);
    if (format == Format::int8) value_ = value;
  }
  [[nodiscard]] const void* address() const {
    return std::visit([](const auto& held) -> const void* { return &held; }, value_);
  }

 private:
  std::variant<float, double, int> value_;
};

std::byte* first_element(const Buffer& buffer) { return buffer.as() + reference::Layout::guard_bytes; }

LtLayout matrix_layout(const reference::Layout& layout) {
  return lt_layout(layout.number, layout.rows, layout.columns, layout.leading, layout.batch, layout.stride());
}

}  // namespace

LtGemm::LtGemm(Context& context, const GemmProblem& product, int most_algorithms)
    : context_(&context),
      product_(product),
      description_(lt_description(compute_type(product.format), scale_type(product.format))),
      a_(matrix_layout(product.layout(Operand::a))),
      b_(matrix_layout(product.layout(Operand::b))),
      c_(matrix_layout(product.layout(Operand::c))) {
  set_attribute(description_, CUBLASLT_MATMUL_DESC_TRANSA,
                static_cast<std::int32_t>(operation(product.transpose_a)));
  set_attribute(description_, CUBLASLT_MATMUL_DESC_TRANSB,
                static_cast<std::int32_t>(operation(product.transpose_b)));

  const LtPreference preference = lt_preference(workspace_bytes);
  // The error bounds assume that partial sums are kept at the accumulator's precision.
  if (product.output == reference::Output::narrow) {
    set_attribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                  std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  }
  algorithms_ = lt_algorithms(context, description_, a_, b_, c_, preference, most_algorithms);
}

void LtGemm::launch(const GemmBuffers& buffers, const Buffer& workspace, int algorithm) const {
  std::byte* c = first_element(buffers.c);
  LIBRARY_CALL(cublaslt, cublasLtMatmul, context_->handle<CublasLt>(), description_.get(),
               Scale(product_.format, product_.alpha).address(), first_element(buffers.a), a_.get(),
               first_element(buffers.b), b_.get(), Scale(product_.format, product_.beta).address(), c,
               c_.get(), c, c_.get(), &algorithms_.at(static_cast<std::size_t>(algorithm)).algo,
               workspace.as(), workspace.size(), context_->stream());
}

void launch_classic_gemm(Context& context, const GemmProblem& product, const GemmBuffers& buffers) {
  using Single =
      cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                         const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                         cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  using Batched = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                     const void*, const void*, cudaDataType, int, long long, const void*,
                                     cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                     long long, int, cublasComputeType_t, cublasGemmAlgo_t);
  static_assert(
      requires { Single{cublasGemmEx}, Batched{cublasGemmStridedBatchedEx}; },
      "the header has these overloads");

  const auto narrow = [](std::int64_t size) { return static_cast<int>(size); };
  const reference::Layout a = product.layout(Operand::a);
  const reference::Layout b = product.layout(Operand::b);
  const reference::Layout c = product.layout(Operand::c);
  const Scale alpha(product.format, product.alpha);
  const Scale beta(product.format, product.beta);
  const auto call = [&](auto gemm, auto... rest) {
    return gemm(context.handle<Cublas>(), operation(product.transpose_a), operation(product.transpose_b),
                narrow(product.m), narrow(product.n), narrow(product.k), alpha.address(),
                first_element(buffers.a), data_type(a.number), narrow(a.leading), rest...,
                compute_type(product.format), CUBLAS_GEMM_DEFAULT);
  };
  if (product.batch == 1) {
    check(call(LIBRARY_FUNCTION_AS(Single, cublas, cublasGemmEx), first_element(buffers.b),
               data_type(b.number), narrow(b.leading), beta.address(), first_element(buffers.c),
               data_type(c.number), narrow(c.leading)),
          "cublasGemmEx");
  } else {
    check(call(LIBRARY_FUNCTION_AS(Batched, cublas, cublasGemmStridedBatchedEx), a.stride(),
               first_element(buffers.b), data_type(b.number), narrow(b.leading), b.stride(), beta.address(),
               first_element(buffers.c), data_type(c.number), narrow(c.leading), c.stride(),
               narrow(product.batch)),
          "cublasGemmStridedBatchedEx");
  }
}

}  // namespace gpuconform::kernels
