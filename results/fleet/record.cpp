#include "results/fleet/record.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "results/fleet/judging.hpp"

namespace gpuconform::results {
namespace {

using Kind = Trouble::Kind;

bool takes_part(const Sighting& seen, const Outcome& outcome) {
  return std::ranges::count((*seen.run)->devices_of(outcome), seen.gpu) > 0;
}

bool concerns(const Sighting& seen, const Outcome& outcome) {
  return seen.gpu == RunSummary::whole_node ? !outcome.of_each_gpu
                                            : outcome.of_each_gpu && takes_part(seen, outcome);
}

// Whether `later` has all the checks of `earlier` but the one, and there are some.
bool is_same_but_for(const std::string& check, const RunSummary& later, const RunSummary& earlier) {
  const auto is_in_later = [&](const Outcome& outcome) {
    const std::string& other = earlier.work_of(outcome).check;
    return other == check || !later.outcomes_of(other).empty();
  };
  return earlier.outcomes.size() > earlier.outcomes_of(check).size() &&
         std::ranges::all_of(earlier.outcomes, is_in_later);
}

// A rule judges facts. Once they are gone it may skip, or have no result.
bool clears_rule(const Run& run, const Trouble& trouble) {
  const bool same_suite = run->suite == trouble.run()->suite;
  const auto outcomes = run->outcomes_of(trouble.work().check);
  if (outcomes.empty())
    return same_suite && run->verdict != Verdict::incomplete &&
           is_same_but_for(trouble.work().check, *run.report, *trouble.run().report);
  return std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
    const bool as_strict = covers(run->work_of(outcome), trouble.work());
    if (outcome.status == Status::skip) return same_suite && as_strict;
    return outcome.status != Status::error && (same_suite || as_strict);
  });
}

// Whether the outcome is of the same work or more, on the same GPUs.
bool repeats(const Sighting& seen, const Outcome& outcome, const Trouble& trouble) {
  const Run& run = *seen.run;
  const auto is_among = [&](int gpu) { return takes_part({&run, gpu}, outcome); };
  const bool on_same_gpus = seen.gpu == RunSummary::whole_node
                                ? std::ranges::all_of(trouble.run()->devices_of(*trouble.outcome), is_among)
                                : is_among(seen.gpu);
  return on_same_gpus && covers(run->work_of(outcome), trouble.work()) &&
         (!outcome.was_busy || trouble.outcome->was_busy) &&
         is_as_long(outcome.seconds, trouble.outcome->seconds);
}

bool outweighs(const Outcome& outcome, const Trouble& trouble) {
  if (outcome.status == Status::error) return false;
  if (trouble.kind != Kind::failure || outcome.is_waived) return true;
  // An answer that is wrong for another reason can settle a doubt, but not undo a proof against the hardware.
  if (outcome.fails || outcome.status == Status::known || outcome.answer().is_bad())
    return trouble.cause >= Cause::undecided && !outcome.is_slow;
  return !trouble.outcome->is_slow ||
         (!outcome.is_slow && (outcome.was_timed || !trouble.outcome->was_timed));
}

bool clears(const Sighting& seen, const Trouble& trouble) {
  if (const std::string& check = trouble.work().check; is_rule(check) || check == whole_run)
    return clears_rule(*seen.run, trouble);
  return std::ranges::any_of((*seen.run)->outcomes_of(trouble.work().check), [&](const Outcome& outcome) {
    return repeats(seen, outcome, trouble) && outweighs(outcome, trouble);
  });
}

std::optional<Trouble> trouble_of(const Sighting& seen, const Outcome& outcome, const Standing* standing) {
  Trouble trouble{Kind::failure, outcome.cause, seen, &outcome};
  if (standing != nullptr && outcome.cause != Cause::environment) {
    trouble.cause = standing->kind == Standing::Kind::odd ? Cause::gpu : Cause::library;
    trouble.standing = standing;
  } else if (!outcome.fails) {
    if (outcome.status < Status::warn) return std::nullopt;
    trouble.kind = outcome.status == Status::error ? Kind::error : Kind::warning;
  }
  return trouble;
}

class Recorder {
 public:
  explicit Recorder(std::int64_t errors_from) : errors_from_(errors_from) {}

  void add(const Sighting& seen, const std::map<const Outcome*, Standing>& standings) {
    const Run& run = *seen.run;
    for (const RunSummary::Remark& remark : run->remarks) {
      const Outcome& outcome = run->outcomes[remark.outcome];
      if (!standings.contains(&outcome)) note(seen, outcome, nullptr);
    }
    for (const auto& [outcome, standing] : standings) note(seen, *outcome, &standing);
    std::erase_if(standing_, [&](const auto& entry) {
      return entry.second.seen.run != &run && clears(seen, entry.second);
    });
  }

  HealthRecord take() {
    for (auto& [key, trouble] : standing_) record_.standing.push_back(std::move(trouble));
    return std::move(record_);
  }

 private:
  void note(const Sighting& seen, const Outcome& outcome, const Standing* standing) {
    if (!concerns(seen, outcome)) return;
    const Run& run = *seen.run;
    const WorkKey& work = run->work_of(outcome);
    if (outcome.is_waived)
      std::erase_if(record_.wrong_answers,
                    [&](const Trouble& old) { return old.work().check == work.check; });
    auto trouble = trouble_of(seen, outcome, standing);
    if (!trouble || (trouble->kind == Kind::error && run->time < errors_from_)) return;
    if (outcome.is_wrong && (outcome.status == Status::fail || trouble->standing != nullptr))
      record_.wrong_answers.push_back(*trouble);

    Trouble& entry = standing_[{trouble->kind, trouble->cause, work,
                                outcome.of_each_gpu ? std::vector<int>() : run->devices_of(outcome)}];
    trouble->runs = std::move(entry.runs);
    if (trouble->runs.empty() || trouble->runs.back()->job != run.job) trouble->runs.push_back(&run);
    entry = std::move(*trouble);
  }

  std::int64_t errors_from_;
  std::map<std::tuple<Kind, Cause, WorkKey, std::vector<int>>, Trouble> standing_;
  HealthRecord record_;
};

}  // namespace

HealthRecord record_of(const Subject& subject, const Standings& standings, std::int64_t errors_from) {
  const Standings::mapped_type none;
  Recorder recorder(errors_from);
  for (const Sighting& seen : subject.sightings) {
    const auto of_run = standings.find(seen.run);
    recorder.add(seen, of_run == standings.end() ? none : of_run->second);
  }
  return recorder.take();
}

}  // namespace gpuconform::results
