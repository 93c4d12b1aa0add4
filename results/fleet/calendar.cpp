#include "results/fleet/calendar.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "results/fleet/news.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using State = Calendar::State;

constexpr int most_nights = 31;

State state_of(const Outcome& outcome) {
  if (outcome.fails) return outcome.is_slow ? State::slow : State::failed;
  if (outcome.status == Status::error) return State::incomplete;
  return outcome.status == Status::warn ? State::warned : State::passed;
}

class CalendarMaker {
 public:
  explicit CalendarMaker(const History& history)
      : history_(history), first_night_(std::max(history.nights() - most_nights, 0)) {
    calendar_.dates.resize(history.nights() - first_night_);
  }

  void add_host(const std::string& host) { calendar_.hosts[host].resize(calendar_.dates.size()); }

  void add_run(const Run& run, const Run* before) {
    if (run.night < first_night_) return;
    std::string& date = calendar_.dates[run.night - first_night_];
    date = std::max(date, run->date());
    raise(run, run->verdict == Verdict::incomplete ? State::incomplete : State::passed, "");
    for (const RunSummary::Remark& remark : run->remarks) {
      const Outcome& outcome = run->outcomes[remark.outcome];
      if (state_of(outcome) > State::passed)
        raise(run, state_of(outcome), format("{}: {}", run->work_of(outcome).check, remark.message));
    }
    if (before != nullptr && (*before)->software != run->software && night_of(run).change.empty()) {
      const auto changes = changes_between(*(*before)->software, *run->software);
      if (!changes.empty()) night_of(run).change = changes_text(changes);
    }
  }

  // On the night of the host's last run of that date.
  void add_finding(const Place& place, const std::string& date, State state, const std::string& finding) {
    const auto runs = std::views::reverse(history_.hosts().at(place.host).runs);
    const auto run = std::ranges::find_if(runs, [&](const Run& of) { return of->started.starts_with(date); });
    if (run != runs.end() && run->night >= first_night_) raise(*run, state, finding);
  }

  Calendar take() { return std::move(calendar_); }

 private:
  Calendar::Night& night_of(const Run& run) {
    return calendar_.hosts.at(run->host)[run.night - first_night_];
  }

  void raise(const Run& run, State state, const std::string& finding) {
    Calendar::Night& night = night_of(run);
    if (state < night.state || (state == night.state && !night.finding.empty())) return;
    night.state = state;
    night.finding = finding;
  }

  const History& history_;
  int first_night_;
  Calendar calendar_;
};

}  // namespace

Calendar calendar_of(const History& history, const Fleet& fleet) {
  CalendarMaker maker(history);
  for (const MissingHost& missing : fleet.missing) maker.add_host(missing.host);
  for (const auto& [name, host] : history.hosts()) {
    maker.add_host(name);
    for (const Run* before = nullptr; const Run& run : host.runs)
      maker.add_run(run, std::exchange(before, &run));
  }
  for (const auto* failures : {&fleet.failures, &fleet.recurring}) {
    for (const Failure& failure : *failures) {
      // The others are in their runs already.
      if (failure.because.empty()) continue;
      for (const std::string& date : failure.dates)
        maker.add_finding(failure.place, date, State::failed, failure.trouble);
    }
  }
  for (const LostGpu& lost : fleet.lost)
    maker.add_finding(lost.place, lost.since, State::failed, format("GPU {} is gone", *lost.place.gpu));
  for (const FleetEntry& slow : fleet.slow)
    maker.add_finding(slow, slow.ranking->date, State::slow,
                      change_text(slow.ranking->measure, slow.ranking->ratio));
  for (const Trend& trend : fleet.trends) {
    // A whole fleet that has lost speed would hide the nodes that have a fault of their own.
    if (trend.of_whole_fleet) continue;
    const std::string& from = trend.shape == Trend::Shape::step ? trend.date : trend.worst.dates.back();
    const std::string finding = change_text(trend.worst.measure, trend.ratio);
    for (const std::string& date : trend.worst.dates) {
      if (date < from) continue;
      for (const Place& place : trend.places) maker.add_finding(place, date, State::slow, finding);
    }
  }
  return maker.take();
}

}  // namespace gpuconform::results
