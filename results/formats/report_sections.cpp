#include "results/formats/report_sections.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "results/compare/work.hpp"
#include "results/formats/assessment.hpp"
#include "results/formats/headline.hpp"
#include "results/symptoms.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using Kind = Column::Kind;

// Records with the same fields make a table.
std::vector<Section> evidence_tables(const Result& result) {
  constexpr std::size_t most_columns = 8;
  std::vector<Section> tables;
  Section lone{.title = "Evidence", .columns = {{"what", Kind::name}, {"value"}}};
  std::map<std::vector<std::string>, std::vector<const Record*>> by_fields;
  for (const Record& record : result.evidence) {
    std::vector<std::string> fields;
    for (const auto& entry : record) fields.push_back(entry.first);
    by_fields[fields].push_back(&record);
  }
  for (const auto& [fields, records] : by_fields) {
    if (records.size() == 1 || fields.size() > most_columns) {
      for (const Record* record : std::span(records).first(std::min<std::size_t>(records.size(), 3))) {
        for (const auto& [field, value] : *record) lone.rows.push_back({{field}, {scalar_text(value)}});
      }
      continue;
    }
    Section& table = tables.emplace_back(Section{"Evidence"});
    for (const std::string& field : fields) table.columns.push_back({field});
    for (const Record* record : records) {
      auto& row = table.rows.emplace_back();
      for (const auto& entry : *record) row.push_back({scalar_text(entry.second)});
    }
  }
  if (!lone.rows.empty()) tables.insert(tables.begin(), lone);
  return tables;
}

Section experiment_table(const Result& result) {
  constexpr std::array kinds{"the same case again", "another route", "an ordinary case", "without",
                             "a smaller group"};
  constexpr std::array outcomes{"not tried", "right", "wrong in the same way", "wrong in another way"};
  Section table{.title = "Experiments", .columns = {{"tried"}, {"on"}, {"outcome"}}};
  for (const Experiment& experiment : result.experiments) {
    table.rows.push_back({{format("{}{}{}", kinds.at(static_cast<std::size_t>(experiment.kind)),
                                  experiment.how.empty() ? "" : ": ", experiment.how)},
                          {devices_text(experiment.devices)},
                          {outcomes.at(static_cast<std::size_t>(experiment.outcome))}});
  }
  return table;
}

std::string subject_of(const ResultGroup& same) {
  const std::vector<int> gpus = named_gpus(same);
  const std::size_t others = checks_of(same).size() - 1;
  return format("{}{}{}", same.front()->check, others > 0 ? " and " + counted(others, "other check") : "",
                gpus.empty() ? "" : " on " + devices_text(gpus));
}

template <class Number>
Cell count_cell(const std::optional<Number>& count) {
  return {count ? std::to_string(*count) : ""};
}

std::string remapping_of(const Gpu& gpu) {
  if (gpu.remap_failed == true) return "failed";
  if (gpu.remap_pending == true) return "pending";
  return gpu.remap_failed || gpu.remap_pending ? "none pending" : "";
}

std::string share_text(const char* before, std::optional<int> have, const char* between,
                       std::optional<int> most) {
  if (!have) return "";
  return format("{}{}{}", before, *have, most ? format("{}{}", between, *most) : "");
}

// Results that say the same: the cause, the advice, the evidence and the replay.
Section finding_section(const ResultGroup& same, const Node& node) {
  constexpr std::size_t most_named = 12;
  const Result& first = *same.front();
  Section section{.title = subject_of(same), .notes = {first.message}, .status = first.status};
  if (first.cause && first.because != first.message)
    section.notes.push_back(format("Cause, {}: {}", name(*first.cause), first.because));
  if (!first.caused_by.empty()) section.notes.push_back(format("It follows from {}.", first.caused_by));
  if (!first.advice.empty()) section.notes.push_back("What to do: " + first.advice);
  const std::vector<int> gpus = named_gpus(same);
  for (const int index : gpus) {
    if (const Gpu* gpu = find_gpu(node, index); gpu != nullptr && gpus.size() <= 2 && !gpu->uuid.empty())
      section.notes.push_back(format("GPU {}: {}, {}{}, PCI {}", index, gpu->name,
                                     gpu->serial.empty() ? "" : format("serial {}, ", gpu->serial), gpu->uuid,
                                     gpu->pci_address));
  }
  std::set<std::string> others = checks_of(same);
  others.erase(first.check);
  if (!others.empty())
    section.notes.push_back("Also in " + first_few({others.begin(), others.end()}, most_named));
  if (!first.replay.empty()) section.commands.push_back({"To repeat it", first.replay});
  if (!trim(first.output).empty()) section.output = split(trim(first.output), '\n');
  section.parts = evidence_tables(first);
  section.parts.push_back(experiment_table(first));
  return section;
}

}  // namespace

std::vector<std::string> subjects_of(const Report& report) {
  const Key key = key_of(report);
  std::string run = format("suite {}, seed {}, started {}, {}", report.suite, report.seed, report.started,
                           seconds_text(report.duration_s));
  for (const auto& [label, value] : report.labels) run += format(", {}={}", label, value);
  return {
      format("{}, {}, driver {}, toolkit {}", hardware_of(report.node), key.arch, key.driver, key.toolkit),
      run};
}

Section findings_section(const Report& report) {
  constexpr std::size_t most_open = 5;
  const auto needs_attention = [](const Result& r) {
    return r.status > Status::known || r.has_symptom(symptom::not_run);
  };
  Section section{"Findings"};
  for (const ResultGroup& same : by_urgency(select(report, needs_attention), report)) {
    Section& part = section.parts.emplace_back(finding_section(same, report.node));
    if (section.parts.size() > most_open) part.start = Section::Start::folded;
  }
  return section;
}

Section known_section(const Report& report) {
  Section section{"Known defects and waived findings"};
  const ResultGroup known = select(report, [](const Result& r) { return r.status == Status::known; });
  for (const ResultGroup& same : grouped(known, [](const Result& r) { return r.known_as; })) {
    Section& part = section.parts.emplace_back(finding_section(same, report.node));
    part.notes.front() = format("{}: {}", part.title, part.notes.front());
    part.title = known_line(same);
    part.start = Section::Start::folded;
  }
  return section;
}

Section coverage_section(const Report& report) {
  constexpr std::array counts{"cases", "answers", "wrong", "declined"};
  const auto count_of = [](const ResultGroup& results, const char* wanted) {
    double sum = 0;
    for (const Result* result : results) {
      for (const Metric& metric : result->metrics) sum += metric.name == wanted ? metric.value : 0;
    }
    return sum;
  };
  Section section{.title = "Generated cases",
                  .columns = {{"check", Kind::name}},
                  .legend = "A case is one call or program. One that the library declines is not judged."};
  for (const char* count : counts) section.columns.push_back({count, Kind::number});
  section.columns.insert(section.columns.end(),
                         {{"known defects", Kind::number}, {"other findings", Kind::number}});
  for (const ResultGroup& check : grouped(all_of(report), [](const Result& r) { return r.check; })) {
    if (!(count_of(check, "cases") + count_of(check, "declined") > 0)) continue;
    auto& row = section.rows.emplace_back(std::vector<Cell>{{check.front()->check}});
    for (const char* count : counts) row.push_back({format("{:.0f}", count_of(check, count))});
    std::set<std::string> defects;
    std::set<std::string> others;
    for (const Result* result : check) {
      if (result->status == Status::known) defects.insert(result->known_as);
      if (result->status > Status::known) others.insert(case_of(*result));
    }
    row.push_back({std::to_string(defects.size())});
    row.push_back(
        {std::to_string(others.size()), others.empty() ? std::nullopt : std::optional(worst(check).status)});
  }
  return section;
}

Section gpu_section(const Node& node) {
  Section section{.title = "GPUs",
                  .columns = {{"GPU", Kind::label},
                              {"model"},
                              {"serial", Kind::name},
                              {"UUID", Kind::name},
                              {"PCI address", Kind::name},
                              {"VBIOS", Kind::name}}};
  for (const Gpu& gpu : node.gpus)
    section.rows.push_back({{std::to_string(section.rows.size())},
                            {gpu.problem.empty() ? model_of(gpu) : gpu.problem},
                            {gpu.serial},
                            {gpu.uuid},
                            {gpu.pci_address},
                            {gpu.vbios}});
  return section;
}

Section health_section(const Node& node) {
  Section section{
      .title = "Health before the run",
      .columns = {{"GPU", Kind::label},
                  {"uncorrectable ECC errors"},
                  {"in its life"},
                  {"row remapping"},
                  {"Xids"},
                  {"NVLinks up"},
                  {"PCIe width"},
                  {"temperature"}},
      .legend = "An empty cell is unknown. Xids are known only to a user who may read the kernel's log."};
  bool knows_any = false;
  for (const Gpu& gpu : node.gpus) {
    const auto& row = section.rows.emplace_back(
        std::vector<Cell>{{std::to_string(section.rows.size())},
                          count_cell(gpu.ecc_uncorrectable_volatile),
                          count_cell(gpu.ecc_uncorrectable_lifetime),
                          {remapping_of(gpu)},
                          {join(gpu.xids, ", ")},
                          {share_text("", gpu.active_nvlinks, " of ", gpu.nvlinks)},
                          {share_text("x", gpu.pcie_width, " of x", gpu.max_pcie_width)},
                          {gpu.state.temperature_c ? format("{} C", *gpu.state.temperature_c) : ""}});
    knows_any =
        knows_any || std::any_of(row.begin() + 1, row.end(), [](const Cell& c) { return !c.text.empty(); });
  }
  return knows_any ? section : Section{};
}

}  // namespace gpuconform::results
