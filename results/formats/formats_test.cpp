#include "results/formats/formats.hpp"

#include <cmath>
#include <random>

#include "results/formats/charts.hpp"
#include "results/formats/csv.hpp"
#include "results/formats/diff_fleet.hpp"
#include "testing/invented_reports.hpp"
#include "testing/matchers.hpp"

// ci/formats.sh also gives each format to a program that reads it.
namespace gpuconform::results {
namespace {

Report two_results() {
  Report report{.suite = "quick",
                .started = "2001-09-09T01:46:40Z",
                .verdict = Verdict::fail,
                .node = {.hostname = "n1", .gpus = {{.name = "G"}}}};
  report.results = {{.check = "memory.bandwidth",
                     .devices = {0},
                     .status = Status::pass,
                     .message = "fine",
                     .metrics = {sampled("copy", "GB/s", Better::higher, {400, 500, 800})},
                     .parameters = {{"mib", std::int64_t{8}}}},
                    {.check = "eigh.residual/fp32",
                     .devices = {0},
                     .status = Status::fail,
                     .message = "wrong, badly",
                     .metrics = {{"residual", "", Better::lower, NAN, 50}},
                     .advice = "Replace it."}};
  return report;
}

// Everything that is written of a report, of its diff from a healthy one, and of a fleet with it.
struct Outputs {
  explicit Outputs(const Report& report) {
    RunSet before;
    RunSet after;
    before.add(two_results(), "old");
    after.add(report, "new");
    FleetRuns fleet_runs;
    fleet_runs.add(report, "file");
    const Fleet fleet = judge(fleet_runs);
    for (const Document& document : {document_of(compare(before, after, {})),
                                     document_of(compare(after, after, {})), document_of(fleet)}) {
      markup += to_html(document);
      markdown += to_markdown(document);
      others += to_text(document, Colour::off);
    }
    markup += to_html(report) + to_junit(report);
    others += to_prometheus(report) + to_csv(report) + to_csv(fleet);
  }

  std::string markup;
  std::string markdown;
  std::string others;
};

TEST_CASE("A report's text stays text in every format") {
  Report report = two_results();
  testing::fill_with(report, std::string(testing::awkward_text));
  const Outputs outputs(report);
  CHECK_THAT(outputs.markup, !mentions("<script") && !mentions("]]>") && mentions("&lt;script&gt;x"));
  CHECK_THAT(outputs.markdown, !mentions("<script") && !mentions("[a](b)") && mentions(R"(\|\*\`\[a\](b))"));
  CHECK_THAT(to_prometheus(report), mentions(R"(&\"',|*`[a](b)\\\n\\x0d)"));
  CHECK_THAT(to_csv(report), mentions("\n\"'=<script>x</script>]]>&\"\"',"));
}

TEST_CASE("No text and no number changes the shape of an output") {
  const auto outputs_with = [](const std::string& text, double number) {
    Report report = two_results();
    testing::fill_with(report, 'a' + text);
    report.results.back().series.front().values = {number, -number};
    report.results.back().metrics.front().value = number;
    return Outputs(report);
  };
  const Outputs plain = outputs_with("!", 1);
  std::mt19937 random(1);
  for (const double number : {0.0, -1.0, 5e-324, 1e-300, 1.7e308, HUGE_VAL, std::nan(""), 3.0, 1e9, 1e-9}) {
    std::string text(12, ' ');
    for (char& byte : text)
      byte = random() % 2 == 0 ? static_cast<char>(random())
                               : testing::awkward_text[random() % testing::awkward_text.size()];
    CAPTURE(printable(text), number);
    const Outputs outputs = outputs_with(text, number);
    const std::string all = outputs.markup + outputs.markdown + outputs.others;
    CHECK((printable_lines(all) == all));
    CHECK(std::ranges::count(outputs.markup, '<') == std::ranges::count(outputs.markup, '>'));
    CHECK(std::ranges::count(outputs.markdown, '\n') == std::ranges::count(plain.markdown, '\n'));
    CHECK_THAT(outputs.markup, !mentions("=\"nan") && !mentions("=\"-nan") && !mentions("=\"inf"));
  }
}

TEST_CASE("A CSV cell is quoted where it must be, and a number is left alone") {
  CHECK(csv_row({"a", "b,c", "d\"e", "-1+1", " @x", -1.5, std::optional<double>()}) ==
        "a,\"b,c\",\"d\"\"e\",'-1+1,' @x,-1.5,\n");
  CHECK_THAT(to_csv(two_results()),
             mentions(",G,memory.bandwidth,0,mib=8,pass,copy,500,GB/s,higher,,fine\n"));
}

TEST_CASE("JUnit counts what the verdict counts") {
  Report report = two_results();
  CHECK_THAT(to_junit(report), mentions(R"(tests="2" failures="1" errors="0")") &&
                                   mentions(R"(name="memory.bandwidth/gpu:0/mib:8")") &&
                                   mentions(R"(<failure message="wrong, badly">)") &&
                                   mentions("advice: Replace it."));
  testing::set_status(report, "eigh", Status::known);
  CHECK_THAT(to_junit(report), mentions(R"(failures="0" errors="0")") && mentions(R"(skipped="1")"));
  report.strictness = Strictness::strict;
  CHECK_THAT(to_junit(report), mentions(R"(failures="1")"));
  testing::set_status(report, "*", Status::skip);
  CHECK_THAT(to_junit(report), mentions(R"(tests="3" failures="0" errors="1")"));
}

TEST_CASE("Prometheus gets base units, the run's time, and no series twice") {
  Report report = two_results();
  report.results.push_back(report.results.back());
  CHECK_THAT(
      to_prometheus(report),
      mentions("gpuconform_run_timestamp_seconds{suite=\"quick\"} 1000000000\n") &&
          mentions("gpuconform_verdict{suite=\"quick\",verdict=\"fail\"} 1\n") &&
          mentions(
              R"(bytes_per_second{check="memory.bandwidth",gpu="0",metric="copy",parameters="mib=8",suite="quick"} 500000000000)") &&
          mentions(R"(check_status{check="eigh.residual/fp32",gpu="0",repeat="2",suite="quick"} 5)") &&
          mentions("} NaN\n") && mentions("} +Inf\n"));
}

TEST_CASE("For Google Benchmark a rate is the time of one unit of work") {
  CHECK_THAT(to_benchmark_json(two_results()),
             mentions(R"("name": "memory.bandwidth/gpu:0/mib:8/copy_median")") &&
                 mentions(R"("real_time": 2500000.0)") && mentions(R"("bytes_per_second": 400000000000.0)") &&
                 !mentions("residual"));
}

TEST_CASE("A second burn follows the first in the charts, on its GPU's line") {
  Report report;
  for (const char* check : {"burn.matmul", "burn.step"}) {
    for (const int gpu : {0, 1})
      report.results.push_back({.check = check,
                                .devices = {gpu},
                                .status = Status::pass,
                                .series = {{"power", "W", {1, 60}, {600, 700}}}});
  }
  report.results.back().status = Status::fail;
  report.results.back().evidence = {{{"time_s", 15.0}}};
  const std::string page = to_html(report);
  CHECK_THAT(page, mentions("burn.step starts at 60 s") && mentions("GPU 1 wrong at 75 s"));
  const std::size_t start = page.find("Burn telemetry");
  const std::string charts = page.substr(start, page.find("Checks by GPU") - start);
  REQUIRE_THAT(charts, mentions("GPU 0"));
  CHECK(charts.find("GPU 0") == charts.rfind("GPU 0"));
}

TEST_CASE("The page has the verdict and the findings first, then a section for each kind of measurement") {
  Report report = testing::generated_report({.gpus = 2});
  CHECK_THAT(to_html(report), !mentions("Findings") && !mentions("Burn telemetry"));
  testing::add_burn(report);
  testing::set_status(report, "units.tensor", Status::fail, 1);
  const std::string page = to_html(report);
  std::size_t position = 0;
  for (const char* part : {" FAIL<", "Summary", "Findings", "units.tensor on GPU 1", "Burn telemetry",
                           "<polyline", "Checks by GPU", "Throughput against peak", "Error against limit",
                           "Collective bandwidth", "2 GPUs<", "Peer copies", "Compile latency"}) {
    position = page.find(part, position);
    CAPTURE(part);
    REQUIRE(position != std::string::npos);
  }
}

TEST_CASE("The page calls a check exact only if it passed") {
  const Status status = GENERATE(Status::pass, Status::known, Status::fail);
  const Report report{
      .results = {{.check = "matmul.exact",
                   .status = status,
                   .metrics = {{"wrong_columns", "", Better::lower, 0, 0}}},
                  {.check = "eigh.residual", .metrics = {{"residual", "", Better::lower, 1, 50}}}}};
  CHECK((to_html(report).find("no error at all") != std::string::npos) == (status == Status::pass));
}

TEST_CASE("A mark lies where its value is") {
  const Axis axis = linear_axis(3, 87);
  CHECK(axis.ticks.size() == 6);
  CHECK_THAT(
      draw(Strip{.dots = {25, 1000}, .limit = 50}, axis).source(),
      mentions(R"(cx="25.00%")") && mentions(R"(cx="100.00%")") && mentions(R"(class="limit" x1="50.00%")"));
  CHECK(Axis{Axis::Scale::logarithmic, 1, 16}.place(4) == 0.5);
}

}  // namespace
}  // namespace gpuconform::results
