#include "results/formats/assessment.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "results/compare/thresholds.hpp"
#include "results/formats/grouping.hpp"
#include "results/formats/headline.hpp"
#include "results/formats/terminal.hpp"
#include "results/policy/causes.hpp"
#include "results/policy/siblings.hpp"
#include "results/policy/waivers.hpp"
#include "results/symptoms.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

bool was_judged(const Result& result) {
  return result.status != Status::skip && result.status != Status::error;
}
bool did_work(const Result& result) {
  return was_judged(result) && !is_rule(result.check) && !result.devices.empty();
}

bool is_speed_symptom(const std::string& symptom) {
  return symptom == symptom::slow || symptom == trailing_symptom || symptom == "sag" || symptom == "slowdown";
}

// A run that is held against a baseline or a specification has results such as baseline.speed/CHECK.
bool misses_expected_speed(const Result& result) { return base_of(result.check).ends_with(".speed"); }

bool has_floor(const Metric& metric) {
  return metric.limit && metric.better == Better::higher &&
         (is_speed(metric) || metric.name.ends_with("share_of_peak"));
}

bool is_slow(const Result& result) {
  const auto is_below_floor = [](const Metric& metric) {
    return has_floor(metric) && metric.value < *metric.limit;
  };
  return is_finding(result) &&
         (misses_expected_speed(result) ||
          (result.speed_was_judged() && std::ranges::any_of(result.metrics, is_below_floor)) ||
          std::ranges::any_of(result.symptoms, is_speed_symptom));
}

bool is_only_slow(const Result& result) {
  return is_slow(result) &&
         (misses_expected_speed(result) || std::ranges::all_of(result.symptoms, is_speed_symptom));
}

bool is_undecided(const Result& result) {
  return result.cause.value_or(Cause::undecided) == Cause::undecided;
}

bool concerns_hardware(const Result& result) {
  if (!is_finding(result)) return false;
  if (!is_undecided(result)) return drains(*result.cause);
  // An undecided failure drains the node. Stored reports name no cause even for a known defect or a variable.
  return result.status == Status::fail || (!is_only_slow(result) && !is_rule(result.check) &&
                                           (result.status == Status::warn || is_waived(result)));
}

bool concerns_software(const Result& result) {
  return is_finding(result) && !concerns_hardware(result) && result.cause != Cause::input &&
         !(is_undecided(result) && is_only_slow(result));
}

std::string shortened_text(const std::string& text) {
  constexpr std::size_t longest = 140;
  return cut_short(text, longest);
}

// The worst of them, and how many others there are.
std::string worst_text(const ResultGroup& findings, const Report& report) {
  const auto groups = by_urgency(findings, report);
  const ResultGroup& first = *std::ranges::max_element(groups, {}, [](const ResultGroup& group) {
    return std::pair(worst(group).status, !is_undecided(worst(group)));
  });
  const Result& shown = worst(first);
  const std::vector<int> gpus = named_gpus(first);
  return format("{}{}: {}{}", shown.check, gpus.empty() ? "" : " on " + devices_text(gpus),
                shortened_text(shown.message),
                groups.size() > 1 ? format(" (and {})", counted(groups.size() - 1, "other finding")) : "");
}

Conclusion of_findings(const char* subject, const char* failed, const ResultGroup& findings,
                       const Report& report) {
  const Status status = worst(findings).status;
  const char* word = status == Status::fail ? failed : (status == Status::warn ? "needs a look" : "waived");
  return {subject, status, word, worst_text(findings, report)};
}

Conclusion judge_hardware(const Report& report) {
  const ResultGroup findings = select(report, concerns_hardware);
  if (!findings.empty()) {
    const bool is_proved = std::ranges::any_of(
        findings, [](const Result* r) { return r->status == Status::fail && !is_undecided(*r); });
    return of_findings("Hardware", is_proved ? "faulty" : "suspect", findings, report);
  }
  const ResultGroup right =
      select(report, [](const Result& r) { return did_work(r) && r.status == Status::pass; });
  if (right.empty()) return {"Hardware", Status::skip, "unknown", "no GPU gave an answer that was right"};
  const std::string tested =
      format("{} on {}", counted(checks_of(right).size(), "check"), devices_text(named_gpus(right)));
  if (std::ranges::count(report.results, Status::error, &Result::status) > 0)
    return {"Hardware", Status::error, "partly tested", "no fault in " + tested};
  return {"Hardware", Status::pass, "sound", "no fault in " + tested};
}

Conclusion judge_software(const Report& report) {
  ResultGroup findings = select(report, concerns_software);
  std::set<std::string> defects;
  for (const Result* finding : findings) {
    if (finding->status == Status::known && !is_waived(*finding)) defects.insert(finding->known_as);
  }
  if (!findings.empty() && worst(findings).status > Status::known) {
    std::erase_if(findings, [](const Result* r) { return r->status == Status::known; });
    Conclusion conclusion = of_findings("Software", "faulty", findings, report);
    if (!defects.empty()) conclusion.detail += "; also " + counted(defects.size(), "known defect");
    return conclusion;
  }
  const auto is_unexplained = [](const Result& r) { return r.status == Status::fail && is_undecided(r); };
  if (std::ranges::any_of(report.results, is_unexplained))
    return {"Software", Status::skip, "unknown", "the cause of a failure is undecided"};
  if (!defects.empty())
    return {"Software", Status::known, counted(defects.size(), "known defect"),
            "in the libraries or compilers, and no fault of this node"};
  if (!findings.empty()) return of_findings("Software", "faulty", findings, report);
  if (std::ranges::none_of(report.results, did_work))
    return {"Software", Status::skip, "unknown", "nothing was computed with it"};
  if (std::ranges::count(report.results, Status::error, &Result::status) > 0)
    return {"Software", Status::error, "partly tested", "no fault in what ran"};
  return {"Software", Status::pass, "sound", "no fault in the driver, the libraries or the environment"};
}

bool was_timed(const Result& result) {
  return was_judged(result) && std::ranges::any_of(result.metrics, is_speed);
}

Conclusion judge_speed(const Report& report) {
  if (const ResultGroup slow = select(report, is_slow); !slow.empty())
    return of_findings("Speed", "too slow", slow, report);

  const ResultGroup timed = select(report, was_timed);
  const auto held = static_cast<std::size_t>(std::ranges::count_if(timed, [&](const Result* r) {
    return r->speed_was_judged() && std::ranges::any_of(r->metrics, has_floor);
  }));
  const std::string reasons = first_few(unjudged_reasons(report), 2);
  if (held == 0 && !reasons.empty()) return {"Speed", Status::skip, "not judged", reasons};
  if (timed.empty()) return {"Speed", Status::skip, "unknown", "nothing was timed"};
  if (held == 0) return {"Speed", Status::skip, "not judged", "what was timed has no limit to meet"};
  const std::string detail = format("{} met the limit", counted(held, "timed result"));
  if (!reasons.empty())
    return {"Speed", Status::skip, "partly judged", format("{}; for others, {}", detail, reasons)};
  return {"Speed", Status::pass, "fast enough", detail};
}

struct Area {
  const char* name;
  bool (*is_tested_by)(const Result&);
};

constexpr std::array areas{
    Area{"GPU memory",
         [](const Result& r) { return family_of(r.check) == "memory" || family_of(r.check) == "burn"; }},
    Area{"links between GPUs",
         [](const Result& r) { return std::set(r.devices.begin(), r.devices.end()).size() > 1; }},
    Area{"links between nodes", [](const Result& r) { return r.parameters.contains("nodes"); }},
    Area{"sustained load", [](const Result& r) { return family_of(r.check) == "burn"; }},
    Area{"JAX and PyTorch", [](const Result& r) {
           return family_of(r.check) == "framework" || family_of(r.check) == "attention" ||
                  family_of(r.check) == "convolution";
         }}};

std::vector<std::string> untested_in(const Report& report) {
  constexpr std::size_t most_reasons = 3;
  const ResultGroup work = select(report, did_work);
  std::vector<std::string> gaps;
  // A rule that skips has nothing to judge.
  const ResultGroup left = select(report, [](const Result& r) {
    return r.status == Status::error || (r.status == Status::skip && !is_rule(r.check));
  });
  auto groups = grouped(left, [](const Result& r) { return r.message; });
  std::ranges::stable_sort(groups, std::greater{},
                           [](const ResultGroup& group) { return worst(group).status; });
  ResultGroup others;
  for (const ResultGroup& same : groups) {
    const std::set<std::string> checks = checks_of(same);
    if (gaps.size() == most_reasons) {
      others.insert(others.end(), same.begin(), same.end());
    } else {
      gaps.push_back(format("{} ({})", checks.size() == 1 ? *checks.begin() : counted(checks.size(), "check"),
                            shortened_text(same.front()->message)));
    }
  }
  if (!others.empty()) gaps.push_back(counted(checks_of(others).size(), "other check"));
  if (work.empty()) {
    gaps.emplace_back("any work on a GPU");
    return gaps;
  }
  std::vector<int> idle = gpu_indices(report.node);
  for (const Result* result : work) {
    for (const int gpu : result->devices) std::erase(idle, gpu);
  }
  if (!idle.empty()) gaps.insert(gaps.begin(), devices_text(idle));
  for (const Area& area : areas) {
    if (std::ranges::none_of(work, [&](const Result* r) { return area.is_tested_by(*r); }))
      gaps.emplace_back(area.name);
  }
  return gaps;
}

std::string after_failure(const Result& failure) {
  if (failure.status != Status::fail)
    return format("This run was asked to fail on a result that is `{}`: read the findings.",
                  name(failure.status));
  switch (failure.cause.value_or(Cause::undecided)) {
    case Cause::gpu:
    case Cause::link:
      return "Take this node out of service. gpuconform bundle packs the evidence for the vendor.";
    case Cause::host: return "Take this node out of service, and repair it as the first finding advises.";
    case Cause::environment: return "Keep the node, and change the environment as the findings advise.";
    case Cause::library:
      return "Keep the node, and change the software. gpuconform bundle packs a report for its maintainers.";
    case Cause::input: return "Keep the node, and change the input.";
    case Cause::undecided: break;
  }
  return "Take this node out of service, and replay the failed check to find the cause.";
}

std::string next_step_for(const Report& report) {
  if (const Result* failure = leading_failure(report)) return after_failure(*failure);
  if (report.verdict == Verdict::fail) return "Take this node out of service, and run again.";
  if (report.verdict == Verdict::incomplete)
    return "Do not count this node as tested. Remove what stopped the checks, and run again.";
  const auto warnings =
      by_urgency(select(report, [](const Result& r) { return r.status == Status::warn; }), report);
  if (!warnings.empty())
    return format("The node can stay in service, but follow the advice of {}.",
                  counted(warnings.size(), "warning"));
  if (std::ranges::none_of(report.results, did_work)) return "Test the GPUs with gpuconform run.";
  return std::ranges::count(report.results, Status::known, &Result::status) > 0
             ? "Use the node. See whether a known finding touches your users' work."
             : "Use the node.";
}

}  // namespace

std::string Assessment::summary() const {
  return format("Hardware: {}. Software: {}. Speed: {}.", hardware.word, software.word, speed.word);
}

std::vector<Conclusion> Assessment::lines() const {
  std::vector<Conclusion> all{hardware, software, speed};
  if (!untested.empty()) all.push_back({"Not tested", Status::skip, "", join(untested, "; ")});
  all.push_back({"Next", Status::skip, "", next_step});
  return all;
}

Assessment assess(const Report& report) {
  return {judge_hardware(report), judge_software(report), judge_speed(report), untested_in(report),
          next_step_for(report)};
}

std::string known_line(const ResultGroup& same) {
  constexpr std::string_view opening = "the node is not at fault. ";
  const Result& first = *same.front();
  const std::size_t start = first.advice.find(opening);
  if (start == std::string::npos) {
    const std::string where = first.devices.empty() ? "" : " on " + devices_text(named_gpus(same));
    return format("{}{}: {}. {}", first.check, where, shortened_text(first.message), first.advice);
  }
  const std::string harm = first.advice.substr(start + opening.size());
  return format("{}: {} ({})", first.known_as,
                harm.substr(0, std::min(harm.find(" (source: "), harm.find(". "))),
                same.size() == 1 ? first.check : counted(same.size(), "result"));
}

}  // namespace gpuconform::results
