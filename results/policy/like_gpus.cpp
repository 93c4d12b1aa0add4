#include "results/policy/like_gpus.hpp"

#include <algorithm>
#include <set>

#include "results/compare/work.hpp"
#include "results/symptoms.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

// Of two that differ, either may be the odd one.
constexpr int least_agreeing = 2;

Answer::Kind kind_of(const Result& result) {
  using enum Answer::Kind;
  if (went_wrong(result)) {
    if (result.symptoms == std::vector<std::string>{symptom::slow}) return slow;
    const bool broke = std::ranges::any_of(symptom::breakdowns,
                                           [&](std::string_view name) { return result.has_symptom(name); });
    return broke ? breakdown : wrong;
  }
  if (result.status != Status::pass && result.status != Status::warn) return none;
  return result.speed_was_judged() && !result.has_symptom(symptom::slow) ? right : untimed;
}

bool have_one_case(const Answer& a, const Answer& b) {
  return a.case_digest != 0 && a.case_digest == b.case_digest;
}

std::string like_gpus(int count) { return counted(count, "like GPU"); }

// Whether the finding needs no experiment, as a fact of the node or an ECC error does.
bool is_own_proof(const Result& result) {
  return is_rule(result.check) || family_of(result.check) == baseline_family ||
         (result.cause && (result.because.empty() || result.because == result.message));
}

}  // namespace

bool went_wrong(const Result& result) {
  // Only what went wrong is tried again.
  const bool was_excused =
      (result.status == Status::warn || result.status == Status::known) && result.repeatable.has_value();
  return (result.status == Status::fail || was_excused) && !is_own_proof(result);
}

Answer answer_of(const Result& result) {
  Answer answer{kind_of(result), result.seed_matters.value_or(false)};
  if (answer.is_bad()) {
    answer.symptoms = hash_of(join(std::set(result.symptoms.begin(), result.symptoms.end()), ","));
    answer.message = answer.kind == Answer::Kind::wrong ? hash_of(result.message) : 0;
  }
  if (!result.digest.empty() && answer.kind != Answer::Kind::slow) {
    answer.case_digest = hash_of(result.case_digest);
    answer.digest = hash_of(result.digest);
  }
  return answer;
}

Experiment::Outcome Answer::beside(const Answer& bad) const {
  using enum Experiment::Outcome;
  if (kind == Kind::none || (kind == Kind::untimed && bad.kind == Kind::slow)) return untried;
  if (!is_bad() || (kind == Kind::slow && bad.kind != Kind::slow)) return right;
  // The message has the first wrong value in it.
  const bool alike = have_one_case(*this, bad) ? digest == bad.digest : message == bad.message;
  return alike && symptoms == bad.symptoms ? same : other;
}

std::string likeness_of(const Result& result, const Node& node) {
  const Gpu* gpu = result.devices.size() == 1 ? find_gpu(node, result.devices.front()) : nullptr;
  if (gpu == nullptr || is_rule(result.check) || family_of(result.check) == baseline_family ||
      result.parameters.contains("nodes"))
    return "";
  // A busy GPU gets smaller cases.
  return format("{} {} {} {} {}", result.check, parameters_text(result.parameters), model_of(*gpu),
                gpu->sm_count.value_or(0), is_busy(*gpu));
}

Standing LikeGpus::standing_of(const Answer& answer) const {
  if (answer.kind == Answer::Kind::none) return {};
  return answer.is_bad() ? of_bad(answer) : of_right(answer);
}

Standing LikeGpus::of_right(const Answer& answer) const {
  std::map<std::uint64_t, int> by_digest;
  for (const auto& [other, count] : counts_) {
    if (!other.is_bad() && other.kind != Answer::Kind::none && have_one_case(answer, other))
      by_digest[other.digest] += count;
  }
  const int own = by_digest[answer.digest];
  by_digest.erase(answer.digest);
  if (by_digest.empty()) return {own > 1 ? Standing::Kind::shared : Standing::Kind::alone};
  const int others = by_digest.begin()->second;
  if (by_digest.size() > 1 || others < least_agreeing * own) return {Standing::Kind::scattered};
  return {Standing::Kind::odd,
          format("its answer is within the bound, but {} agree on other bits", like_gpus(others))};
}

Standing LikeGpus::of_bad(const Answer& answer) const {
  using enum Experiment::Outcome;
  std::map<Experiment::Outcome, int> seen{{same, -1}};
  int most_alike = 0;  // of those that are wrong in another way
  for (const auto& [theirs, count] : counts_) {
    // Other inputs may not have what shows a defect.
    if (answer.seed_matters && answer.case_digest != 0 && theirs.case_digest != 0 &&
        !have_one_case(answer, theirs))
      continue;
    const Experiment::Outcome outcome = theirs.beside(answer);
    seen[outcome] += count;
    if (outcome == other) most_alike = std::max(most_alike, count);
  }
  const char* word = answer.kind == Answer::Kind::wrong
                         ? "wrong"
                         : (answer.kind == Answer::Kind::slow ? "slow" : "it broke down");
  const int bad = 1 + seen[same] + seen[other];
  if (seen[right] >= bad)
    return {Standing::Kind::odd, format("{} there, right on {}", word, like_gpus(seen[right]))};
  if (bad == 1) return {};
  if (seen[right] > 0)
    return {Standing::Kind::scattered, format("{} on {} of {}", word, bad, like_gpus(bad + seen[right]))};
  // A defect that all GPUs show must not hide a fault of one.
  if (most_alike >= least_agreeing * (bad - most_alike))
    return {Standing::Kind::odd,
            format("{} there in another way than on {}, which agree", word, like_gpus(most_alike))};
  if (seen[same] < seen[other] || seen[same] == 0)
    return {Standing::Kind::scattered, format("{} on {}, in different ways", word, like_gpus(bad))};
  return {Standing::Kind::shared,
          format("{} on {}", answer.kind == Answer::Kind::wrong ? "the same wrong bits" : word,
                 like_gpus(1 + seen[same]))};
}

}  // namespace gpuconform::results
