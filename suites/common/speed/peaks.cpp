#include "suites/common/speed/peaks.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "suites/common/embedded.hpp"
#include "suites/common/facts/models.hpp"
#include "suites/common/speed/measurement.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gpuconform::suites {
namespace {

struct Architecture {
  std::vector<std::string> archs;
  std::vector<std::string> names;
  std::map<std::string, double> rates;
  std::map<std::string, double> best_shares;
  std::map<std::string, Version> cublas_from;
};

struct Peaks {
  std::string about;
  std::vector<Architecture> architectures;
};

void fields(auto& field, json::Is<Architecture> auto& architecture) {
  field.required("archs", architecture.archs);
  field("names", architecture.names);
  field.required("rates", architecture.rates);
  field("best_shares", architecture.best_shares);
  field("cublas_from", architecture.cublas_from);
}

void fields(auto& field, json::Is<Peaks> auto& peaks) {
  field("about", peaks.about);
  field.required("architectures", peaks.architectures);
}

Architecture architecture_of(const results::Gpu& gpu) {
  static const auto peaks =
      json::read<Peaks>(embedded_files().at("data/peaks.json"), "peaks.json", json::UnknownFields::refuse);
  for (const Architecture& entry : peaks.architectures) {
    if (std::ranges::count(entry.archs, gpu.arch) > 0 && (entry.names.empty() || is_named(gpu, entry.names)))
      return entry;
  }
  return {};
}

}  // namespace

std::optional<Peak> peak_of(const results::Gpu& gpu, const std::string& work) {
  Peak peak;
  if (work == copy_work) {
    peak.rate = gpu.memory_bus_bits.value_or(0) / 8.0 * 2 * gpu.max_memory_clock_mhz.value_or(0) * 1e-3;
  } else {
    Architecture architecture = architecture_of(gpu);
    peak = {architecture.rates[work] * gpu.sm_count.value_or(0) * gpu.max_sm_clock_mhz.value_or(0) * 1e-6,
            architecture.best_shares.try_emplace(work, 1).first->second,
            std::max(architecture.cublas_from[work], architecture.cublas_from["all"])};
  }
  return peak.rate > 0 ? std::optional(peak) : std::nullopt;
}

}  // namespace gpuconform::suites
