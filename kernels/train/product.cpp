#include "kernels/train/product.hpp"

#include "support/text.hpp"

// cuBLAS stores column by column, so it sees the transposes, and is asked for c' = b' a'.
namespace gpuconform::kernels {

using reference::Number;
using reference::train::Product;
using reference::train::View;

namespace {

LtLayout layout_of(const View& view, Number number) {
  return lt_layout(number, view.transposed ? view.rows : view.columns,
                   view.transposed ? view.columns : view.rows, view.leading, view.batch, view.stride);
}

std::int32_t operation_of(const View& view) { return view.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace

StageProduct::StageProduct(Context& context, const Product& product, const StageArguments& arguments,
                           const Buffer& workspace)
    : context_(context),
      product_(product),
      arguments_(arguments),
      workspace_(workspace),
      description_(lt_description(CUBLAS_COMPUTE_32F, CUDA_R_32F)),
      a_(layout_of(product.a, arguments.numbers[1])),
      b_(layout_of(product.b, arguments.numbers[2])),
      c_(layout_of(product.c, arguments.numbers[0])) {
  set_attribute(description_, CUBLASLT_MATMUL_DESC_TRANSA, operation_of(product.b));
  set_attribute(description_, CUBLASLT_MATMUL_DESC_TRANSB, operation_of(product.a));
  if (product.addend == Product::Addend::bias) {
    set_attribute(description_, CUBLASLT_MATMUL_DESC_EPILOGUE, std::uint32_t{CUBLASLT_EPILOGUE_BIAS});
    set_attribute(description_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, arguments.data[3]);
  }

  const LtPreference preference = lt_preference(workspace.size());
  // Partial sums stay in fp32, as the bounds assume, and are added in a fixed order.
  set_attribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  for (const auto alignment :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
    set_attribute(preference, alignment, std::uint32_t{16});  // of every row
  choice_ = lt_algorithms(context, description_, b_, a_, c_, preference, 1).front();
}

void StageProduct::launch() const {
  const auto& data = arguments_.data;
  const bool adds = product_.addend == Product::Addend::matrix;
  const float beta = adds ? 1 : 0;
  LIBRARY_CALL(cublaslt, cublasLtMatmul, context_.handle<CublasLt>(), description_.get(), &product_.alpha,
               data[2], b_.get(), data[1], a_.get(), &beta, data[adds ? 3 : 0], c_.get(), data[0], c_.get(),
               &choice_.algo, workspace_.as(), workspace_.size(), context_.stream());
}

std::string StageProduct::algorithm() const {
  const auto setting = [&](auto attribute) { return setting_of(choice_.algo, attribute); };
  return format("id {}, tile {}, stages {}, split {}", setting(CUBLASLT_ALGO_CONFIG_ID),
                setting(CUBLASLT_ALGO_CONFIG_TILE_ID), setting(CUBLASLT_ALGO_CONFIG_STAGES_ID),
                setting(CUBLASLT_ALGO_CONFIG_SPLITK_NUM));
}

}  // namespace gpuconform::kernels
