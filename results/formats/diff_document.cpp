#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "results/formats/charts.hpp"
#include "results/formats/diff_fleet.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using Kind = Column::Kind;

std::string side_text(std::string_view which, const RunSetSummary& side) {
  const std::string size =
      side.reports > 1 ? format("{} of {}, ", counted(side.reports, "report"), counted(side.nodes, "node"))
                       : "";
  return format("{}: {} ({}{}, suite {}{}{})", which, side.origin, size, first_few(side.hardware, 3),
                first_few(side.suites, 3), side.labels.empty() ? "" : ", ", first_few(side.labels, 3));
}

// Adds the model where the two sides have several.
std::string subject_of(const WorkKey& work, const Diff& diff) {
  const auto& hardware = diff.after.hardware;
  const bool one_model = hardware.size() == 1 && hardware.front().find('+') == std::string::npos;
  return one_model || work.model.empty() ? work_text(work) : format("{} ({})", work_text(work), work.model);
}

Status status_of(DiffVerdict verdict) {
  return std::array{Status::pass, Status::fail, Status::error}.at(static_cast<std::size_t>(verdict));
}

Section part_section(const Diff& diff) {
  Section section{.title = "The new side, by model and stack",
                  .columns = {{"verdict"}, {"part"}, {"nodes", Kind::number}, {"hosts"}}};
  for (const PartVerdict& part : diff.parts) {
    section.rows.push_back({{std::string(name(part.verdict)), status_of(part.verdict)},
                            {part.name},
                            {std::to_string(part.nodes.size())},
                            {first_few(part.nodes, 3)}});
  }
  return section;
}

Section stack_section(const Diff& diff) {
  Section section{.title = "What changed in the stack", .columns = {{"fact", Kind::name}, {"old"}, {"new"}}};
  for (const StackChange& change : diff.stack)
    section.rows.push_back({{change.fact}, {change.before}, {change.after}});
  if (diff.stack.empty()) section.notes = {"Nothing."};
  return section;
}

Section defect_section(const Diff& diff) {
  Section section{.title = "Library defects, by version",
                  .columns = {{"known in"}, {"defect", Kind::name}, {"harm"}}};
  for (const DefectChange& change : diff.defects) {
    const Status status = change.side == DefectChange::Side::after ? Status::known : Status::pass;
    section.rows.push_back({{format("{} only", name(change.side)), status}, {change.id}, {change.message}});
  }
  return section;
}

// The changes for which `key_of` gives the same, in the order of the first of each.
template <class Change>
std::vector<std::vector<const Change*>> grouped(const std::vector<Change>& changes, const auto& key_of) {
  std::vector<std::vector<const Change*>> groups;
  std::map<decltype(key_of(changes.front())), std::size_t> places;
  for (const Change& change : changes) {
    const auto [place, is_new] = places.try_emplace(key_of(change), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&change);
  }
  return groups;
}

// A new driver can change hundreds of results: those that have one cause, or else read alike, share a row.
Section status_section(const Diff& diff) {
  Section section{.title = "Results",
                  .columns = {{"change"}, {"check", Kind::name}, {"old"}, {"new"}, {"cause"}, {"message"}}};
  const auto key_of = [](const StatusChange& change) {
    return std::pair(change.event, change.cause.empty()
                                       ? std::vector{change.before, change.after, change.message}
                                       : std::vector{change.cause});
  };
  for (const auto& changes : grouped(diff.statuses, key_of)) {
    const StatusChange& first = *changes.front();
    std::vector<std::string> checks;
    for (const StatusChange* change : changes) checks.push_back(subject_of(change->work, diff));
    const Status status = is_regression(first.event)      ? Status::fail
                          : first.event <= Event::excused ? Status::warn
                                                          : Status::pass;
    section.rows.push_back({{std::string(name(first.event)), status},
                            {first_few(checks, 2)},
                            {first.before},
                            {first.after},
                            {first.cause},
                            {first.cause.ends_with(first.message) ? "" : first.message}});
  }
  return section;
}

Status status_of(Shift shift) {
  return std::array{Status::fail, Status::warn, Status::pass, Status::skip}.at(
      static_cast<std::size_t>(shift));
}

// The error of a result that has gone wrong, or is mended, says no more than its row does.
Section accuracy_section(const Diff& diff, Section::Start start) {
  const bool explained = start == Section::Start::folded;
  std::set<WorkKey> changed;
  for (const StatusChange& change : diff.statuses) changed.insert(change.work);
  Section section{.title = explained ? "Accuracy of the results that have changed" : "Accuracy",
                  .columns = {{"change"},
                              {"check", Kind::name},
                              {"metric", Kind::name},
                              {"old", Kind::number},
                              {"new", Kind::number}},
                  .start = start};
  for (const ErrorChange& change : diff.errors) {
    if (changed.contains(change.measure.work) != explained) continue;
    section.rows.push_back({{std::string(name(change.shift)), status_of(change.shift)},
                            {subject_of(change.measure.work, diff)},
                            {change.measure.metric},
                            {error_text(change.before)},
                            {error_text(change.after)}});
  }
  return section;
}

// Speeds of one family that have moved alike on the same GPUs have one cause. The worst stands for all.
enum class Table : std::uint8_t { speed, compiling, others, unchanged };

struct SpeedRow {
  Table table;
  const SpeedChange* change;
  std::size_t others = 0;  // that it stands for
};

std::vector<SpeedRow> speed_rows(const Diff& diff) {
  const auto key_of = [](const SpeedChange& change) {
    return std::tuple(change.shift, change.topic, family_of(change.measure.work.check),
                      change.measure.work.model, change.part, change.basis, change.devices);
  };
  std::vector<SpeedRow> rows;
  for (const auto& changes : grouped(diff.speeds, key_of)) {
    for (const SpeedChange* change : changes) {
      if (change->shift == Shift::same) {
        rows.push_back({Table::unchanged, change});
      } else if (change != changes.front()) {
        rows.push_back({Table::others, change});
      } else {
        rows.push_back({change->topic == Topic::compiling ? Table::compiling : Table::speed, change,
                        changes.size() - 1});
      }
    }
  }
  return rows;
}

std::string metric_text(const SpeedChange& change) {
  if (change.basis == Basis::typical) return change.measure.metric;
  return format("{} of {}", change.measure.metric,
                change.devices.empty() ? "the slowest GPU" : devices_text(change.devices));
}

Strip strip_of(const SpeedChange& change) {
  const auto speed = [&](double ratio) { return as_speed(ratio, change.measure.better); };
  return {.whisker = {{speed(change.ratio.low), speed(change.ratio.high)}},
          .dots = {speed(change.ratio.value)},
          .limit = speed(change.least_ratio),
          .status = status_of(change.shift)};
}

Section speed_section(const Diff& diff, Table table, std::string title) {
  constexpr std::array words{"slower", "unclear", "faster", "same"};
  std::vector<SpeedRow> rows = speed_rows(diff);
  std::erase_if(rows, [&](const SpeedRow& row) { return row.table != table; });
  std::vector<double> marks;
  for (const SpeedRow& row : rows) {
    const Strip strip = strip_of(*row.change);
    marks.insert(marks.end(), {strip.whisker->from, strip.whisker->to, *strip.limit});
  }
  const Axis axis = speed_axis(marks, "old");
  Section section{
      .title = std::move(title),
      .columns = {{"change"},
                  {"check", Kind::name},
                  {"metric", Kind::detail},
                  {"old", Kind::number},
                  {"new", Kind::number},
                  {"new/old (95% interval)", Kind::number},
                  {"", Kind::figure, draw_labels(axis)},
                  {"also", Kind::detail},
                  {"only in", Kind::detail}},
      .legend = "The dot is the new speed, the thin line its interval, and the upright line the threshold.",
      .start = table >= Table::others ? Section::Start::folded : Section::Start::open};
  for (const SpeedRow& row : rows) {
    const SpeedChange& change = *row.change;
    const auto with_unit = [&](double value) { return format("{} {}", rounded(value), change.measure.unit); };
    section.rows.push_back(
        {{words.at(static_cast<std::size_t>(change.shift)), status_of(change.shift)},
         {subject_of(change.measure.work, diff)},
         {metric_text(change)},
         {with_unit(change.before)},
         {with_unit(change.after)},
         {ratio_text(change.ratio)},
         {.figure = draw(strip_of(change), axis)},
         {row.others > 0 ? format("{} more of {}", row.others, family_of(change.measure.work.check)) : ""},
         {change.part}});
  }
  return section;
}

const char* advice_for(const Diff& diff) {
  if (diff.verdict == DiffVerdict::pass)
    return diff.caveats.empty() ? "The new side is no worse than the old." : "Mind the caveats.";
  if (diff.verdict == DiffVerdict::incomplete) return "That is no pass: see the caveats.";
  return diff.stack.empty() ? "The stack is the same, so run it again, and look at the hardware and its load."
                            : "Hold the change back, and undo its parts one at a time.";
}

Section caveat_section(const Diff& diff) {
  Section section{"Caveats", diff.caveats};
  if (std::ranges::count(diff.speeds, Shift::unclear, &SpeedChange::shift) > 0)
    section.notes.emplace_back(
        "An unclear speed looks slower, but scatters too much to tell. Compare more runs or nodes.");
  for (const std::string& damage : diff.damage) section.notes.push_back("Left out: " + damage);
  return section;
}

}  // namespace

Document document_of(const Diff& diff) {
  const auto verdict = static_cast<std::size_t>(diff.verdict);
  return {
      .title = "gpuconform diff",
      .subjects = {side_text("old", diff.before), side_text("new", diff.after)},
      .verdict = std::array{"PASS", "REGRESSION", "INCOMPLETE"}.at(verdict),
      .status = status_of(diff.verdict),
      .summary = format("{} {}", summary_text(diff), advice_for(diff)),
      .conclusions = conclusions_of(diff),
      .sections = {stack_section(diff), part_section(diff), status_section(diff),
                   accuracy_section(diff, Section::Start::open), speed_section(diff, Table::speed, "Speed"),
                   speed_section(diff, Table::compiling, "Compile latency"), defect_section(diff),
                   caveat_section(diff), accuracy_section(diff, Section::Start::folded),
                   speed_section(diff, Table::others, "The other speeds that have changed"),
                   speed_section(diff, Table::unchanged, "Speeds without a change that matters")}};
}

}  // namespace gpuconform::results
