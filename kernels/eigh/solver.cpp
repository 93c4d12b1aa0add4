#include "kernels/eigh/solver.hpp"

#include <tuple>

#include "kernels/runtime/element.hpp"

namespace gpuconform::kernels {

using reference::Element;

namespace {

// Declared here, since the build's toolkit may predate it while the library found at run time does not.
using BatchedQuery = cusolverStatus_t (*)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                          cublasFillMode_t, std::int64_t, cudaDataType, const void*,
                                          std::int64_t, cudaDataType, const void*, cudaDataType, std::size_t*,
                                          std::size_t*, std::int64_t);
using BatchedSolve = cusolverStatus_t (*)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                          cublasFillMode_t, std::int64_t, cudaDataType, void*, std::int64_t,
                                          cudaDataType, void*, cudaDataType, void*, std::size_t, void*,
                                          std::size_t, int*, std::int64_t);
#if CUSOLVER_VERSION >= 11701
static_assert(std::is_same_v<BatchedQuery, decltype(&cusolverDnXsyevBatched_bufferSize)> &&
              std::is_same_v<BatchedSolve, decltype(&cusolverDnXsyevBatched)>);
#endif

#define HERMITIAN_FUNCTION(name)                                                             \
  TYPED_FUNCTION(T, cusolver, cusolverDnSsy##name, cusolverDnDsy##name, cusolverDnChe##name, \
                 cusolverDnZhe##name)

}  // namespace

bool library_has(Solver solver) {
  return solver != Solver::xsyev_batched || library::cusolver.has("cusolverDnXsyevBatched");
}

Eigensolver::Eigensolver(Context& context, ReusedBuffer& memory, const EighMethod& method, Element element,
                         std::int64_t n, std::int64_t batch)
    : context_(&context),
      memory_(&memory),
      method_(method),
      element_(element),
      n_(n),
      batch_(batch),
      job_(method.jobz == reference::Jobz::vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
      fill_(method.triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER),
      parameters_(LIBRARY_HANDLE(cusolver, cusolverDnCreateParams, cusolverDnDestroyParams)),
      jacobi_(LIBRARY_HANDLE(cusolver, cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo)) {}

void Eigensolver::prepare(const Arrays& arrays) {
  if (workspace_ != nullptr) return;
  call(arrays);
  workspace_ = &memory_->poisoned(workspace_bytes_);
}

void Eigensolver::solve(const Arrays& arrays) {
  prepare(arrays);
  for (std::int64_t member = 0; member < (is_batched(method_.solver) ? 1 : batch_); ++member) {
    const auto of_member = [&](void* first, std::int64_t bytes) {
      return first == nullptr ? nullptr : static_cast<std::byte*>(first) + member * bytes;
    };
    call({of_member(arrays.a, n_ * n_ * element_bytes(element_)),
          of_member(arrays.values, n_ * real_bytes(element_)), arrays.info + member,
          of_member(arrays.b, n_ * n_ * element_bytes(element_))});
  }
}

void Eigensolver::call(const Arrays& arrays) {
  if (method_.solver == Solver::xsyevd || method_.solver == Solver::xsyev_batched) {
    call_generic(arrays);
    return;
  }
  with_type(element_, [&]<class T>(T /*tag*/) { call_typed<T, RealOf<T>>(arrays); });
}

void Eigensolver::call_generic(const Arrays& arrays) {
  const bool batched = is_batched(method_.solver);
  const auto with = [&](auto function, auto... rest) {
    check(function(context_->handle<Cusolver>(), parameters_.get(), job_, fill_, n_, matrix_type(element_),
                   arrays.a, n_, real_type(element_), arrays.values, matrix_type(element_), rest...),
          batched ? "cusolverDnXsyevBatched" : "cusolverDnXsyevd");
  };
  if (workspace_ == nullptr) {
    std::size_t host_bytes = 0;
    if (batched) {
      with(LIBRARY_FUNCTION_AS(BatchedQuery, cusolver, cusolverDnXsyevBatched_bufferSize), &workspace_bytes_,
           &host_bytes, batch_);
    } else {
      with(LIBRARY_FUNCTION(cusolver, cusolverDnXsyevd_bufferSize), &workspace_bytes_, &host_bytes);
    }
    host_workspace_.assign(host_bytes, reference::poison);
  } else if (batched) {
    with(LIBRARY_FUNCTION_AS(BatchedSolve, cusolver, cusolverDnXsyevBatched), workspace_->as(),
         workspace_bytes_, host_workspace_.data(), host_workspace_.size(), arrays.info, batch_);
  } else {
    with(LIBRARY_FUNCTION(cusolver, cusolverDnXsyevd), workspace_->as(), workspace_bytes_,
         host_workspace_.data(), host_workspace_.size(), arrays.info);
  }
}

template <class T, class Real>
void Eigensolver::call_typed(const Arrays& arrays) {
  auto* const a = static_cast<T*>(arrays.a);
  auto* const b = static_cast<T*>(arrays.b);
  auto* const values = static_cast<Real*>(arrays.values);
  const auto n = static_cast<int>(n_);
  const auto batch = static_cast<int>(batch_);
  auto length = static_cast<int>(workspace_bytes_ / sizeof(T));
  const auto run = [&](auto query, auto compute, auto problem, auto options) {
    const auto with = [&](auto function, auto... workspace) {
      check(std::apply(function, std::tuple_cat(std::tuple(context_->handle<Cusolver>()), problem,
                                                std::tuple(workspace...), options)),
            std::string(solver_names.at(static_cast<std::size_t>(method_.solver))).c_str());
    };
    if (workspace_ != nullptr) {
      with(compute, workspace_->as<T>(), length, arrays.info);
    } else {
      with(query, &length);
      workspace_bytes_ = static_cast<std::size_t>(length) * sizeof(T);
    }
  };
  const std::tuple standard(job_, fill_, n, a, n, values);
  if (method_.solver == Solver::syevj) {
    run(HERMITIAN_FUNCTION(evj_bufferSize), HERMITIAN_FUNCTION(evj), standard, std::tuple(jacobi_.get()));
  } else if (method_.solver == Solver::syevj_batched) {
    run(HERMITIAN_FUNCTION(evjBatched_bufferSize), HERMITIAN_FUNCTION(evjBatched), standard,
        std::tuple(jacobi_.get(), batch));
  } else {
    run(HERMITIAN_FUNCTION(gvd_bufferSize), HERMITIAN_FUNCTION(gvd),
        std::tuple(CUSOLVER_EIG_TYPE_1, job_, fill_, n, a, n, b, n, values), std::tuple());
  }
}

}  // namespace gpuconform::kernels
