#include "results/formats/assessment.hpp"

#include "results/formats/burn_charts.hpp"
#include "results/formats/formats.hpp"
#include "results/formats/metric_charts.hpp"
#include "results/formats/terminal.hpp"
#include "results/formats/ticket.hpp"
#include "results/policy/causes.hpp"
#include "results/policy/siblings.hpp"
#include "results/store.hpp"
#include "testing/invented_reports.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::results {
namespace {

Report recorded(const std::string& name) {
  return read_report(testing::in_source("results/recorded/" + name));
}

Report healthy_with(Result result) {
  Report report = recorded("healthy/h100_quick_01.json");
  if (result.check.empty()) result.check = "matmul.throughput/bf16";
  result.devices = {0};
  result.message = "the finding";
  report.results.push_back(std::move(result));
  conclude(report);
  return report;
}

TEST_CASE("Each kind of finding changes the answer that it bears on, and no other", "[assessment]") {
  using enum Status;
  struct Example {
    Result finding;
    const char* summary;
    const char* next_step;
  };
  const std::vector<Example> examples{
      {{.status = pass}, "Hardware: sound. Software: sound. Speed: fast enough.", "Use the node."},
      {{.status = fail, .symptoms = {"wrong value"}, .cause = Cause::gpu},
       "Hardware: faulty. Software: sound. Speed: fast enough.",
       "out of service"},
      {{.status = fail}, "Hardware: suspect. Software: unknown. Speed: fast enough.", "replay"},
      {{.status = fail, .metrics = {{"share_of_peak", "", Better::higher, 0.4, 0.5}}},
       "Hardware: suspect. Software: unknown. Speed: too slow.",
       "replay"},
      {{.status = fail, .symptoms = {"slow"}, .cause = Cause::gpu},
       "Hardware: faulty. Software: sound. Speed: too slow.",
       "out of service"},
      {{.status = warn, .symptoms = {std::string(trailing_symptom)}},
       "Hardware: sound. Software: sound. Speed: needs a look.",
       "1 warning"},
      {{.status = warn, .symptoms = {"hot"}, .cause = Cause::host},
       "Hardware: needs a look. Software: sound. Speed: fast enough.",
       "1 warning"},
      {{.status = fail, .cause = Cause::library},
       "Hardware: sound. Software: faulty. Speed: fast enough.",
       "Keep the node"},
      {{.check = "expect.speed/memory.bandwidth", .status = fail, .cause = Cause::environment},
       "Hardware: sound. Software: faulty. Speed: too slow.",
       "change the environment"},
      {{.status = known, .known_as = "cublas-split-sum", .cause = Cause::library},
       "Hardware: sound. Software: 1 known defect. Speed: fast enough.",
       "Use the node."},
      {{.status = known, .known_as = "matmul.*", .advice = "Waived by this site: r", .cause = Cause::gpu},
       "Hardware: waived. Software: sound. Speed: fast enough.",
       "Use the node."},
      {{.status = pass, .confounders = {{.reason = "the GPU is busy"}}},
       "Hardware: sound. Software: sound. Speed: partly judged.",
       "Use the node."},
      {{.status = error},
       "Hardware: partly tested. Software: partly tested. Speed: fast enough.",
       "run again"}};
  for (const auto& [finding, summary, next_step] : examples) {
    const Assessment assessment = assess(healthy_with(finding));
    CHECK(assessment.summary() == summary);
    CHECK_THAT(assessment.next_step, mentions(next_step));
  }
}

TEST_CASE("What was not tested is said, and is never called sound", "[assessment]") {
  CHECK(assess({}).summary() == "Hardware: unknown. Software: unknown. Speed: unknown.");
  Report report = healthy_with({.check = "eigh.residual", .status = Status::error});
  report.node.gpus.push_back(report.node.gpus.front());
  CHECK_THAT(join(assess(report).untested, "; "),
             Catch::Matchers::StartsWith("GPU 1; eigh.residual (the finding)") &&
                 mentions("links between GPUs") && mentions("sustained load") && !mentions("GPU memory") &&
                 !mentions("stack."));
  CHECK_THAT(join(assess(recorded("h100_stress.json")).untested, "; "), !mentions("sustained load"));
  for (Result& result : report.results) result.confounders = {{.reason = "the GPU is busy"}};
  CHECK(assess(report).speed.word == "not judged");
}

TEST_CASE("A stored report, which names no causes, does not blame the hardware for the software",
          "[assessment]") {
  CHECK(assess(recorded("h100_full.json")).summary() ==
        "Hardware: sound. Software: 5 known defects. Speed: fast enough.");
  CHECK(assess(recorded("h100_quick_launch_blocking.json"))
            .summary()
            .starts_with("Hardware: sound. Software: needs a look."));
}

TEST_CASE("A pass with a warning is not green", "[assessment]") {
  const Report report = healthy_with({.status = Status::warn, .symptoms = {std::string(trailing_symptom)}});
  CHECK_THAT(to_html(report), mentions(R"(class="verdict warn")") && mentions("Speed: needs a look"));
  CHECK_THAT(results_text(report, Colour::off),
             mentions("Speed       needs a look: matmul.throughput/bf16 on GPU 0: the finding\n"));
}

TEST_CASE("A known defect is one line, and its detail is folded", "[assessment]") {
  const Report report = recorded("h100_full.json");
  const std::string brief = findings_text(report, Colour::off);
  CHECK(std::ranges::count(brief, '\n') == 6);
  CHECK_THAT(brief, mentions("known cusolver-order: Its divide") && !mentions("wrong at n"));
  CHECK_THAT(findings_text(report, Colour::off, Detail::every_result),
             mentions("wrong at n") && mentions("replay"));
  Report replay = report;
  std::erase_if(replay.results, [](const Result& r) { return r.check != "collectives.lone_average"; });
  CHECK_THAT(findings_text(replay, Colour::off), mentions("Average in place"));
  for (const std::string& page : {to_html(report), to_markdown(report)}) {
    CHECK(page.find("<details") < page.find("cusolver-constant"));
    CHECK(page.find("cusolver-constant") < page.find("wrong at n"));
  }
}

TEST_CASE("Evidence, health and a search's coverage are tables", "[assessment]") {
  Report report = healthy_with(
      {.status = Status::fail,
       .evidence = {{{"row", std::int64_t{3}}, {"sm", std::int64_t{17}}},
                    {{"row", std::int64_t{4}}, {"sm", std::int64_t{17}}},
                    {{"recurs", true}}},
       .output = "one\ntwo",
       .experiments = {{Experiment::Kind::other_route, "at -O0", {0}, Experiment::Outcome::right}}});
  report.node.gpus.front().xids = {48, 79};
  CHECK_THAT(to_markdown(report), mentions("| row | sm |\n| --- | --- |\n| 3 | 17 |\n| 4 | 17 |") &&
                                      mentions("| recurs | true |") && mentions("    one\n    two\n") &&
                                      mentions("| another route: at -O0 | GPU 0 | right |") &&
                                      mentions("| 48, 79 |"));
  CHECK_THAT(to_html(report), mentions(">17</td>") && !mentions("sm=17"));
  CHECK_THAT(to_markdown(recorded("defects/h200_generated.json")),
             mentions("| matmul.generated/gemm | 1420 | 5495 | 2 | 80 |"));
}

TEST_CASE("A report's Markdown keeps text as text, and fits a comment", "[assessment]") {
  Report report = testing::generated_report({.gpus = 8});
  for (int count = 0; Result & result : report.results) {
    result.status = count % 2 == 0 ? Status::fail : Status::known;
    result.message = result.known_as = format("{} {}", ++count, std::string(200, 'x'));
  }
  CHECK(to_markdown(report).size() < 65536);
  CHECK_THAT(to_markdown(report), mentions("more, which --format html shows"));

  report = testing::generated_report({});
  testing::fill_with(report, std::string(testing::awkward_text));
  for (const std::string& line : split(to_markdown(report), '\n')) {
    if (!line.starts_with("    ")) CHECK_THAT(line, !mentions("<script") && !mentions("[a](b)"));
  }
  const std::string text = to_markdown(report) + ticket_text(report, {});
  CHECK((printable_lines(text) == text));
}

TEST_CASE("A failed burn marks its first fault, and only a speed that is too low is red", "[assessment]") {
  const auto share = [](double value) { return Metric{"share_of_peak", "", Better::higher, value, 0.5}; };
  Report report{.node = {.gpus = {{}}}};
  testing::add_burn(report);
  Result& burn = report.results.front();
  burn.metrics = {sampled("fp16", "TFLOP/s", Better::higher, {700}), share(0.8),
                  sampled("fp64", "TFLOP/s", Better::higher, {60}), share(0.9)};
  burn.evidence = {{{"time_s", 42.0}}, {{"time_s", 30.0}}, {{"throttle", "power cap"}, {"first_s", 1.0}}};
  CHECK_THAT(burn_charts(report).figure.source(), !mentions("moment"));
  burn.status = Status::fail;
  CHECK_THAT(burn_charts(report).figure.source(), mentions("GPU 0 wrong at 30"));
  const auto is_red = [&](std::size_t row) {
    return throughput_chart(report).rows.at(row).at(2).figure.source().find("strip fail") !=
           std::string::npos;
  };
  CHECK((!is_red(0) && !is_red(1)));
  burn.metrics.back().value = 0.4;
  CHECK((!is_red(0) && is_red(1)));
}

TEST_CASE("A ticket starts with what its reader asks for first", "[assessment]") {
  const auto first_line = [](const Report& report) { return split(ticket_text(report, {}), '\n').front(); };
  Report report =
      healthy_with({.status = Status::warn, .cause = Cause::library, .components = {{"cublas", "13.1.0"}}});
  CHECK(first_line(report) == "cublas 13.1.0: matmul.throughput/bf16: the finding");
  report.node.gpus.front().serial = "1320";
  report.results.push_back(
      {.check = "units.fp32", .devices = {0}, .status = Status::fail, .cause = Cause::gpu});
  CHECK(first_line(report).starts_with("Serial 1320 "));
  report.node.gpus.front().serial.clear();
  CHECK(first_line(report).starts_with(report.node.gpus.front().uuid));
  CHECK(first_line(recorded("defects/h100_quick_cusolver_11.7.1.json")).starts_with("cusolver 11.7.1: eigh"));
  CHECK(first_line(recorded("healthy/h100_quick_01.json")).ends_with("no fault found"));
}

}  // namespace
}  // namespace gpuconform::results
