#pragma once

#include "kernels/blas/cublas.hpp"
#include "kernels/blas/script.hpp"

// What the builders of scripts share.
namespace gpuconform::kernels {

// CUDA 12's headers lack this.
inline const Argument eager_emulation("CUBLAS_EMULATION_STRATEGY_EAGER", 2);

Argument operation_argument(reference::Op op);

// The handle serves every case, so each sets all of its state.
struct HandleState {
  Argument math = NAMED(CUBLAS_DEFAULT_MATH);
  reference::BlasOperand::Home scalars = reference::BlasOperand::Home::host;
  Argument atomics = NAMED(CUBLAS_ATOMICS_NOT_ALLOWED);
  bool emulates = false;
  std::int64_t workspace_bytes = Script::workspace_bytes;

  [[nodiscard]] std::vector<Step> steps() const;
};

}  // namespace gpuconform::kernels
