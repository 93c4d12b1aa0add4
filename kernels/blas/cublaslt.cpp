#include "kernels/blas/cublaslt.hpp"

namespace gpuconform::kernels {

using reference::Number;

cudaDataType data_type(Number number) {
  switch (number) {
    case Number::f64: return CUDA_R_64F;
    case Number::f32:
    case Number::tf32: return CUDA_R_32F;
    case Number::f16: return CUDA_R_16F;
    case Number::bf16: return CUDA_R_16BF;
    case Number::e4m3: return CUDA_R_8F_E4M3;
    case Number::e5m2: return CUDA_R_8F_E5M2;
    case Number::i8: return CUDA_R_8I;
    case Number::i32: return CUDA_R_32I;
    case Number::i64: return CUDA_R_64I;
  }
  return {};
}

LtLayout lt_layout(Number number, std::int64_t rows, std::int64_t columns, std::int64_t leading,
                   std::int64_t batch, std::int64_t stride) {
  auto layout =
      LIBRARY_HANDLE(cublaslt, cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, data_type(number),
                     static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(columns), leading);
  const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
    LIBRARY_CALL(cublaslt, cublasLtMatrixLayoutSetAttribute, layout.get(), attribute, &value, sizeof value);
  };
  if (batch > 1) {
    set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<std::int32_t>(batch));
    set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
  }
  return layout;
}

LtDescription lt_description(cublasComputeType_t compute, cudaDataType scale) {
  return LIBRARY_HANDLE(cublaslt, cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, compute, scale);
}

LtPreference lt_preference(std::uint64_t workspace_bytes) {
  auto preference = LIBRARY_HANDLE(cublaslt, cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
  set_attribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
  return preference;
}

std::vector<cublasLtMatmulHeuristicResult_t> lt_algorithms(Context& context, const LtDescription& description,
                                                           const LtLayout& a, const LtLayout& b,
                                                           const LtLayout& c, const LtPreference& preference,
                                                           int most) {
  std::vector<cublasLtMatmulHeuristicResult_t> algorithms(static_cast<std::size_t>(most));
  int found = 0;
  LIBRARY_CALL(cublaslt, cublasLtMatmulAlgoGetHeuristic, context.handle<CublasLt>(), description.get(),
               a.get(), b.get(), c.get(), c.get(), preference.get(), most, algorithms.data(), &found);
  if (found == 0) check(CUBLAS_STATUS_NOT_SUPPORTED, "cublasLtMatmulAlgoGetHeuristic");
  algorithms.resize(static_cast<std::size_t>(found));
  return algorithms;
}

std::int32_t setting_of(const cublasLtMatmulAlgo_t& algorithm,
                        cublasLtMatmulAlgoConfigAttributes_t attribute) {
  std::int32_t value = 0;
  std::size_t written = 0;
  LIBRARY_CALL(cublaslt, cublasLtMatmulAlgoConfigGetAttribute, &algorithm, attribute, &value, sizeof value,
               &written);
  return value;
}

}  // namespace gpuconform::kernels
