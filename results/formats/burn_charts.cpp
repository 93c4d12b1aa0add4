#include "results/formats/burn_charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "results/compare/thresholds.hpp"
#include "results/formats/charts.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

// Sixteen labelled lines cannot be told apart, so only the lowest and the highest keep their labels.
void label_extremes(std::vector<Line>& lines) {
  if (lines.size() <= 4) return;
  const auto [lowest, highest] = std::ranges::minmax_element(
      lines, {}, [](const Line& line) { return log_cost(median(line.y), Better::lower); });
  for (auto line = lines.begin(); line != lines.end(); ++line)
    line->label = line == lowest    ? line->label + " (lowest)"
                  : line == highest ? line->label + " (highest)"
                                    : "";
}

// By check. Each burn counts time from its own start, and they run one after another.
using Starts = std::map<std::string, double>;

Starts starts_of_burns(const Report& report) {
  Starts starts;
  double end_s = 0;
  for (const Result& result : report.results) {
    for (const Series& series : result.series) {
      const double start_s = starts.try_emplace(result.check, end_s).first->second;
      if (!series.times_s.empty()) end_s = std::max(end_s, start_s + series.times_s.back());
    }
  }
  return starts;
}

// A later burn goes on with the line that its GPU has.
void extend(std::vector<Line>& lines, const std::string& label, const Series& series, double start_s) {
  auto line = std::ranges::find_if(lines, [&](const Line& earlier) {
    return earlier.label == label && start_s > 0 && !earlier.x.empty() && earlier.x.back() <= start_s;
  });
  if (line == lines.end()) line = lines.insert(line, {label});
  for (const double time_s : series.times_s) line->x.push_back(start_s + time_s);
  line->y.insert(line->y.end(), series.values.begin(), series.values.end());
}

// The earliest time in the evidence of a burn that went wrong.
std::optional<LineChart::Moment> first_fault(const Report& report, const Starts& starts) {
  std::optional<LineChart::Moment> first;
  for (const Result& result : report.results) {
    if (result.series.empty() || result.status <= Status::pass) continue;
    for (const Record& record : result.evidence) {
      // Every burn meets the power cap, so only the slowdown that a finding names is a fault.
      const auto throttle = record.find("throttle");
      const bool is_named = throttle != record.end() && result.message.find(scalar_text(throttle->second) +
                                                                            " after") != std::string::npos;
      const auto time = record.find(is_named ? "first_s" : "time_s");
      if (time == record.end()) continue;
      const double seconds =
          starts.at(result.check) + std::strtod(scalar_text(time->second).c_str(), nullptr);
      if (std::isfinite(seconds) && (!first || seconds < first->x))
        first = {seconds, format("\u00a0{} {} at {:.0f} s\u00a0", devices_text(result.devices),
                                 is_named ? "slowed" : "wrong", seconds)};
    }
  }
  return first;
}

}  // namespace

Section burn_charts(const Report& report) {
  std::map<std::pair<bool, std::string>, std::vector<Line>> by_title;  // the sensors before the rates
  const Starts starts = starts_of_burns(report);
  for (const Result& result : report.results) {
    for (const Series& series : result.series)
      extend(by_title[{series.unit.ends_with("/s"), format("{}, {}", series.name, series.unit)}],
             devices_text(result.devices), series, starts.at(result.check));
  }
  const auto moment = first_fault(report, starts);
  Markup charts;
  for (auto& [title, lines] : by_title) {
    label_extremes(lines);
    const auto [least, most] = extent_of(lines, &Line::y);
    Axis time = linear_axis(0, std::max(extent_of(lines, &Line::x).to, moment ? moment->x : 0));
    for (Axis::Tick& tick : time.ticks) tick.label += " s";
    charts +=
        draw(LineChart{title.second, time, linear_axis(std::min(least, 0.9 * most), most), lines, moment});
  }
  if (charts.empty()) return {};
  std::vector<std::string> notes;
  for (const auto& [check, start_s] : starts) {
    if (start_s > 0)
      notes.push_back(
          format("{} starts at {:.0f} s. Its own findings count time from there.", check, start_s));
  }
  return {.title = "Burn telemetry over time",
          .notes = notes,
          .figure = tag("div", {{"class", "charts"}}, charts)};
}

}  // namespace gpuconform::results
