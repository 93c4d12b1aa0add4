#pragma once

#include <functional>
#include <future>

#include "suites/eigh/judgement.hpp"

namespace gpuconform::suites {

using Solve = std::function<kernels::EighRun(const kernels::EighMethod&, const Batch&)>;

// On this case's GPU.
Solve on_gpu(const Case& c);

std::string method_text(const kernels::EighMethod& method);

// One call of the solver. It leaves answers, or the error with which the solver gave up.
class Attempt {
 public:
  Attempt(const Solve& solve, const kernels::EighMethod& method, const Batch& batch);

  [[nodiscard]] const kernels::EighMethod& method() const { return method_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }

  // Has another thread measure the answers, while the GPU goes on.
  void measure_meanwhile();
  bool is_right(Outcome& outcome);
  [[nodiscard]] bool ended_like(const Attempt& other) const;

 private:
  kernels::EighMethod method_;
  const Batch& batch_;
  kernels::EighRun run_;
  std::string error_;
  std::future<std::vector<reference::EigenRatios>> ratios_;
};

}  // namespace gpuconform::suites
