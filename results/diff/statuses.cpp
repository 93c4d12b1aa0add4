#include "results/diff/statuses.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using enum Status;

// The sides may have different numbers of results, so the old count is scaled to the new side's size.
struct BeforeAndAfter {
  const StatusCounts& before;
  const StatusCounts& after;

  [[nodiscard]] bool rose(std::initializer_list<Status> statuses) const {
    const double scale = static_cast<double>(after.total()) / std::max(before.total(), 1);
    return after.count(statuses) - scale * before.count(statuses) >= 0.5;
  }
  [[nodiscard]] bool fell(std::initializer_list<Status> statuses) const {
    return BeforeAndAfter{after, before}.rose(statuses);
  }
};

struct Finding {
  Event event;
  Status quoted;  // whose message explains it
};

// What can be said even where the work or the hardware is not the same.
std::vector<Finding> troubles(const BeforeAndAfter& t) {
  std::vector<Finding> found;
  if (t.rose({fail})) found.push_back({Event::new_failure, fail});
  if (t.rose({error})) found.push_back({Event::new_error, error});
  if (t.rose({warn}) && t.rose({warn, known, error, fail})) found.push_back({Event::new_warning, warn});
  return found;
}

std::vector<Finding> findings(const BeforeAndAfter& t) {
  std::vector<Finding> found = troubles(t);
  if (t.rose({skip}) && t.rose({skip, error})) found.push_back({Event::now_skipped, skip});
  if (t.rose({known}) && t.fell({pass, warn}) && t.rose({known, fail}))
    found.push_back({Event::defect_gained, known});
  if (t.rose({known}) && t.fell({fail})) found.push_back({Event::excused, known});
  if (t.rose({pass, warn}) && t.fell({fail, error})) found.push_back({Event::fixed, pass});
  if (t.rose({pass, warn}) && t.fell({known})) found.push_back({Event::defect_lost, pass});
  if (t.rose({pass}) && t.fell({warn})) found.push_back({Event::warning_gone, pass});
  if (t.rose({pass, warn, known}) && t.fell({skip})) found.push_back({Event::newly_tested, pass});
  return found;
}

// That of the new results, or of the old ones if they are what has gone.
std::string cause_of(Finding finding, const BeforeAndAfter& t) {
  const auto cause = [](const StatusCounts& of, Status status) {
    return of.causes.at(static_cast<std::size_t>(status));
  };
  if (finding.event == Event::fixed) return cause(t.before, fail);
  if (finding.event == Event::defect_lost) return cause(t.before, known);
  if (finding.event == Event::warning_gone) return cause(t.before, warn);
  return finding.event == Event::newly_tested ? "" : cause(t.after, finding.quoted);
}

// Whether `side` is of a later gpuconform than `other`, which has no trace of the check.
bool is_later_check(const WorkKey& work, const RunSet& side, const RunSet& other) {
  return side.release > other.release && !other.by_check.contains(work.check);
}

int gpus_of(const RunSet& side, const std::string& model) {
  const auto found = side.most_gpus.find(model);
  return found == side.most_gpus.end() ? 0 : found->second;
}

// Whether the side has GPUs, but not those that this work ran on.
bool has_other_hardware(const RunSet& side, const WorkKey& work) {
  if (work.model.empty() || side.most_gpus.empty()) return false;
  return std::ranges::any_of(split(work.model, '+'), [&](const std::string& model) {
    return gpus_of(side, std::string(trim(model))) == 0;
  });
}

bool is_one_case(const WorkKey& work) { return work.parameters.starts_with("case="); }

// The same check with other parameters or on another number of GPUs, which only `side` has tested.
const WorkKey* stand_in(const WorkKey& work, const RunSet& side, const RunSet& other) {
  for (auto entry = side.by_work.lower_bound({work.check});
       entry != side.by_work.end() && entry->first.check == work.check; ++entry) {
    if (entry->first.model == work.model && entry->second.tested() > 0 &&
        !other.by_work.contains(entry->first) && !is_one_case(entry->first) && !is_one_case(work))
      return &entry->first;
  }
  return nullptr;
}

class StatusComparison {
 public:
  StatusComparison(const RunSet& before, const RunSet& after, Coverage coverage, Diff& diff)
      : before_(before), after_(after), coverage_(coverage), diff_(diff) {}

  void run() {
    for (const auto& [work, tally] : before_.by_work) {
      if (const auto found = after_.by_work.find(work); found != after_.by_work.end()) {
        on_both_sides(work, {tally, found->second});
      } else if (tally.tested() > 0 && !has_other_hardware(after_, work)) {
        before_.drawn.contains(work) ? drawn_before(work, tally) : only_before(work, tally);
      }
    }
    for (const auto& [work, tally] : after_.by_work) {
      if (is_later_check(work, after_, before_)) {
        later_check(work, tally);
      } else if (!before_.by_work.contains(work)) {
        after_.drawn.contains(work) ? drawn_after(work, tally) : only_after(work, tally);
      }
    }
    for (const auto& [checks, words] :
         {std::pair(&bad_later_checks_,
                    "Failed, or could not be tested, but the old side's gpuconform lacks them"),
          std::pair(&untested_later_checks_, "Not compared, since the new side's gpuconform is older")}) {
      if (checks->empty()) continue;
      diff_.is_partial = true;
      diff_.caveats.push_back(format("{}: {}. Run one gpuconform on both sides.", words,
                                     first_few({checks->begin(), checks->end()}, 3)));
    }
    if (!unlike_.empty())
      diff_.caveats.push_back("Not comparable, since the parameters differ: " + first_few(unlike_, 3) + '.');
    if (!by_chance_.empty()) {
      diff_.caveats.push_back("Another seed's matrices met defects that the old stack has too: " +
                              first_few(by_chance_, 3) + '.');
    }
    std::ranges::stable_sort(diff_.statuses, {}, &StatusChange::event);
  }

 private:
  void add(const WorkKey& work, const BeforeAndAfter& tallies, Finding finding) {
    const auto status = static_cast<std::size_t>(finding.quoted);
    diff_.statuses.push_back({work, finding.event, tallies.before.text(), tallies.after.text(),
                              tallies.after.messages.at(status), cause_of(finding, tallies)});
  }

  void add_loss(const WorkKey& work, const BeforeAndAfter& tallies, std::string message) {
    const bool gpus_missing =
        gpus_of(after_, work.model) < gpus_of(before_, work.model) && after_.by_check.contains(work.check);
    if (coverage_ == Coverage::everything || gpus_missing)
      diff_.statuses.push_back(
          {work, Event::vanished, tallies.before.text(), tallies.after.text(), std::move(message)});
  }

  void on_both_sides(const WorkKey& work, const BeforeAndAfter& tallies) {
    ++diff_.compared_checks;
    // A rule skips when it has nothing to judge, as when a variable is no longer set.
    for (const Finding finding : findings(tallies)) {
      if (finding.event == Event::defect_gained && is_by_chance(work)) {
        by_chance_.push_back(work.check);
      } else if (!is_rule(work.check) || finding.event != Event::now_skipped) {
        add(work, tallies, finding);
      }
    }
    const int lost = tallies.before.most_in_a_report - tallies.after.most_in_a_report;
    if (lost > 0 && work.gpus == 1 && !before_.drawn.contains(work) && tallies.before.tested() > 0)
      add_loss(work, tallies, format("ran on {} fewer", counted(lost, "GPU")));
  }

  [[nodiscard]] bool has_new_defect(const WorkKey& work) const {
    return std::ranges::any_of(after_.defects, [&](const auto& defect) {
      return defect.second.contains(work) && !before_.defects.contains(defect.first);
    });
  }

  // Whether other matrices have only met a defect that the old stack has too.
  [[nodiscard]] bool is_by_chance(const WorkKey& work) const {
    return drew_other_inputs(before_, after_, work) && (diff_.stack.empty() || !has_new_defect(work));
  }

  // A search that has drawn the same cases, and has no result for one of them, got it right.
  [[nodiscard]] bool drew_the_same(const WorkKey& work) const {
    return before_.by_check.contains(work.check) && after_.by_check.contains(work.check) &&
           !drew_other_inputs(before_, after_, work);
  }

  void drawn_before(const WorkKey& work, const StatusCounts& tally) {
    if (!drew_the_same(work)) return;
    if (tally.count({known}) > 0) add(work, {tally, none_}, {Event::defect_lost, pass});
    if (tally.count({warn}) > 0) add(work, {tally, none_}, {Event::warning_gone, pass});
    if (tally.count({fail}) > 0) add(work, {tally, none_}, {Event::fixed, pass});
  }

  void drawn_after(const WorkKey& work, const StatusCounts& tally) {
    for (const Finding finding : troubles({none_, tally})) add(work, {none_, tally}, finding);
    if (tally.count({known}) > 0 && has_new_defect(work) && before_.by_check.contains(work.check) &&
        !is_by_chance(work))
      add(work, {none_, tally}, {Event::defect_gained, known});
  }

  void only_before(const WorkKey& work, const StatusCounts& tally) {
    if (const WorkKey* other = stand_in(work, after_, before_)) {
      unlike_.push_back(format("{} ({}, now {})", work.check, settings(work), settings(*other)));
    } else if (coverage_ == Coverage::everything && is_later_check(work, before_, after_)) {
      untested_later_checks_.insert(work.check);
    } else {
      add_loss(work, {tally, none_}, "");
    }
  }

  // The old image might have done no better.
  void later_check(const WorkKey& work, const StatusCounts& tally) {
    if (tally.count({error, fail}) > 0) bad_later_checks_.insert(work.check);
    const Status quoted = tally.count({fail}) > 0 ? fail : (tally.count({warn}) > 0 ? warn : known);
    if (tally.tested() > 0) add(work, {none_, tally}, {Event::newly_tested, quoted});
  }

  void only_after(const WorkKey& work, const StatusCounts& tally) {
    const auto same_check = before_.by_check.find(work.check);
    const BeforeAndAfter tallies{same_check == before_.by_check.end() ? none_ : same_check->second, tally};
    const std::vector<Finding> found = troubles(tallies);
    for (const Finding finding : found) add(work, tallies, finding);
    if (found.empty() && tally.tested() > 0 && !has_other_hardware(before_, work) &&
        stand_in(work, before_, after_) == nullptr)
      add(work, {none_, tally}, {Event::newly_tested, known});
  }

  static std::string settings(const WorkKey& work) {
    return work.gpus > 1 || work.parameters.empty()
               ? std::string(trim(format("{} on {}", work.parameters, counted(work.gpus, "GPU"))))
               : work.parameters;
  }

  const RunSet& before_;
  const RunSet& after_;
  Coverage coverage_;
  Diff& diff_;
  const StatusCounts none_;
  std::vector<std::string> unlike_;
  std::vector<std::string> by_chance_;
  std::set<std::string> bad_later_checks_;
  std::set<std::string> untested_later_checks_;
};

}  // namespace

void compare_statuses(const RunSet& before, const RunSet& after, Coverage coverage, Diff& diff) {
  StatusComparison(before, after, coverage, diff).run();
}

}  // namespace gpuconform::results
