#include "kernels/runtime/status.hpp"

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

}  // namespace

void throw_error(Error::Kind kind, Call call, const std::string& status, int code) {
  throw Error(kind, std::string(call.name) + " failed: " + status + " (" + std::to_string(code) + ") at " +
                        call.file + ':' + std::to_string(call.line));
}

void check(cudaError_t status, Call call) {
  if (status != cudaSuccess) throw_error(kind_of(status), call, cudaGetErrorString(status), status);
}

void check(CUresult status, Call call) { check(static_cast<cudaError_t>(status), call); }

// A library often reports a fault of the GPU as its own internal error. It has a runtime of its own, so ours
// learns of that fault only by waiting for the GPU.
void throw_library_error(Error::Kind kind, Call call, const std::string& status, int code) {
  cudaError_t pending = cudaDeviceSynchronize();
  if (pending == cudaSuccess) pending = cudaPeekAtLastError();
  if (pending == cudaSuccess) throw_error(kind, call, status, code);
  throw_error(kind == library_error ? kind_of(pending) : kind, call,
              status + " after " + cudaGetErrorName(pending), code);
}

}  // namespace gpuconform::kernels
