#include "results/report_json.hpp"
#include "results/store.hpp"
#include "support/files.hpp"
#include "testing/invented_reports.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::harness {
namespace {

using testing::generated_report;
using testing::Session;

// Reports in a folder, which a command line names as @.
struct Stored : testing::Scratch {
  void save(const std::string& name, const results::Report& report) const { write(name, to_json(report)); }

  [[nodiscard]] Session run(const std::string& arguments,
                            std::map<std::string, std::string> environment = {}) const {
    environment.emplace("GPUCONFORM_CACHE", path() / ".cache");
    return {testing::misbehaving(), replaced(arguments, {{'@', shell_quoted(path().string())}}), environment};
  }
};

TEST_CASE("A diff names the change beside its effect, and exits 1 on a regression") {
  const Stored stored;
  stored.save("old/a.json", generated_report({}));
  auto after = generated_report({2});
  stored.save("same.json", after);
  after.node.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  testing::scale(after, "jit.ptxas", 2);
  stored.save("new.json", after);

  CHECK(stored.run("diff @/old @/same.json").exit_code() == 0);
  CHECK(stored.run("diff @/old @/new.json --tolerance 'jit=150%'").exit_code() == 0);
  for (const char* view : {"text", "json", "markdown", "html"}) {
    Session session = stored.run(format("diff @/old @/new.json --format {}", view));
    CHECK(session.exit_code() == 1);
    CHECK(session.out().find("CUDA_LAUNCH_BLOCKING") < session.out().find("jit.ptxas"));
    CHECK_THAT(session.out(), mentions("jit.ptxas"));
  }
}

TEST_CASE("A fleet names a damaged file and judges the rest") {
  const Stored stored;
  for (std::uint64_t node = 1; node <= 4; ++node)
    stored.save(format("a/{}.json", node), generated_report({node, format("gpu{}", node)}));
  stored.write("a/notes.txt", "not a report");
  stored.write("a/.hidden/partial.json", "{");
  Session healthy = stored.run("fleet @/a @/a/1.json");
  CHECK(healthy.exit_code() == 0);
  CHECK_THAT(healthy.out(), mentions("from 4 reports"));

  stored.write("a/cut.json", R"({"schema_version": 1, "sui)");
  CHECK(stored.run("fleet @/a").exit_code() == 2);
  CHECK(stored.run("diff @/a @/a").exit_code() == 2);

  auto slow = generated_report({5, "gpu5"});
  testing::scale(slow, "matmul.throughput", 0.8);
  stored.save("b.json", slow);
  for (const char* view : {"text", "json", "html", "csv"}) {
    Session session = stored.run(format("fleet @/a @/b.json --format {}", view));
    CHECK(session.exit_code() == 1);
    CHECK_THAT(session.out(), mentions("GPU-gpu5-0"));
    CHECK_THAT(session.err(), mentions("cut.json: cut short"));
  }
  CHECK_THAT(stored.run("fleet @").out(), mentions("scontrol update NodeName=gpu5 State=DRAIN"));
}

TEST_CASE("A fleet and a diff pass over their own output") {
  const Stored stored;
  stored.save("a/r.json", generated_report({}));
  for (const char* command :
       {"fleet @/a --output @/a/fleet.json", "diff @/a @/a --output @/a/diff.json",
        "report @/a/r.json --format benchmark --output @/a/bench.json", "fleet @/a/*.json", "diff @/a @/a"}) {
    CAPTURE(command);
    CHECK(stored.run(command).exit_code() == 0);
  }
  const std::string printing =
      format("{0} fleet {1} --cache none --format json >{1}/printed.json",
             shell_quoted(testing::misbehaving()), shell_quoted((stored.path() / "a").string()));
  CHECK(Session("/bin/sh", "-c " + shell_quoted(printing)).exit_code() == 0);
  CHECK_THAT(stored.run("fleet @/a/fleet.json").err(), mentions("not a gpuconform report"));
  stored.write("a/other.json", R"({"verdict": "pass"})");
  CHECK(stored.run("fleet @/a").exit_code() == 2);
}

TEST_CASE("A fleet takes the hosts to expect, and waivers") {
  const Stored stored;
  for (int night = 1; night <= 3; ++night) {
    auto report = generated_report({.host = "gpu1.cluster", .night = night});
    if (night < 3) testing::set_status(report, "units.tensor", results::Status::fail);
    stored.save(format("a/{}.json", night), report);
  }
  stored.write("waivers.json",
               R"({"waivers": [{"check": "units", "reason": "the power supply was replaced"}]})");
  CHECK(stored.run("fleet @/a").exit_code() == 1);
  CHECK(stored.run("fleet @/a --waivers @/waivers.json --expect-hosts gpu1").exit_code() == 0);
  Session missing = stored.run(
      "fleet @/a --waivers @/waivers.json --expect-hosts 'gpu[1-3]' --expect-hosts gpu7 --format json");
  CHECK(missing.exit_code() == 2);
  CHECK_THAT(missing.out(), mentions(R"("missing_hostlist": "gpu[2-3,7]")"));
}

TEST_CASE("The commands on reports refuse bad input with its cause") {
  const Stored stored;
  stored.save("r.json", generated_report({}));
  stored.save("night/r.json", generated_report({}));
  stored.write("empty/notes.txt", "");
  stored.write("newer.json", R"({"schema_version": 2})");
  std::filesystem::resize_file(stored.write("huge.json", "{"), results::largest_report_bytes + 1);
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"report @/missing.json", "missing.json: No such file"},
           {"report @/huge.json", "huge.json is larger than the limit of 64 MiB"},
           {"report @/r.json --format xml", "the nearest is 'html'"},
           {"report @/r.json --output @/r.json", "would replace the report"},
           {"fleet @/night --output @/night/r.json", "would replace the report"},
           {"diff @/night @/r.json --output @/night/r.json", "would replace the report"},
           {"report @/r.json --output @/empty", "Is a directory"},
           {"diff @/r.json", "NEW"},
           {"diff @/r.json @/newer.json", "newer.json: schema_version is 2"},
           {"diff @/r.json @/r.json --tolerance lots", "--tolerance takes"},
           {"fleet @/empty", "has no .json file"},
           {"fleet @/r.json --expect-hosts 'gpu[1-'", "cannot read the host list"},
           {"fleet @/r.json --waivers @/newer.json", "newer.json: unknown field"},
           {"run --baseline @/newer.json", "newer.json: schema_version is 2"},
           {"run --junit @/r.json/x.xml", "give --junit a file"}}) {
    Session session = stored.run(arguments);
    CAPTURE(arguments);
    CHECK(session.exit_code() == 2);
    CHECK_THAT(session.err(), mentions(cause));
    CHECK(session.out().empty());
  }
}

TEST_CASE("A run writes the other formats just as the report command does") {
  const Stored stored;
  CHECK(stored
            .run("run --set how=wrong --output @/r.json --html @/html --junit @/junit --prometheus "
                 "@/prometheus --csv @/csv --benchmark @/benchmark")
            .exit_code() == 1);
  for (const char* view : {"html", "junit", "prometheus", "csv", "benchmark"}) {
    Session session = stored.run(format("report @/r.json --format {}", view));
    CHECK(session.exit_code() == 0);
    CHECK(session.out() == read_file(stored.path() / view, results::largest_report_bytes));
  }
  CHECK_THAT(stored.run("report @/r.json").out(), mentions("\nFAIL: "));
}

TEST_CASE("A run fails against a baseline that tested more, unless the user chose less") {
  const Stored stored;
  const std::map<std::string, std::string> two_gpus{{"TEST_GPUS", "2"}};
  REQUIRE(stored.run("run --output @/base.json", two_gpus).exit_code() == 0);
  Session same = stored.run("run --baseline @/base.json", two_gpus);
  CHECK(same.exit_code() == 0);
  CHECK(same.results("baseline.diff").at(0).status == results::Status::pass);
  CHECK(stored.run("run --baseline @/base.json --devices 1 --skip test.host", two_gpus).exit_code() == 0);
  CHECK(stored.run("run --baseline @/base.json --busy skip", {{"TEST_GPUS", "2"}, {"TEST_BUSY", "0"}})
            .exit_code() == 0);

  Session fewer = stored.run("run --baseline @/base.json");
  CHECK(fewer.exit_code() == 1);
  CHECK_THAT(fewer.out(), mentions("ran on 1 GPU fewer"));
}

TEST_CASE("A check that is slower than in the baseline fails only if it is slow again") {
  const Stored stored;
  REQUIRE(stored.run("run --check test.timed --output @/base.json").exit_code() == 0);
  const std::string against = "run --check test.timed --baseline @/base.json";
  CHECK(stored.run(against, {{"TEST_SLOW", "once"}}).exit_code() == 0);
  Session slow = stored.run(against, {{"TEST_SLOW", "always"}});
  CHECK(slow.exit_code() == 1);
  CHECK_THAT(slow.out(), mentions("baseline.speed/test.timed"));
}

TEST_CASE("Without --format, the name of --output tells the format") {
  const Stored stored;
  stored.save("r.json", generated_report({}));
  const auto written = [&](const std::string& command, const std::string& file) {
    CHECK(stored.run(format("{} --output @/{}", command, file)).exit_code() == 0);
    return read_file(stored.path() / file, 1 << 24);
  };
  CHECK_THAT(written("report @/r.json", "x.html"), mentions("<html"));
  CHECK_THAT(written("report @/r.json", "x.xml"), mentions("<testsuite"));
  CHECK_THAT(written("report @/r.json --format text", "y.html"), !mentions("<html"));
  CHECK_THAT(written("diff @/r.json @/r.json", "d.HTML"), mentions("<html"));
  CHECK(written("fleet @/r.json", "f.json").starts_with('{'));
  CHECK_THAT(stored.run("diff @/r.json @/r.json --output @/d.csv").err(), mentions("writes no .csv file"));
  CHECK_THAT(stored.run("run --output @/z.html").err(), mentions("add --html"));
}

}  // namespace
}  // namespace gpuconform::harness
