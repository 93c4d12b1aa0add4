#include "suites/common/speed/confounders.hpp"

#include "results/policy/confounding.hpp"
#include "suites/common/facts/queries.hpp"
#include "suites/common/speed/expectation.hpp"
#include "support/version.hpp"

namespace gpuconform::suites {

std::vector<results::Confounder> confounders(const harness::Case& c, const results::Gpu& gpu,
                                             const Measurement& measurement) {
  using enum results::Confounder::Effect;
  const results::Node& node = c.node;
  std::vector<results::Confounder> found;
  const auto add = [&](bool holds, results::Confounder confounder) {
    if (holds) found.push_back(std::move(confounder));
  };
  add(results::is_busy(gpu), {not_judged, "the GPU is busy"});
  add(measurement.was_shared, {not_judged, results::shared_gpu_reason});
  add(!measurement.fills_gpu, {not_judged, "the work is too small or too short"});
  if (measurement.work.empty()) return found;

  const Expectation expected = expectation(c, gpu, measurement);
  const bool is_solver = !measurement.cusolver.empty();
  add(!expected.reference_rate,
      {not_judged, is_solver ? results::no_healthy_rate_reason : results::no_peak_reason});
  if (!found.empty()) return found;

  const bool launches_block = !variable(node, "CUDA_LAUNCH_BLOCKING").value_or("").empty() &&
                              variable(node, "CUDA_LAUNCH_BLOCKING") != "0";
  add(measurement.work == "tf32" && variable(node, "NVIDIA_TF32_OVERRIDE") == "0",
      {warn_only, "NVIDIA_TF32_OVERRIDE turns tf32 off", results::Cause::environment});
  add(node.environment.contains("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"),
      {warn_only, "MPS limits its SMs", results::Cause::environment});
  add(is_solver && launches_block,
      {warn_only, "CUDA_LAUNCH_BLOCKING makes every launch wait", results::Cause::environment});
  add(has_lowered_power(gpu),
      {warn_only, format("its power limit is lowered to {} W", gpu.power_limit_w.value_or(0)),
       results::Cause::environment});
  if (const auto old = cublas_before(node, expected.peak.value_or(Peak{}).cublas_from)) {
    found.push_back({warn_only,
                     format("cuBLAS {} lacks fast {} kernels for this GPU", old->text(), measurement.work),
                     results::Cause::library});
  }
  add(gpu.mig.value_or(false), {warn_only, "it is a MIG instance"});
  add(expected.fail_below == 0, expected.doubt);
  add(!gpu.power_limit_w, {warn_only, "its power limit is unknown"});
  if (is_solver && expected.cusolver && Version::parse(measurement.cusolver) > expected.cusolver)
    found.push_back(
        {warn_only, format("the healthy rate is that of cuSOLVER {}", expected.cusolver->text())});
  add(measurement.paced_by == results::Bottleneck::host, {warn_only, "the CPU has a part in its pace"});
  return found;
}

}  // namespace gpuconform::suites
