#pragma once

#include <cstdint>
#include <vector>

#include "kernels/blas/cublas.hpp"

// cuBLASLt's descriptors. An attribute's value must have the very type that its documentation gives.
namespace gpuconform::kernels {

using LtLayout = Owned<cublasLtMatrixLayout_t, cublasStatus_t>;
using LtDescription = Owned<cublasLtMatmulDesc_t, cublasStatus_t>;
using LtPreference = Owned<cublasLtMatmulPreference_t, cublasStatus_t>;

cudaDataType data_type(reference::Number number);

// Column by column. `stride` leads from one member of a batch to the next.
LtLayout lt_layout(reference::Number number, std::int64_t rows, std::int64_t columns, std::int64_t leading,
                   std::int64_t batch, std::int64_t stride);
LtDescription lt_description(cublasComputeType_t compute, cudaDataType scale);
LtPreference lt_preference(std::uint64_t workspace_bytes);

void set_attribute(const LtDescription& description, cublasLtMatmulDescAttributes_t attribute, auto value) {
  LIBRARY_CALL(cublaslt, cublasLtMatmulDescSetAttribute, description.get(), attribute,
               static_cast<const void*>(&value), sizeof value);
}

void set_attribute(const LtPreference& preference, cublasLtMatmulPreferenceAttributes_t attribute,
                   auto value) {
  LIBRARY_CALL(cublaslt, cublasLtMatmulPreferenceSetAttribute, preference.get(), attribute, &value,
               sizeof value);
}

// Up to `most`, the library's favourite first. If it has none, this throws Error::Kind::unsupported.
std::vector<cublasLtMatmulHeuristicResult_t> lt_algorithms(Context& context, const LtDescription& description,
                                                           const LtLayout& a, const LtLayout& b,
                                                           const LtLayout& c, const LtPreference& preference,
                                                           int most);

// For the attributes of 32 bits.
std::int32_t setting_of(const cublasLtMatmulAlgo_t& algorithm,
                        cublasLtMatmulAlgoConfigAttributes_t attribute);

}  // namespace gpuconform::kernels
