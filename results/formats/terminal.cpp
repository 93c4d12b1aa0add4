#include "results/formats/terminal.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "results/formats/assessment.hpp"
#include "results/formats/grouping.hpp"
#include "results/formats/headline.hpp"
#include "results/policy/causes.hpp"
#include "results/policy/like_gpus.hpp"
#include "results/symptoms.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

std::string capitals(std::string_view word) {
  std::string text(word);
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

std::string status_cell(Status status, Colour colour) {
  const std::string word = status >= Status::warn ? capitals(name(status)) : std::string(name(status));
  return painted(format("{:<5}", word), status, colour);
}

// "2 fail, 40 pass".
std::string tally(const ResultGroup& group) {
  std::map<Status, int, std::greater<>> counts;
  for (const Result* result : group) ++counts[result->status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(format("{} {}", count, name(status)));
  return join(parts, ", ");
}

// One character for each GPU, if there are several: '.' for a pass, else the status's initial.
std::string gpu_cells(const ResultGroup& group, std::size_t gpus, Colour colour) {
  if (gpus < 2) return "";
  std::string cells;
  for (int gpu = 0; gpu < static_cast<int>(gpus); ++gpu) {
    ResultGroup on_gpu;
    std::ranges::copy_if(group, std::back_inserter(on_gpu),
                         [&](const Result* result) { return std::ranges::count(result->devices, gpu) > 0; });
    if (on_gpu.empty()) {
      cells += ' ';
      continue;
    }
    const Status status = worst(on_gpu).status;
    cells += painted(std::string_view("s.kWEF").substr(static_cast<std::size_t>(status), 1), status, colour);
  }
  return cells + "  ";
}

const Metric* speed_of(const Result& result) {
  const auto found = std::ranges::find_if(result.metrics, [](const Metric& metric) {
    return metric.unit.ends_with("/s") && !metric.samples.empty();
  });
  return found == result.metrics.end() ? nullptr : &*found;
}

// Variants share a row, unless they have speeds to show.
std::vector<ResultGroup> rows_of(const ResultGroup& results) {
  std::vector<ResultGroup> rows;
  for (const ResultGroup& base :
       grouped(results, [](const Result& r) { return std::string(base_of(r.check)); })) {
    const bool has_speeds =
        std::ranges::any_of(base, [](const Result* r) { return speed_of(*r) != nullptr; });
    const auto row_key = [&](const Result& r) {
      // A search says what it covered, and each variant of a framework has an answer of its own.
      if (r.parameters.contains("hunt") || (family_of(r.check) == "framework" && r.status == Status::pass))
        return r.check;
      return format("{} {}", r.parameters.contains("nodes"),
                    has_speeds ? format("{} {}", r.check, r.devices.size()) : "");
    };
    std::ranges::move(grouped(base, row_key), std::back_inserter(rows));
  }
  return rows;
}

bool is_one_check(const ResultGroup& row) {
  return std::ranges::all_of(row, [&](const Result* result) { return result->check == row.front()->check; });
}

std::string row_summary(const ResultGroup& row) {
  const bool alike =
      std::ranges::all_of(row, [&](const Result* r) { return r->status == row.front()->status; });
  if (!alike) return tally(row);
  if (is_one_check(row)) {
    const auto speed = [](const Result* r) { return speed_of(*r) != nullptr ? speed_of(*r)->value : 0.0; };
    if (row.size() > 1 && !case_of(*row.front()).empty()) return tally(row);
    const Result& slowest = **std::ranges::min_element(row, {}, speed);
    const bool compared = row.size() > 1 && speed_of(slowest) != nullptr;
    return slowest.message + (compared ? format(" (slowest: {})", devices_text(slowest.devices)) : "");
  }
  std::vector<std::string> variants;
  for (const ResultGroup& check : grouped(row, [](const Result& r) { return r.check; })) {
    const std::string& id = check.front()->check;
    variants.push_back(id.substr(id.find('/') + 1));
  }
  const std::string listed = join(variants, " ");
  return listed.size() <= 50 ? listed : counted(variants.size(), "variant");
}

// Such results are summed up in one line for each cause, and get no row.
bool never_ran(const Result& result) { return result.has_symptom(symptom::not_run); }

std::string gpu_identity(const Node& node, int index) {
  if (index < 0 || index >= static_cast<int>(node.gpus.size())) return format("{}", index);
  const Gpu& gpu = node.gpus[static_cast<std::size_t>(index)];
  std::vector parts{gpu.name, gpu.uuid, gpu.pci_address.empty() ? "" : "PCI " + gpu.pci_address};
  std::erase(parts, "");
  return format("{}: {}", index, join(parts, ", "));
}

std::string finding_text(const Node& node, const ResultGroup& same, Colour colour) {
  const Result& first = *same.front();
  const std::vector<int> devices = named_gpus(same);
  const std::set<std::string> checks = checks_of(same);
  const bool is_example = checks.size() > 1 && (!first.known_as.empty() || went_wrong(first));
  std::string subject = checks.size() == 1 ? first.check : counted(checks.size(), "check");
  if (is_example) subject += ", such as " + first.check;
  const std::string where = devices.empty() ? "" : " on " + devices_text(devices);
  std::string text = format("{} {}{}: {}\n", status_cell(first.status, colour), printable(subject), where,
                            printable(first.message));
  const auto add = [&](std::string_view label, std::string_view line) {
    if (!line.empty()) text += format("      {:<7} {}\n", label, printable(line));
  };
  if (never_ran(first)) return text;
  if (first.cause && first.because != first.message)
    add("cause", format("{}: {}", name(*first.cause), first.because));
  if (checks.size() > 1 && first.known_as.empty()) {
    std::set<std::string_view> bases;
    for (const std::string& check : checks) bases.insert(checks.size() > 6 ? base_of(check) : check);
    add("checks", join(bases, " "));
  }
  for (const int device : devices) add("GPU", gpu_identity(node, device));
  const auto output = split(trim(first.output), '\n');
  for (std::size_t i = output.size() - std::min<std::size_t>(output.size(), 6); i < output.size(); ++i) {
    add("output", output[i]);
  }
  for (const Record& record : first.evidence) {
    if (const auto saved = record.find("saved"); saved != record.end())
      add("saved", scalar_text(saved->second));
  }
  add(first.caused_by.empty() ? "advice" : "cause",
      first.caused_by.empty() ? first.advice : first.caused_by + ", above");
  if (!is_rule(first.check)) add("replay", first.replay);
  return text;
}

std::string every_result_text(const Report& report, Colour colour) {
  std::string text;
  for (const Result& result : report.results) {
    const std::string where = result.devices.empty() ? "" : devices_text(result.devices) + ": ";
    text += format("{} {:<26} {}{}\n", status_cell(result.status, colour), printable(result.check), where,
                   printable(result.message));
    for (const Metric& metric : result.metrics) {
      const std::string value(trim(format("{} {}", rounded(metric.value), metric.unit)));
      text += format("        {:<24} {}{}\n", printable(metric.name), printable(value),
                     metric.limit ? format(" (limit {})", rounded(*metric.limit)) : "");
    }
  }
  return text;
}

std::string assessment_text(const Report& report, Colour colour) {
  if (report.suite == "doctor") return "";  // it tests no hardware, and ends with a next step of its own
  return to_text(assess(report).lines(), colour);
}

}  // namespace

std::string painted(std::string_view text, Status status, Colour colour) {
  constexpr std::array codes{"2", "32", "36", "33", "35", "1;31"};
  if (colour == Colour::off) return std::string(text);
  return format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(status)), text);
}

std::string table_text(const Report& report, Colour colour) {
  constexpr std::size_t widest_summary = 100;
  std::string text;
  // The many rules that have nothing to say share one row.
  const auto is_quiet_rule = [](const Result& r) {
    return is_rule(r.check) && r.status <= Status::pass && r.evidence.empty() && r.metrics.empty();
  };
  if (const ResultGroup quiet = select(report, is_quiet_rule); !quiet.empty()) {
    text = format("{} {:<26} {}{}\n", status_cell(worst(quiet).status, colour), "stack",
                  gpu_cells(quiet, report.node.gpus.size(), colour), tally(quiet));
  }
  for (const ResultGroup& row :
       rows_of(select(report, [&](const Result& r) { return !never_ran(r) && !is_quiet_rule(r); }))) {
    const std::string_view id = is_one_check(row) ? row.front()->check : base_of(row.front()->check);
    std::string summary = row_summary(row);
    // A finding is given whole further down, but a pass only here.
    if (worst(row).status > Status::pass) summary = cut_short(summary, widest_summary);
    text += format("{} {:<26} {}{}\n", status_cell(worst(row).status, colour), printable(id),
                   gpu_cells(row, report.node.gpus.size(), colour), printable(summary));
  }
  return text;
}

std::string findings_text(const Report& report, Colour colour, Detail detail) {
  // Whoever runs one check, as a replay does, wants all of its answer.
  const auto checks = grouped(select(report, [](const Result& r) { return !is_rule(r.check); }),
                              [](const Result& r) { return std::string(base_of(r.check)); });
  const auto is_brief = [&](const Result& r) {
    return r.status == Status::known && detail == Detail::summary && checks.size() > 1;
  };
  const ResultGroup findings = select(
      report, [&](const Result& r) { return (r.status > Status::pass || never_ran(r)) && !is_brief(r); });
  std::string text;
  for (const ResultGroup& same : by_urgency(findings, report))
    text += finding_text(report.node, same, colour);
  for (const ResultGroup& same :
       grouped(select(report, is_brief), [](const Result& r) { return r.known_as; }))
    text += format("{} {}\n", status_cell(Status::known, colour), printable(known_line(same)));
  if (std::ranges::any_of(report.results, is_brief))
    text += "      --verbose gives the evidence of each, and the way round it\n";
  for (const Note& note : report.notes) text += format("note  {}\n", printable(note.message));
  return text;
}

std::string results_text(const Report& report, Colour colour, Detail detail) {
  const std::string findings = findings_text(report, colour, detail);
  return format("\n{}\n{}{}{}",
                detail == Detail::summary ? table_text(report, colour) : every_result_text(report, colour),
                findings, findings.empty() ? "" : "\n", assessment_text(report, colour));
}

std::string verdict_line(const Report& report, Colour colour) {
  constexpr std::array looks{Status::pass, Status::fail, Status::error};
  const ResultGroup all = all_of(report);
  const Result* failure = report.verdict == Verdict::fail ? leading_failure(report) : nullptr;
  std::string line = format(
      "{}: {}{} in {}",
      painted(capitals(name(report.verdict)), looks.at(static_cast<std::size_t>(report.verdict)), colour),
      failure != nullptr ? printable(headline(*failure, report.node)) + ". " : "",
      all.empty() ? "nothing ran" : tally(all), seconds_text(report.duration_s));
  for (const std::string& caveat : caveats(report)) line += "; " + printable(caveat);
  if (report.verdict != Verdict::pass && !all.empty()) {
    const Result& leading = failure != nullptr ? *failure : worst(all);
    const auto causes = causes_of(leading, report.results);
    const Result& first = causes.empty() ? leading : *causes.back();
    const std::string where = first.devices.empty() ? "" : " on " + devices_text(first.devices);
    line += printable(format(" (first: {}{})", first.check, where));
  }

  return line + '\n';
}

}  // namespace gpuconform::results
