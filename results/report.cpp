#include "results/report.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <set>

#include "support/text.hpp"

namespace gpuconform::results {

bool Result::has_symptom(std::string_view symptom) const { return std::ranges::count(symptoms, symptom) > 0; }

bool Result::speed_was_judged() const {
  return std::ranges::count(confounders, Confounder::Effect::not_judged, &Confounder::effect) == 0;
}

void append(std::vector<Result>& results, std::vector<Result> more) {
  std::ranges::move(more, std::back_inserter(results));
}

std::string case_of(const Result& result) {
  const auto found = result.parameters.find("case");
  return found == result.parameters.end() ? "" : scalar_text(found->second);
}

std::vector<const Result*> causes_of(const Result& result, std::span<const Result> all) {
  constexpr std::size_t longest_chain = 8;  // a damaged report may have a circle
  std::vector<const Result*> causes;
  for (const Result* last = &result; !last->caused_by.empty() && causes.size() < longest_chain;) {
    const auto cause = std::ranges::find(all, last->caused_by, &Result::check);
    if (cause == all.end()) break;
    last = causes.emplace_back(&*cause);
  }
  return causes;
}

bool all_pass(std::span<const Result> results, const std::function<bool(const Result&)>& relevant) {
  const auto ran = [&](const Result& result) { return result.status != Status::skip && relevant(result); };
  const auto is_fine = [&](const Result& result) { return !ran(result) || result.status == Status::pass; };
  return std::ranges::any_of(results, ran) && std::ranges::all_of(results, is_fine);
}

bool fails_a_run(Status status, Strictness strictness) {
  using enum Strictness;
  return status == Status::fail ||
         (status == Status::warn && (strictness == strict || strictness == fail_on_warn)) ||
         (status == Status::known && (strictness == strict || strictness == fail_on_known));
}

Verdict verdict_of(std::span<const Result> results, Strictness strictness) {
  const auto fails = [&](const Result& result) { return fails_a_run(result.status, strictness); };
  if (std::ranges::any_of(results, fails)) return Verdict::fail;
  // The stack's rules open every run, and a warning of theirs does not stand in for checks that all skipped.
  const bool only_rules = std::ranges::all_of(results, is_rule, &Result::check);
  const bool tested = std::ranges::any_of(results, [&](const Result& result) {
    return result.status == Status::pass ||
           (result.status != Status::skip && (only_rules || !is_rule(result.check)));
  });
  const bool complete = std::ranges::count(results, Status::error, &Result::status) == 0;
  return tested && complete ? Verdict::pass : Verdict::incomplete;
}

Key key_of(const Node& node, std::span<const int> devices) {
  std::set<std::string> archs;
  for (int index = 0; const Gpu& gpu : node.gpus) {
    const bool used = devices.empty() || std::ranges::count(devices, index++) > 0;
    if (used && !gpu.arch.empty()) archs.insert(gpu.arch);
  }
  const auto or_none = [](const std::string& text) { return text.empty() ? "none" : text; };
  return {or_none(node.driver.version), or_none(node.toolkit), or_none(join(archs, "+"))};
}

std::size_t count_boards(const Node& node, std::span<const int> devices) {
  std::set<std::string> boards;
  for (const int index : devices) {
    const Gpu& gpu = node.gpus.at(static_cast<std::size_t>(index));
    boards.insert(gpu.mig.value_or(false) && !gpu.pci_address.empty() ? gpu.pci_address
                                                                      : std::to_string(index));
  }
  return boards.size();
}

std::string_view base_of(std::string_view check_id) { return check_id.substr(0, check_id.find('/')); }

std::string_view family_of(std::string_view check_id) { return check_id.substr(0, check_id.find('.')); }

bool matches(const std::string& pattern, std::string_view check_id) {
  // Most patterns part from most ids before any wildcard.
  if (!check_id.starts_with(std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"))))
    return false;
  for (std::size_t end = 1; end <= check_id.size(); ++end) {
    const bool boundary = end == check_id.size() || check_id[end] == '.' || check_id[end] == '/';
    if (boundary && fnmatch(pattern.c_str(), std::string(check_id.substr(0, end)).c_str(), 0) == 0)
      return true;
  }
  return false;
}

double shortened(double value) { return std::strtod(format("{:.6g}", value).c_str(), nullptr); }

double median(std::vector<double> samples) {
  if (samples.empty() || std::ranges::any_of(samples, [](double x) { return std::isnan(x); })) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

Metric sampled(std::string name, std::string unit, Better better, std::vector<double> samples) {
  const double value = median(samples);
  return {std::move(name), std::move(unit), better, value, std::nullopt, std::move(samples)};
}

}  // namespace gpuconform::results
