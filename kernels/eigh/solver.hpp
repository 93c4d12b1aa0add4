#pragma once

#include <vector>

#include "kernels/eigh/eigh.hpp"
#include "kernels/eigh/reused_buffer.hpp"
#include "kernels/solver/cusolver.hpp"

namespace gpuconform::kernels {

// cuSOLVER's eigensolvers behind one call, on matrices that are on the GPU already.
class Eigensolver {
 public:
  struct Arrays {
    void* a;       // becomes the eigenvectors
    void* values;  // real
    int* info;     // one for each member
    void* b = nullptr;
  };

  Eigensolver(Context& context, ReusedBuffer& memory, const EighMethod& method, reference::Element element,
              std::int64_t n, std::int64_t batch);

  // Sizes and allocates the workspaces; `solve` does so if need be.
  void prepare(const Arrays& arrays);
  // A solver without batches takes the members one by one.
  void solve(const Arrays& arrays);

 private:
  // Without a workspace yet, these ask for its size instead of solving.
  void call(const Arrays& arrays);
  void call_generic(const Arrays& arrays);
  template <class T, class Real>
  void call_typed(const Arrays& arrays);

  Context* context_;
  ReusedBuffer* memory_;  // for the workspace
  EighMethod method_;
  reference::Element element_;
  std::int64_t n_;
  std::int64_t batch_;
  cusolverEigMode_t job_;
  cublasFillMode_t fill_;
  Owned<cusolverDnParams_t, cusolverStatus_t> parameters_;
  Owned<syevjInfo_t, cusolverStatus_t> jacobi_;
  std::size_t workspace_bytes_ = 0;
  const Buffer* workspace_ = nullptr;
  std::vector<std::uint8_t> host_workspace_;
};

}  // namespace gpuconform::kernels
