#include <algorithm>

#include "results/fleet/news.hpp"
#include "results/formats/diff_fleet.hpp"
#include "results/formats/fleet_charts.hpp"
#include "results/formats/fleet_words.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

using Kind = Column::Kind;

std::string gpu_text(const Place& place) { return place.gpu ? std::to_string(*place.gpu) : "all"; }
std::string and_more(std::size_t count) { return count > 1 ? format(" (and {} more)", count - 1) : ""; }

Section news_section(const Fleet& fleet) {
  if (!fleet.news) return {};
  Section section{.title = "New since the night before",
                  .columns = {{"what"}, {"hosts", Kind::name}, {"finding"}}};
  for (const Headline& news : fleet.news->fresh)
    section.rows.push_back({{news.kind, news.status}, {hosts_text(news.hosts)}, {news.text}});
  for (const Headline& news : fleet.news->gone)
    section.rows.push_back({{"over: " + news.kind, Status::pass}, {hosts_text(news.hosts)}, {news.text}});
  if (section.rows.empty()) section.notes = {"Nothing."};
  return section;
}

Section next_steps(const Fleet& fleet) {
  Section section{"Next steps"};
  if (const std::string hosts = fleet.hosts_to_drain(); !hosts.empty())
    section.commands.push_back(
        {"Drain the failing and slow nodes",
         format("scontrol update NodeName={} State=DRAIN Reason=gpuconform", shell_quoted(hosts))});
  if (const std::string hosts = fleet.software_hosts(); !hosts.empty())
    section.commands.push_back({"Change the software or the environment of these, and keep them", hosts});
  if (const std::string hosts = fleet.incomplete_hosts(); !hosts.empty())
    section.commands.push_back({"Test these again", hosts});
  if (const std::string hosts = fleet.missing_hosts(); !hosts.empty())
    section.commands.push_back({"Find out why these have not reported", hosts});
  if (const std::string hosts = fleet.odd_stack_hosts(); !hosts.empty())
    section.commands.push_back({"Bring the stack of these into line", hosts});
  return section;
}

Section group_section(const Fleet& fleet) {
  Section section{.title = "Groups",
                  .columns = {{"model"},
                              {"driver"},
                              {"toolkit"},
                              {"arch"},
                              {"nodes", Kind::number},
                              {"GPUs", Kind::number},
                              {"hosts", Kind::name}}};
  for (const FleetGroup& group : fleet.groups)
    section.rows.push_back({{group.model},
                            {group.key.driver},
                            {group.key.toolkit},
                            {group.key.arch},
                            {std::to_string(group.hosts.size())},
                            {std::to_string(group.gpus)},
                            {hosts_text(group.hosts)}});
  return section;
}

Section troubled_section(const Fleet& fleet) {
  Section section{
      .title = "Failing and incomplete nodes",
      .columns = {{"verdict"}, {"host", Kind::name}, {"cause"}, {"since", Kind::date}, {"finding"}}};
  for (const UnhealthyNode& node : fleet.unhealthy)
    section.rows.push_back(
        {{std::string(name(node.verdict)), node.verdict == Verdict::fail ? Status::fail : Status::error},
         {node.host},
         {node.cause ? std::string(name(*node.cause)) : ""},
         {node.since},
         {node.because.empty() ? node.trouble : format("{}; {}", node.trouble, node.because)}});
  return section;
}

Section recurring_section(const Fleet& fleet) {
  constexpr std::size_t most_dates = 10;
  Section section{.title = "Wrong answers that recur",
                  .columns = {{"host", Kind::name},
                              {"GPU", Kind::number},
                              {"checks", Kind::name},
                              {"UUID", Kind::detail},
                              {"dates"}}};
  for (const Failure& failure : fleet.recurring) {
    const auto latest = std::span(failure.dates).last(std::min(failure.dates.size(), most_dates));
    const std::size_t earlier = failure.dates.size() - latest.size();
    section.rows.push_back({{failure.place.host},
                            {gpu_text(failure.place)},
                            {first_few(failure.checks, 2), Status::fail},
                            {failure.place.uuid},
                            {join(latest, " ") + (earlier > 0 ? format(" and {} earlier", earlier) : "")}});
  }
  return section;
}

Section lost_section(const Fleet& fleet) {
  Section section{
      .title = "Lost GPUs",
      .columns = {{"host", Kind::name}, {"GPU", Kind::number}, {"since", Kind::date}, {"UUID", Kind::name}}};
  for (const LostGpu& lost : fleet.lost)
    section.rows.push_back(
        {{lost.place.host}, {gpu_text(lost.place)}, {lost.since, Status::fail}, {lost.place.uuid}});
  return section;
}

Section missing_section(const Fleet& fleet) {
  std::map<std::string, std::vector<std::string>, std::greater<>> by_date;
  for (const MissingHost& host : fleet.missing) by_date[host.last_report.substr(0, 10)].push_back(host.host);
  Section section{.title = "Hosts that did not report", .columns = {{"hosts", Kind::name}, {"last report"}}};
  for (const auto& [date, hosts] : by_date)
    section.rows.push_back({{hosts_text(hosts)}, {date.empty() ? "none" : date, Status::error}});
  return section;
}

Section counter_section(const Fleet& fleet) {
  Section section{.title = "Error counts that have grown within a week",
                  .columns = {{"host", Kind::name},
                              {"GPU", Kind::number},
                              {"count", Kind::name},
                              {"now", Kind::number},
                              {"growth", Kind::number},
                              {"last on", Kind::date}}};
  for (const GrowingCounter& growing : fleet.counters)
    section.rows.push_back({{growing.place.host},
                            {gpu_text(growing.place)},
                            {growing.counter},
                            {std::to_string(growing.value)},
                            {format("+{}", growing.growth), Status::warn},
                            {growing.date}});
  return section;
}

Section warning_section(const Fleet& fleet) {
  Section section{
      .title = "Warnings",
      .columns = {{"check", Kind::name}, {"hosts", Kind::name}, {"since", Kind::date}, {"finding"}}};
  for (const Warning& warning : fleet.warnings)
    section.rows.push_back(
        {{warning.check, Status::warn}, {hosts_text(warning.hosts)}, {warning.since}, {warning.message}});
  return section;
}

Section slow_stack_section(const Fleet& fleet) {
  Section section{.title = "Slow stacks",
                  .columns = {{"hosts", Kind::name},
                              {"worst speed", Kind::name},
                              {"change", Kind::number},
                              {"from the faster nodes to these"}}};
  for (const SlowStack& stack : fleet.slow_stacks)
    section.rows.push_back({{hosts_text(stack.hosts)},
                            {measure_text(stack.worst.measure) + and_more(stack.slow_speeds)},
                            {change_text(stack.worst.ratio), Status::fail},
                            {changes_text(stack.differences)}});
  return section;
}

Section slow_section(const Fleet& fleet) {
  Section section{.title = "Slow GPUs",
                  .columns = {{"host", Kind::name},
                              {"GPU", Kind::number},
                              {"worst speed", Kind::name},
                              {"value", Kind::number},
                              {"group", Kind::number},
                              {"change", Kind::number},
                              {"deviations", Kind::number},
                              {"slow speeds", Kind::detail},
                              {"on", Kind::date},
                              {"UUID", Kind::detail}}};
  for (const FleetEntry& entry : fleet.slow) {
    const Ranking& worst = *entry.ranking;
    section.rows.push_back({{entry.host},
                            {gpu_text(entry)},
                            {measure_text(worst.measure) +
                             (drains(entry.cause_of_slowness()) ? "" : ", held back by a setting")},
                            {value_text(worst.value, worst.measure)},
                            {rounded(worst.median)},
                            {change_text(worst.ratio), Status::fail},
                            {rounded(worst.deviations)},
                            {std::to_string(entry.slow_speeds)},
                            {worst.date},
                            {entry.uuid}});
  }
  return section;
}

Section stack_section(const Fleet& fleet) {
  Section section{.title = "Stacks that differ from their group's",
                  .columns = {{"hosts", Kind::name}, {"fact", Kind::name}, {"value"}, {"usual"}}};
  for (const ConfigOutlier& odd : fleet.config_outliers)
    section.rows.push_back({{hosts_text(odd.hosts)}, {odd.fact}, {odd.value, Status::warn}, {odd.usual}});
  return section;
}

Section trend_section(const Fleet& fleet) {
  Section section{.title = "Steps and drifts",
                  .columns = {{"where", Kind::name},
                              {"when", Kind::date},
                              {"worst speed", Kind::name},
                              {"change", Kind::number},
                              {"what changed in the stack", Kind::detail}},
                  .figure = trend_charts(fleet)};
  for (const Trend& trend : fleet.trends) {
    section.rows.push_back({{places_text(trend)},
                            {format("{} {} {}", name(trend.shape),
                                    trend.shape == Trend::Shape::step ? "on" : "since", trend.date)},
                            {measure_text(trend.worst.measure) + and_more(trend.slow_speeds)},
                            {change_text(trend.ratio), Status::fail},
                            {trend.changes.empty() ? "nothing" : changes_text(trend.changes)}});
  }
  return section;
}

std::string summary_of(const Fleet& fleet) {
  const std::size_t failing = std::ranges::count(fleet.unhealthy, Verdict::fail, &UnhealthyNode::verdict);
  const std::size_t slow_gpus =
      std::ranges::count_if(fleet.slow, [](const FleetEntry& entry) { return entry.gpu.has_value(); });
  const std::size_t steps = std::ranges::count(fleet.trends, Trend::Shape::step, &Trend::shape);
  std::vector<std::string> parts;
  for (const auto& [count, noun] : {std::pair{failing, "failing node"},
                                    {slow_gpus, "slow GPU"},
                                    {fleet.slow.size() - slow_gpus, "slow node"},
                                    {fleet.slow_stacks.size(), "slow stack"},
                                    {steps, "step"},
                                    {fleet.trends.size() - steps, "drift"},
                                    {fleet.odd_hosts().size(), "odd stack"},
                                    {fleet.unhealthy.size() - failing, "incomplete node"},
                                    {fleet.missing.size(), "missing host"},
                                    {fleet.damage.size(), "damaged file"}}) {
    if (count > 0) parts.push_back(counted(count, noun));
  }
  return format("{} among {}.{}", parts.empty() ? "no outlier" : join(parts, ", "),
                counted(fleet.nodes(), "node"), fleet.counters.empty() ? "" : " Mind the error counts.");
}

std::string subject_of(const Fleet& fleet) {
  std::size_t gpus = 0;
  for (const FleetGroup& group : fleet.groups) gpus += group.gpus;
  return format("{} with {}, from {}{}{}{}", counted(fleet.nodes(), "node"), counted(gpus, "GPU"),
                counted(fleet.reports, "report"),
                fleet.runs < fleet.reports ? " of " + counted(fleet.runs, "run") : "",
                fleet.nights > 1 ? format(" in {} nights", fleet.nights) : "",
                fleet.newest.empty() ? "" : ", up to " + fleet.newest);
}

}  // namespace

Document document_of(const Fleet& fleet) {
  const auto verdict = static_cast<std::size_t>(fleet.verdict);
  Section caveats{"Caveats", fleet.caveats};
  for (const std::string& damage : fleet.damage) caveats.notes.push_back("Left out: " + damage);
  Document document{.title = "gpuconform fleet",
                    .subjects = {subject_of(fleet)},
                    .verdict = std::array{"PASS", "OUTLIERS", "INCOMPLETE"}.at(verdict),
                    .status = std::array{Status::pass, Status::fail, Status::error}.at(verdict),
                    .summary = summary_of(fleet),
                    .conclusions = conclusions_of(fleet),
                    .sections = {news_section(fleet), next_steps(fleet), calendar_section(fleet.calendar),
                                 troubled_section(fleet), recurring_section(fleet), lost_section(fleet),
                                 slow_section(fleet), slow_stack_section(fleet), trend_section(fleet),
                                 stack_section(fleet), missing_section(fleet), counter_section(fleet),
                                 warning_section(fleet), group_section(fleet), caveats}};
  std::ranges::move(course_sections(fleet), std::back_inserter(document.sections));
  std::ranges::transform(fleet.groups, std::back_inserter(document.sections), spread_section);
  return document;
}

}  // namespace gpuconform::results
