#include "results/policy/confounding.hpp"

#include <algorithm>

#include "results/compare/work.hpp"

namespace gpuconform::results {

bool ran_on_busy_gpu(const Result& result, const Node& node) {
  if (std::ranges::count(result.confounders, std::string_view(shared_gpu_reason), &Confounder::reason) > 0)
    return true;
  return std::ranges::any_of(result.devices, [&](int index) {
    const Gpu* gpu = find_gpu(node, index);
    return gpu != nullptr && is_busy(*gpu);
  });
}

bool speeds_count(const Result& result, const Node& node) {
  const auto voids = [](const Confounder& confounder) {
    return confounder.effect == Confounder::Effect::not_judged && confounder.reason != no_peak_reason &&
           confounder.reason != no_healthy_rate_reason;
  };
  return std::ranges::none_of(result.confounders, voids) && !ran_on_busy_gpu(result, node);
}

bool has_lowered_clocks(const Gpu& gpu) {
  const bool is_raised = gpu.application_clock_mhz > gpu.default_application_clock_mhz &&
                         gpu.application_clock_mhz >= gpu.max_sm_clock_mhz;
  return gpu.clocks_set.value_or(false) && !is_raised;
}

std::optional<Confounder> holdback_of(const Result& result, const Node& node) {
  for (const int index : result.devices) {
    if (const Gpu* gpu = find_gpu(node, index); gpu != nullptr && has_lowered_clocks(*gpu))
      return Confounder{Confounder::Effect::warn_only, set_clocks_reason, Cause::environment};
  }
  const auto found =
      std::ranges::find_if(result.confounders, [](const Confounder& one) { return !drains(one.cause); });
  return found == result.confounders.end() ? std::nullopt : std::optional(*found);
}

}  // namespace gpuconform::results
