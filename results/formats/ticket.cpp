#include "results/formats/ticket.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "results/compare/work.hpp"
#include "results/formats/assessment.hpp"
#include "results/formats/report_sections.hpp"
#include "results/policy/causes.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

// A known defect of a stored report has no cause.
Cause cause_of(const Result& result) {
  return result.cause.value_or(result.status == Status::known ? Cause::library : Cause::undecided);
}

// Null if nothing was found. A failure comes before a warning, and what is new before what is known.
const Result* subject_in(const Report& report) {
  const ResultGroup findings = select(report, is_finding);
  const auto rank = [](const Result* r) {
    // A rule's remark on the software is less than a wrong answer.
    const bool is_remark = is_rule(r->check) && r->status != Status::fail && cause_of(*r) >= Cause::undecided;
    return std::tuple(is_remark, -static_cast<int>(r->status), cause_of(*r), r->devices.size() > 1);
  };
  return findings.empty() ? nullptr : *std::ranges::min_element(findings, {}, rank);
}

std::string gpus_text(const std::vector<int>& indices, const Node& node) {
  std::vector<std::string> parts;
  for (const int index : indices) {
    const Gpu* gpu = find_gpu(node, index);
    if (gpu == nullptr) continue;
    const std::string other_name = gpu->uuid.empty() ? "An unidentified GPU" : gpu->uuid;
    parts.push_back(format("{} ({}, GPU {})", gpu->serial.empty() ? other_name : "Serial " + gpu->serial,
                           model_of(*gpu), index));
  }
  return parts.empty() ? "No GPU" : first_few(parts, 8);
}

std::string software_text(const Result& finding, const Report& report) {
  if (!finding.components.empty())
    return format("{} {}", finding.components.front().name, finding.components.front().version);
  // A stored report has no components, but a defect's id starts with its library.
  const std::string name = finding.known_as.substr(0, finding.known_as.find('-'));
  const std::string version = version_of(name, report.node.libraries);
  if (!version.empty()) return format("{} {}", name, version);
  return format("Driver {}, toolkit {}", key_of(report).driver, key_of(report).toolkit);
}

std::string first_line(const Result* finding, const Report& report) {
  const std::vector<int> all = gpu_indices(report.node);
  if (finding == nullptr)
    return format("{}: {}", gpus_text(all, report.node),
                  report.verdict == Verdict::pass ? "no fault found" : "could not be tested in full");
  const std::vector<int> named = named_gpus({finding});
  const std::string culprit = drains(cause_of(*finding)) ? gpus_text(named.empty() ? all : named, report.node)
                                                         : software_text(*finding, report);
  return format("{}: {}: {}", culprit, finding->check, finding->message);
}

Section software_section(const Node& node) {
  Section section{.title = "Software", .columns = {{"name"}, {"version"}, {"path"}}};
  const auto add = [&](const std::string& name, const std::string& version, const std::string& path) {
    if (!version.empty()) section.rows.push_back({{name}, {version}, {path}});
  };
  add("system", node.host.os, "");
  add("kernel", node.host.kernel, "");
  add("driver", node.driver.version, node.driver.library);
  for (const Library& library : node.libraries) add(library.name, library.version, library.path);
  for (const Compiler& compiler : node.compilers) add(compiler.name, compiler.version, compiler.path);
  for (const Framework& framework : node.frameworks) add(framework.name, framework.version, "");
  return section;
}

std::string file_list(const char* title, const std::vector<BundleContents::File>& files) {
  std::string text = files.empty() ? "" : format("{}\n", title);
  for (const auto& [name, remark] : files) text += format("  {}: {}\n", printable(name), printable(remark));
  return text;
}

}  // namespace

std::string ticket_text(const Report& report, const BundleContents& contents) {
  const Result* subject = subject_in(report);
  Document ticket{.subjects = {first_line(subject, report)},
                  .verdict = "Verdict",
                  .summary = format("{}. {}", name(report.verdict), assess(report).summary())};
  if (subject != nullptr)
    ticket.subjects.push_back(format("Cause, {}: {}", name(cause_of(*subject)),
                                     subject->because.empty() ? subject->message : subject->because));
  ticket.subjects.insert(
      ticket.subjects.end(),
      {"", format("Found on {} by gpuconform {}, which holds a GPU's answers against the CPU's.",
                  report.node.hostname, report.build.version)});
  for (const std::string& line : subjects_of(report)) ticket.subjects.push_back(line);

  for (Section section : {findings_section(report), known_section(report)}) {
    for (Section& part : section.parts) part.start = Section::Start::open;
    ticket.sections.push_back(std::move(section));
  }
  ticket.sections.insert(ticket.sections.end(), {gpu_section(report.node), health_section(report.node),
                                                 software_section(report.node)});
  return format("{}\n{}", to_text(ticket, Colour::off), contents_text(contents));
}

std::string contents_text(const BundleContents& contents) {
  return file_list("Packed", contents.packed) + file_list("\nNot packed", contents.left_out);
}

}  // namespace gpuconform::results
