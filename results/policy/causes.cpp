#include "results/policy/causes.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "results/policy/proof.hpp"
#include "results/symptoms.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

constexpr const char* gpu_advice =
    "Take the GPU out of service, and give the vendor this report and the output of nvidia-bug-report.sh.";

void adopt(Result& result, Proof proof) {
  result.cause = proof.cause;
  result.because = std::move(proof.because);
  result.blamed = std::move(proof.blamed);
}

struct Wrong {
  Result* result;
  bool like_gpus_differ;  // although they have the same libraries
};

// Returns the results that went wrong, each with what its own evidence proves.
std::vector<Wrong> prove_each(Report& report) {
  std::map<std::string, LikeGpus> by_likeness;
  // A suite may run one case twice, and a GPU is no witness for itself.
  std::set<std::tuple<std::string, std::vector<int>, Answer>> counted_once;
  for (const Result& result : report.results) {
    const std::string likeness = likeness_of(result, report.node);
    const Answer answer = answer_of(result);
    if (counted_once.emplace(likeness, result.devices, answer).second) by_likeness[likeness].add(answer);
  }
  std::vector<Wrong> wrong;
  for (Result& result : report.results) {
    const std::string likeness = likeness_of(result, report.node);
    const Standing standing =
        likeness.empty() ? Standing{} : by_likeness[likeness].standing_of(answer_of(result));
    if (went_wrong(result)) {
      adopt(result, prove(result, standing));
      result.status = Status::fail;
      result.known_as.clear();
      wrong.push_back({&result, standing.kind == Standing::Kind::scattered});
    } else if (result.status == Status::pass && standing.kind == Standing::Kind::odd) {
      adopt(result, {Cause::gpu, standing.words, result.devices});
      result.status = Status::warn;
      result.symptoms.emplace_back(symptom::other_bits);
      result.advice = "Like GPUs give the same bits. Run the stress suite on this one.";
    }
  }
  return wrong;
}

// Whether the fault that was proved for one result accounts for another.
bool explains(const Result& proved, const Wrong& wrong) {
  const Result& other = *wrong.result;
  if (proved.cause == Cause::gpu || proved.cause == Cause::link) {
    const auto takes_part = [&](int gpu) { return std::ranges::count(other.devices, gpu) > 0; };
    return std::ranges::count_if(proved.blamed, takes_part) >= (proved.cause == Cause::gpu ? 1 : 2);
  }
  return proved.cause == Cause::library && !proved.hard_case && !proved.components.empty() &&
         !wrong.like_gpus_differ && other.repeatable == true && !has_wrong_route(other) &&
         answer_of(other).kind == answer_of(proved).kind &&
         std::ranges::count(other.components, proved.components.front()) > 0;
}

// One fault that fails many checks is one finding.
void spread(const std::vector<Wrong>& all) {
  std::vector<const Result*> proved;
  for (const Wrong& wrong : all) {
    if (wrong.result->cause != Cause::undecided) proved.push_back(wrong.result);
  }
  std::ranges::stable_sort(proved, {}, &Result::cause);
  for (const Wrong& wrong : all) {
    Result* result = wrong.result;
    // A search meets many defects at once, so each of its findings needs experiments of its own.
    if (result->cause != Cause::undecided || !result->traits.empty()) continue;
    const auto source =
        std::ranges::find_if(proved, [&](const Result* other) { return explains(*other, wrong); });
    if (source == proved.end()) continue;
    const Result& first = **source;
    adopt(*result, {first.cause.value_or(Cause::undecided), format("{}, in {}", first.because, first.check),
                    first.blamed});
  }
}

// A hard case or a listed defect is more often the library's than the node's, so only experiments can fail
// it.
bool awaits_experiments(const Result& result, bool is_listed) {
  const Experiment* again = find_experiment(result, Experiment::Kind::again);
  const bool may_repeat = again == nullptr || again->outcome == Experiment::Outcome::untried ||
                          again->outcome == Experiment::Outcome::same;
  return (is_listed || result.hard_case == true) && may_repeat && !has_wrong_route(result) &&
         right_route(result) == nullptr;
}

bool has_wrong_ordinary_case(const Result& result) {
  const Experiment* ordinary = find_experiment(result, Experiment::Kind::ordinary_case);
  return ordinary != nullptr && ordinary->went_wrong();
}

void settle(Result& result, const Node& node, std::span<const Defect> defects) {
  if (result.cause == Cause::gpu && answer_of(result).kind == Answer::Kind::wrong) result.advice = gpu_advice;
  if (result.cause == Cause::environment)
    result.advice = "Remove it from the job's or the image's environment. The node need not be drained.";
  if (result.cause != Cause::library && result.cause != Cause::undecided) return;

  const bool only_when_hard =
      find_experiment(result, Experiment::Kind::ordinary_case, Experiment::Outcome::right) != nullptr;
  // A generated case is a hard one, whichever route was right.
  const bool is_rare = only_when_hard || (!result.traits.empty() && right_route(result) != nullptr &&
                                          !has_wrong_ordinary_case(result));
  const auto is_listed = [&](const Defect& defect) { return defect.describes(result, node); };
  const auto defect = std::ranges::find_if(
      defects, [&](const Defect& entry) { return is_listed(entry) && (only_when_hard || !entry.hard_only); });
  if (result.cause == Cause::library && defect != defects.end() && result.repeatable == true) {
    result.status = Status::known;
    result.known_as = defect->id;
    result.advice = format("Known defect {}; the node is not at fault. {} {} (source: {}). {}{}", defect->id,
                           defect->component, defect->harm, defect->source,
                           defect->affected.empty() ? "" : format("It affects {}. ", defect->affected),
                           defect->workaround);
  } else if (result.cause == Cause::library && is_rare) {
    result.status = Status::warn;
    result.advice =
        "A new library defect, not a fault of the node or of the input. Use a routine that passes, and "
        "send NVIDIA the archive that gpuconform bundle makes of this report.";
  } else if (awaits_experiments(result, std::ranges::any_of(defects, is_listed))) {
    result.status = Status::error;
    result.advice =
        "The run ended before it could tell whether the library or the node is at fault. Replay it, with "
        "more time.";
  } else if (result.cause == Cause::library) {
    result.advice =
        "Change the library or the image; the report has the versions. The node need not be drained.";
  }
}

}  // namespace

bool is_finding(const Result& result) {
  return result.status > Status::pass && result.status != Status::error;
}

void decide_causes(Report& report, std::span<const Defect> defects) {
  const std::vector<Wrong> all = prove_each(report);
  spread(all);
  for (const Wrong& wrong : all) settle(*wrong.result, report.node, defects);
  for (Result& result : report.results) {
    if (const auto chain = causes_of(result, report.results); !chain.empty() && chain.back()->cause)
      result.cause = chain.back()->cause;
    if (result.status == Status::warn && result.cause.value_or(Cause::undecided) == Cause::undecided) {
      // A group that was only slow.
      if (const Proof proof = prove(result, {}); !proof.blamed.empty()) adopt(result, proof);
    }
  }
  note_gone_defects(report, defects);
}

void conclude(Report& report) {
  for (Result& result : report.results) {
    if (!is_finding(result)) {
      adopt(result, {});
      result.cause.reset();
    } else if (result.because.empty()) {
      const bool names_gpus = result.cause == Cause::gpu || result.cause == Cause::link;
      adopt(result, {result.cause.value_or(Cause::undecided), result.message,
                     names_gpus ? result.devices : std::vector<int>()});
    }
  }
  report.verdict = verdict_of(report.results, report.strictness);
  const Result* leading = leading_failure(report);
  report.cause = leading != nullptr ? leading->cause : std::nullopt;
}

std::optional<Cause> cause_of_verdict(const Report& report) {
  if (report.verdict != Verdict::fail) return std::nullopt;
  return report.cause.value_or(Cause::undecided);
}

const Result* leading_failure(const Report& report) {
  // Of one cause, a failure comes before a warning, and one GPU before a group.
  const auto rank = [](const Result& result) {
    return std::tuple(result.cause.value_or(Cause::undecided), result.status != Status::fail,
                      result.devices.size() > 1);
  };
  const Result* leading = nullptr;
  for (const Result& result : report.results) {
    if (fails_a_run(result.status, report.strictness) &&
        (leading == nullptr || rank(result) < rank(*leading)))
      leading = &result;
  }
  return leading;
}

}  // namespace gpuconform::results
