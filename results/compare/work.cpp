#include "results/compare/work.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <unordered_map>

#include "support/text.hpp"

namespace gpuconform::results {
namespace {

std::map<std::string, std::string> settings_of(const WorkKey& work) {
  std::map<std::string, std::string> settings;
  for (const std::string& setting : split(work.parameters, ' ')) {
    const std::size_t equals = setting.find('=');
    settings[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return settings;
}

// NaN if it is no number.
double number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? number : NAN;
}

}  // namespace

WorkKey work_of(const Result& result, const Node& node) {
  WorkKey work{result.check, parameters_text(result.parameters)};
  // These judge the node's facts, and name GPUs only when they have a complaint about them.
  if (is_rule(result.check)) return work;
  std::set<std::string> models;
  for (const int index : std::set(result.devices.begin(), result.devices.end())) {
    const Gpu* gpu = find_gpu(node, index);
    models.insert(model_of(gpu != nullptr ? *gpu : Gpu{}));
    ++work.gpus;
  }
  work.model = join(models, " + ");
  return work;
}

std::map<WorkKey, std::vector<const Result*>> results_by_work(const Report& report) {
  std::vector<std::string> models;
  for (const Gpu& gpu : report.node.gpus) models.push_back(model_of(gpu));
  const auto model_for = [&](const Result& result) {
    const bool on_one =
        result.devices.size() == 1 && find_gpu(report.node, result.devices.front()) != nullptr;
    return on_one ? &models[result.devices.front()] : nullptr;
  };
  const auto is_alike = [&](const Result& a, const Result& b) {
    return model_for(a) != nullptr && model_for(b) != nullptr && *model_for(a) == *model_for(b) &&
           a.parameters == b.parameters;
  };
  std::map<WorkKey, std::vector<const Result*>> by_work;
  std::unordered_map<std::string_view, std::vector<const Result*>*> latest;  // by check
  for (const Result& result : report.results) {
    auto& results = latest[result.check];
    if (results == nullptr || !is_alike(*results->back(), result))
      results = &by_work[work_of(result, report.node)];
    results->push_back(&result);
  }
  return by_work;
}

bool covers(const WorkKey& later, const WorkKey& earlier) {
  if (later.check != earlier.check) return false;
  if (later.parameters == earlier.parameters) return later.gpus >= earlier.gpus;
  const auto now = settings_of(later);
  auto then = settings_of(earlier);
  if (now.contains("case") || then.contains("case") || later.gpus < earlier.gpus) return false;
  // A job across nodes seldom gets as many again.
  if (then.contains("nodes") && !now.contains("nodes")) return false;
  if (then.erase("nodes") > 0) then.erase("ranks");
  return std::ranges::all_of(now, [&](const auto& setting) {
    const auto old = then.find(setting.first);
    return old == then.end() || old->second == setting.second ||
           number_in(setting.second) > number_in(old->second);
  });
}

std::string work_text(const WorkKey& work) {
  if (work.parameters.starts_with("case=")) return format("{} '{}'", work.check, work.parameters.substr(5));
  std::string text = work.check;
  for (const std::string& setting : split(work.parameters, ' ')) {
    if (setting.starts_with("nodes=") || setting.starts_with("ranks=")) text += ' ' + setting;
  }
  return text == work.check && work.gpus > 1 ? format("{} on {} GPUs", work.check, work.gpus) : text;
}

std::string measure_text(const MetricKey& measure) {
  return format("{} {}", work_text(measure.work), measure.metric);
}

std::string parameters_text(const Record& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters)
    text.append(text.empty() ? "" : " ").append(name).append("=").append(scalar_text(value));
  return text;
}

std::string model_of(const Gpu& gpu) {
  if (gpu.name.empty()) return "unknown GPU";
  return gpu.mig.value_or(false) ? format("{} (MIG, {} SMs)", gpu.name, gpu.sm_count.value_or(0)) : gpu.name;
}

std::string hardware_of(const Node& node) {
  std::map<std::string, int> counts;
  for (const Gpu& gpu : node.gpus) ++counts[model_of(gpu)];
  std::vector<std::string> parts;
  for (const auto& [model, count] : counts) parts.push_back(format("{} x {}", count, model));
  return parts.empty() ? "no GPU" : join(parts, " + ");
}

Key key_of(const Report& report) {
  Key key = key_of(report.node, {});
  if (report.results.empty()) return key;
  for (const auto part : {&Key::driver, &Key::toolkit, &Key::arch}) {
    const std::string& recorded = report.results.front().key.*part;
    if (key.*part == "none" && !recorded.empty()) key.*part = recorded;
  }
  return key;
}

const Gpu* find_gpu(const Node& node, int index) {
  return index >= 0 && index < std::ssize(node.gpus) ? &node.gpus[index] : nullptr;
}

bool sees_only_some_gpus(const Node& node) {
  const Host& host = node.host;
  // Outside a job, a GPU without a device file is one that the driver could not take up.
  const bool is_job = host.container == true || node.environment.contains("CUDA_VISIBLE_DEVICES") ||
                      node.environment.contains("NVIDIA_VISIBLE_DEVICES");
  return host.gpus_withheld == true || host.gpus_of_other_tasks > 0 ||
         (is_job && host.gpu_files && host.gpu_files < host.nvidia_pci_gpus);
}

}  // namespace gpuconform::results
