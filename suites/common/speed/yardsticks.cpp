#include "suites/common/speed/yardsticks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/eigh/eigh.hpp"
#include "reference/matmul/problem.hpp"
#include "suites/common/embedded.hpp"
#include "suites/common/facts/models.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gpuconform::suites {

constexpr int yardsticks_format_version = 1;

struct YardstickFile {
  int format_version = yardsticks_format_version;
  std::string description;
  std::map<std::string, std::string> sources;
  std::vector<Yardstick> models;
};

constexpr std::array<std::string_view, 2> names(Pace /*tag*/) { return {"burst", "sustained"}; }

void fields(auto& field, json::Is<Figures> auto& figures) {
  field.required("source", figures.source);
  field("own", figures.own);
  field("pace", figures.pace);
  field("cublas", figures.cublas);
  field("cusolver", figures.cusolver);
  field.required("rates", figures.rates);
}

void fields(auto& field, json::Is<Yardstick> auto& yardstick) {
  field.required("names", yardstick.names);
  field("sm_count", yardstick.sm_count);
  field("power_w", yardstick.power_w);
  field("pcie_width", yardstick.pcie_width);
  field("vm_pcie_width", yardstick.vm_pcie_width);
  field("figures", yardstick.figures);
}

void fields(auto& field, json::Is<YardstickFile> auto& file) {
  field("format_version", file.format_version);
  json::refuse_later_version("format_version", file.format_version, yardsticks_format_version);
  field("description", file.description);
  field("sources", file.sources);
  field.required("models", file.models);
}

namespace {

void check_rates(const Figures& figures, const std::string& place) {
  std::vector<std::string> works(reference::format_names.begin(), reference::format_names.end());
  works.emplace_back(copy_work);
  works.insert(works.end(), kernels::solver_names.begin(), kernels::solver_names.end());
  for (const auto& [work, rate] : figures.rates) {
    if (std::ranges::count(works, work) == 0) refuse_unknown("field of " + place, work, works);
    if (!std::isfinite(rate) || rate <= 0)
      throw BadInput(format("{}.{} should be a number above 0, not {}", place, work, rate));
  }
}

void check_model(const Yardstick& model, const std::string& place) {
  if (model.names.empty() || std::ranges::any_of(model.names, [](auto& name) { return trim(name).empty(); }))
    throw BadInput(format("{}.names should list names of GPUs, such as \"RTX A5000\"", place));
  for (const auto& [name, number] :
       {std::pair("sm_count", model.sm_count), std::pair("power_w", model.power_w),
        std::pair("pcie_width", model.pcie_width), std::pair("vm_pcie_width", model.vm_pcie_width)}) {
    if (number.value_or(1) < 1) throw BadInput(format("{}.{} should be above 0", place, name));
  }
  for (int index = 0; const Figures& figures : model.figures)
    check_rates(figures, format("{}.figures[{}].rates", place, index++));
}

std::vector<Yardstick> read_models(std::string_view text, std::string_view origin) {
  auto models = json::read<YardstickFile>(text, origin, json::UnknownFields::refuse).models;
  try {
    for (int index = 0; const Yardstick& model : models) check_model(model, format("models[{}]", index++));
  } catch (const BadInput& problem) {
    throw BadInput(format("{}: {}", origin, problem.what()));
  }
  return models;
}

Yardstick first_fit(const std::vector<Yardstick>& models, const results::Gpu& gpu) {
  const auto found = std::ranges::find_if(models, [&](const Yardstick& model) {
    // A MIG instance has the name of its GPU.
    return is_named(gpu, model.names) &&
           (model.sm_count ? model.sm_count == gpu.sm_count : gpu.mig != true) &&
           (!gpu.default_power_limit_w || gpu.default_power_limit_w >= model.power_w);
  });
  return found == models.end() ? Yardstick{} : *found;
}

}  // namespace

Yardstick yardstick_of(const results::Gpu& gpu, std::string_view site_file) {
  static const auto built_in = read_models(embedded_files().at("data/yardsticks.json"), "yardsticks.json");
  Yardstick yardstick = first_fit(built_in, gpu);
  if (site_file.empty()) return yardstick;

  const Yardstick site = first_fit(read_models(site_file, "--yardsticks"), gpu);
  if (site.pcie_width) yardstick.pcie_width = site.pcie_width;
  if (site.pcie_width || site.vm_pcie_width) yardstick.vm_pcie_width = site.vm_pcie_width;
  for (const Figures& replacing : site.figures) {
    for (Figures& figures : yardstick.figures)
      std::erase_if(figures.rates, [&](const auto& rate) { return replacing.rates.contains(rate.first); });
  }
  yardstick.figures.insert(yardstick.figures.end(), site.figures.begin(), site.figures.end());
  return yardstick;
}

std::optional<int> healthy_pcie_width(const harness::Case& c) {
  const Yardstick yardstick = yardstick_of(c.gpu(), c.yardsticks);
  return yardstick.vm_pcie_width && c.node.host.virtual_machine != false ? yardstick.vm_pcie_width
                                                                         : yardstick.pcie_width;
}

void check_yardsticks(std::string_view text, std::string_view origin) { read_models(text, origin); }

}  // namespace gpuconform::suites
