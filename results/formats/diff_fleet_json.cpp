#include "results/formats/diff_fleet.hpp"
#include "results/report_fields.hpp"

// The JSON field names of a diff and of a fleet. They are a public contract: add to them, never change them.
namespace gpuconform::results {

using json::FieldWriter;

void fields(FieldWriter& field, const WorkKey& work) {
  field.always("check", work.check);
  field.always("parameters", work.parameters);
  field.always("model", work.model);
  field("gpus", work.gpus);
}

void fields(FieldWriter& field, const MetricKey& measure) {
  fields(field, measure.work);
  field.always("metric", measure.metric);
  field.always("unit", measure.unit);
  field("better", measure.better);
}

void fields(FieldWriter& field, const RunSetSummary& side) {
  field.always("path", side.origin);
  field("reports", side.reports);
  field("nodes", side.nodes);
  field.always("hardware", side.hardware);
  field.always("suites", side.suites);
  field.always("labels", side.labels);
}

void fields(FieldWriter& field, const PartVerdict& part) {
  field.always("name", part.name);
  field.always("hosts", part.nodes);
  field("verdict", part.verdict);
}

void fields(FieldWriter& field, const StackChange& change) {
  field.always("fact", change.fact);
  field.always("old", change.before);
  field.always("new", change.after);
}

void fields(FieldWriter& field, const DefectChange& change) {
  field("only_in", change.side);
  field.always("id", change.id);
  field.always("message", change.message);
  field.always("workaround", change.workaround);
  field.always("source", change.source);
}

void fields(FieldWriter& field, const StatusChange& change) {
  fields(field, change.work);
  field("change", change.event);
  field("regression", is_regression(change.event));
  field.always("old", change.before);
  field.always("new", change.after);
  field.always("message", change.message);
  field("cause", change.cause);
}

void fields(FieldWriter& field, const ErrorChange& change) {
  fields(field, change.measure);
  field("change", change.shift);
  field("regression", change.shift == Shift::worse);
  field("old", change.before.value);
  field("new", change.after.value);
  field("old_share_of_limit", change.before.share_of_limit);
  field("new_share_of_limit", change.after.share_of_limit);
}

void fields(FieldWriter& field, const SpeedChange& change) {
  fields(field, change.measure);
  field("change", change.shift);
  field("regression", change.shift == Shift::worse);
  field("basis", change.basis);
  field("devices", change.devices);
  field("part", change.part);
  field("old", change.before);
  field("new", change.after);
  field("ratio", change.ratio.value);
  field("interval", std::vector{change.ratio.low, change.ratio.high});
  field("least_ratio", change.least_ratio);
}

void fields(FieldWriter& field, const Diff& diff) {
  field("verdict", diff.verdict);
  field("regressions", diff.regressions());
  field("old", diff.before);
  field("new", diff.after);
  field.always("parts", diff.parts);
  field.always("stack", diff.stack);
  field.always("defects", diff.defects);
  field.always("statuses", diff.statuses);
  field.always("accuracy", diff.errors);
  field.always("speeds", diff.speeds);
  field.always("caveats", diff.caveats);
  field.always("damaged", diff.damage);
}

void fields(FieldWriter& field, const Distribution& distribution) {
  fields(field, distribution.measure);
  field("count", distribution.count);
  field("median", distribution.median);
  field("worst", distribution.worst);
  field("best", distribution.best);
  field("deviation", distribution.deviation);
}

void fields(FieldWriter& field, const FleetGroup& group) {
  field("key", group.key);
  field("model", group.model);
  field("hosts", group.hosts);
  field("gpus", group.gpus);
  field.always("speeds", group.distributions);
}

void fields(FieldWriter& field, const UnhealthyNode& node) {
  field("host", node.host);
  field("verdict", node.verdict);
  field("cause", node.trouble);
  field("proved_cause", node.cause);
  field("because", node.because);
  field("file", node.file);
  field("since", node.since);
}

void fields(FieldWriter& field, const Place& place) {
  field("host", place.host);
  field("gpu", place.gpu);
  field("uuid", place.uuid);
}

void fields(FieldWriter& field, const Failure& failure) {
  fields(field, failure.place);
  field("checks", failure.checks);
  field("cause", failure.cause);
  field("finding", failure.trouble);
  field("because", failure.because);
  field("file", failure.file);
  field("dates", failure.dates);
}

void fields(FieldWriter& field, const Warning& warning) {
  field("check", warning.check);
  field.always("message", warning.message);
  field("hosts", warning.hosts);
  field("since", warning.since);
}

void fields(FieldWriter& field, const LostGpu& lost) {
  fields(field, lost.place);
  field("since", lost.since);
}

void fields(FieldWriter& field, const MissingHost& missing) {
  field("host", missing.host);
  field("last_report", missing.last_report);
}

void fields(FieldWriter& field, const GrowingCounter& growing) {
  fields(field, growing.place);
  field("counter", growing.counter);
  field("value", growing.value);
  field("growth", growing.growth);
  field("date", growing.date);
}

void fields(FieldWriter& field, const Headline& headline) {
  field("kind", headline.kind);
  field("hosts", headline.hosts);
  field.always("finding", headline.text);
}

void fields(FieldWriter& field, const ConfigOutlier& odd) {
  field.always("fact", odd.fact);
  field.always("value", odd.value);
  field.always("usual", odd.usual);
  field("hosts", odd.hosts);
}

void fields(FieldWriter& field, const Ranking& ranking) {
  fields(field, ranking.measure);
  field("value", ranking.value);
  field("median", ranking.median);
  field("ratio", ranking.ratio);
  field("deviations", ranking.deviations);
  field("date", ranking.date);
}

void fields(FieldWriter& field, const SlowStack& stack) {
  field("model", stack.model);
  field("hosts", stack.hosts);
  field.always("differences", stack.differences);
  field("slow_speeds", stack.slow_speeds);
  field("worst", stack.worst);
}

void fields(FieldWriter& field, const Course& course) {
  fields(field, course.measure);
  field("model", course.model);
  field.always("dates", course.dates);
  field.always("values", course.values);
}

void fields(FieldWriter& field, const Trend& trend) {
  field("shape", trend.shape);
  field("date", trend.date);
  field("whole_fleet", trend.of_whole_fleet);
  field("ratio", trend.ratio);
  field("slow_speeds", trend.slow_speeds);
  field.always("stack", trend.changes);
  field("places", trend.places);
  field("worst", trend.worst);
}

// A drift, with the GPU that it is of.
struct GpuDrift {
  const FleetEntry* gpu;
};

void fields(FieldWriter& field, const FleetEntry& entry) {
  fields(field, static_cast<const Place&>(entry));
  field("model", entry.model);
  field("slow_speeds", entry.slow_speeds);
  field("cause", entry.cause_of_slowness());
  field("worst", entry.ranking);
}

void fields(FieldWriter& field, const GpuDrift& of) {
  const Drift& drift = *of.gpu->drift;
  fields(field, static_cast<const Place&>(*of.gpu));
  fields(field, drift.measure);
  field("ratio", drift.ratio);
  field("matters", drift.matters());
  field("history", drift.history);
}

void fields(FieldWriter& field, const Fleet& fleet) {
  field("verdict", fleet.verdict);
  field("reports", fleet.reports);
  field("runs", fleet.runs);
  field("nights", fleet.nights);
  field("newest", fleet.newest);
  field("nodes", fleet.nodes());
  field.always("hostlist", fleet.hosts_to_drain());
  field.always("software_hostlist", fleet.software_hosts());
  field.always("incomplete_hostlist", fleet.incomplete_hosts());
  field.always("odd_stack_hostlist", fleet.odd_stack_hosts());
  field.always("missing_hostlist", fleet.missing_hosts());
  field.always("new", fleet.news.value_or(News{}).fresh);
  field.always("gone", fleet.news.value_or(News{}).gone);
  field.always("troubled", fleet.unhealthy);
  field.always("failures", fleet.failures);
  field.always("recurring", fleet.recurring);
  field.always("lost_gpus", fleet.lost);
  field.always("missing", fleet.missing);
  field.always("warnings", fleet.warnings);
  field.always("counters", fleet.counters);
  field.always("slow", fleet.slow);
  field.always("slow_stacks", fleet.slow_stacks);
  field.always("trends", fleet.trends);
  field.always("odd_stacks", fleet.config_outliers);
  field.always("caveats", fleet.caveats);
  field.always("damaged", fleet.damage);
  field.always("groups", fleet.groups);
  field.always("history", fleet.courses);
  std::vector<GpuDrift> drifts;
  for (const FleetEntry* gpu : fleet.by_drift()) drifts.push_back({gpu});
  field.always("drift", drifts);
}

std::string to_json(const Diff& diff) { return json::dump(json::encode(diff), 1) + '\n'; }
std::string to_json(const Fleet& fleet) { return json::dump(json::encode(fleet), 1) + '\n'; }

}  // namespace gpuconform::results
