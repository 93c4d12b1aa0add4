#include "kernels/runtime/status.hpp"

#include <cublasLt.h>

namespace gpuconform::kernels {
namespace {

using enum Error::Kind;

// The driver and the runtime number these alike.
Error::Kind kind_of(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation: return out_of_memory;
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorDevicesUnavailable:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
    case cudaErrorMpsMaxClientsReached:
    case cudaErrorMpsMaxConnectionsReached: return unavailable;
    default: return fault;
  }
}

// A library often reports a fault of the GPU as its own internal error. It has a runtime of its own, so ours
// learns of that fault only by waiting for the GPU.
cudaError_t pending_error() {
  const cudaError_t status = cudaDeviceSynchronize();
  return status == cudaSuccess ? cudaPeekAtLastError() : status;
}

std::string with_cause(std::string status, cudaError_t pending) {
  return pending == cudaSuccess ? std::move(status) : status + " after " + cudaGetErrorName(pending);
}

}  // namespace

void throw_error(Error::Kind kind, const char* call, const std::string& status, int code, Place place) {
  throw Error(kind, std::string(call) + " failed: " + status + " (" + std::to_string(code) + ") at " +
                        place.file_name() + ':' + std::to_string(place.line()));
}

void check(cudaError_t status, const char* call, Place place) {
  if (status != cudaSuccess) throw_error(kind_of(status), call, cudaGetErrorString(status), status, place);
}

void check(CUresult status, const char* call, Place place) {
  check(static_cast<cudaError_t>(status), call, place);
}

void check(cublasStatus_t status, const char* call, Place place) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const cudaError_t pending = pending_error();
  Error::Kind kind = kind_of(pending);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) kind = out_of_memory;
  if (status == CUBLAS_STATUS_ARCH_MISMATCH) kind = unavailable;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) kind = unsupported;
  throw_error(kind, call, with_cause(LIBRARY_FUNCTION(cublaslt, cublasLtGetStatusName)(status), pending),
              status, place);
}

void check(cusolverStatus_t status, const char* call, Place place) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  const cudaError_t pending = pending_error();
  const auto refuse = [&](Error::Kind kind, const char* name) {
    throw_error(kind, call, with_cause(name, pending), status, place);
  };
  const Error::Kind breakdown = pending == cudaSuccess ? gave_up : kind_of(pending);
  switch (status) {
    case CUSOLVER_STATUS_ALLOC_FAILED: refuse(out_of_memory, "CUSOLVER_STATUS_ALLOC_FAILED"); break;
    case CUSOLVER_STATUS_ARCH_MISMATCH: refuse(unavailable, "CUSOLVER_STATUS_ARCH_MISMATCH"); break;
    case CUSOLVER_STATUS_NOT_SUPPORTED: refuse(unsupported, "CUSOLVER_STATUS_NOT_SUPPORTED"); break;
    case CUSOLVER_STATUS_INVALID_VALUE: refuse(breakdown, "CUSOLVER_STATUS_INVALID_VALUE"); break;
    case CUSOLVER_STATUS_EXECUTION_FAILED: refuse(breakdown, "CUSOLVER_STATUS_EXECUTION_FAILED"); break;
    case CUSOLVER_STATUS_INTERNAL_ERROR: refuse(breakdown, "CUSOLVER_STATUS_INTERNAL_ERROR"); break;
    default: refuse(breakdown, "cuSOLVER status");
  }
}

}  // namespace gpuconform::kernels
