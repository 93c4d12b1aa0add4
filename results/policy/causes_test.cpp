#include "results/policy/causes.hpp"

#include <utility>

#include "results/formats/grouping.hpp"
#include "results/formats/terminal.hpp"
#include "results/policy/groups.hpp"
#include "results/report_json.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::results {
namespace {

using Kind = Experiment::Kind;
using enum Experiment::Outcome;

struct Scene {
  std::vector<Defect> defects{{.id = "ones",
                               .component = "cusolver",
                               .workaround = "Use syevj.",
                               .from = Version("12.0"),
                               .checks = {"eigh.hard/*/constant"},
                               .symptoms = {"orthogonality"},
                               .hard_only = true,
                               .witness = Defect::Witness{"eigh.hard/xsyevd/constant", 17}}};
  Report report{.node = {.libraries = {{"cusolver", "12.10.0"}}}};

  // One right result of the check on each of so many GPUs.
  void run(int gpus, const std::string& check = "eigh.residual") {
    report.node.gpus.resize(gpus, {.name = "H100", .arch = "sm_90"});
    for (int gpu = 0; gpu < gpus; ++gpu) {
      report.node.gpus[gpu].serial = std::to_string(100 + gpu);
      report.results.push_back({.check = check,
                                .devices = {gpu},
                                .status = Status::pass,
                                .parameters = {{"n", "1-20"}},
                                .components = {{"cusolver", "12.10.0"}},
                                .case_digest = "case",
                                .digest = "right"});
    }
  }

  Result& go_wrong(std::size_t index, std::vector<Experiment> experiments = {},
                   const std::string& digest = "wrong") {
    Result& result = report.results.at(index);
    result.status = Status::fail;
    result.symptoms = {"orthogonality"};
    result.digest = digest;
    if (!experiments.empty()) result.repeatable = experiments.front().outcome == same;
    result.experiments = std::move(experiments);
    return result;
  }

  // A hard case that repeats, and is right on an ordinary one.
  Result& show_defect() {
    run(1, "eigh.hard/xsyevd/constant");
    Result& result = go_wrong(0, {again(same), {Kind::ordinary_case, "on an ordinary matrix", {}, right}});
    result.hard_case = true;
    return result;
  }

  static Experiment again(Experiment::Outcome outcome) { return {Kind::again, "", {}, outcome}; }

  // Returns the last line. Deciding twice must change nothing.
  std::string decide() {
    decide_causes(report, defects);
    conclude(report);
    Report twice = report;
    twice.notes.clear();
    decide_causes(twice, defects);
    conclude(twice);
    CHECK(to_json(twice) == to_json(report));
    return verdict_line(report, Colour::off);
  }
};

TEST_CASE_METHOD(
    Scene,
    "A GPU that is wrong where like GPUs are right is faulty, though it repeats and the defect is listed") {
  run(8, "eigh.hard/xsyevd/constant");
  const Result& result =
      go_wrong(3, {again(same), {Kind::ordinary_case, "on an ordinary matrix", {}, right}});
  CHECK_THAT(
      decide(),
      mentions("FAIL: GPU 3 (serial 103) is faulty: wrong there, right on 7 like GPUs. Take this node out"));
  CHECK(result.status == Status::fail);
  CHECK(report.cause == Cause::gpu);
}

TEST_CASE_METHOD(Scene, "The experiments on one GPU decide the cause") {
  const Experiment route{Kind::other_route, "by syevj", {}, right};
  const Experiment without{Kind::without, "NVIDIA_TF32_OVERRIDE", {}, right};
  const auto [experiments, cause] = GENERATE_COPY(table<std::vector<Experiment>, Cause>({
      {std::vector<Experiment>(), Cause::undecided},
      {{again(right)}, Cause::gpu},
      {{again(other)}, Cause::gpu},
      {{again(same)}, Cause::undecided},
      {{again(same), route}, Cause::library},
      {{again(same), {Kind::other_route, "by syevj", {}, other}}, Cause::undecided},
      {{again(same), route, without}, Cause::environment},
      {{again(same), {Kind::without, "LD_PRELOAD", {}, same}}, Cause::undecided},
  }));
  run(1);
  const Result& result = go_wrong(0, experiments);
  const std::string line = decide();
  CHECK(result.status == Status::fail);
  CHECK(report.cause == cause);
  CHECK_THAT(line, mentions(drains(cause) ? "Take this node out of service" : ", and keep the node. "));
}

TEST_CASE_METHOD(Scene,
                 "The same wrong bits on every GPU are the library's, and hide no GPU with other ones") {
  run(8);
  for (std::size_t gpu = 0; gpu < 8; ++gpu) go_wrong(gpu, {again(same)});
  CHECK_THAT(decide(), mentions("cusolver 12.10.0 is at fault: the same wrong bits on 8 like GPUs"));
  go_wrong(6, {again(same)}, "other");
  CHECK_THAT(decide(), mentions("GPU 6 (serial 106) is faulty"));
}

TEST_CASE_METHOD(Scene, "GPUs that all vary are undecided") {
  run(4);
  for (std::size_t gpu = 0; gpu < 4; ++gpu) go_wrong(gpu, {again(other)}, std::to_string(gpu));
  decide();
  CHECK(report.cause == Cause::undecided);
}

TEST_CASE_METHOD(Scene, "GPUs of another model or SM count are no witnesses") {
  run(4);
  SECTION("the model") { report.node.gpus[0].name = "A100"; }
  SECTION("the SMs") { report.node.gpus[0].sm_count = 100; }
  go_wrong(0, {again(same)});
  decide();
  CHECK(report.cause == Cause::undecided);
}

TEST_CASE_METHOD(Scene, "A GPU that is wrong twice in one case is not two GPUs that agree") {
  run(1);
  run(1);
  Cause expected = Cause::undecided;
  SECTION("in a library") {}
  SECTION("in a kernel of ours") {
    for (Result& result : report.results) result.components.clear();
    expected = Cause::gpu;
  }
  go_wrong(0, {again(same)});
  go_wrong(1, {again(same)});
  decide();
  CHECK(report.cause == expected);
}

TEST_CASE_METHOD(Scene, "Right bits that only one GPU gives are a warning, for one case alone") {
  run(4);
  report.results[2].digest = "other";
  const bool is_one_case = GENERATE(true, false);
  if (!is_one_case) report.results[2].case_digest = "another";
  decide();
  CHECK(report.results[2].status == (is_one_case ? Status::warn : Status::pass));
  CHECK(report.verdict == Verdict::pass);
}

TEST_CASE_METHOD(Scene, "A GPU's wrong answers and its odd bits are one finding") {
  run(4);
  run(4, "eigh.latency");
  report.results[2].digest = "other";
  go_wrong(6);
  decide();
  const auto findings =
      by_urgency(select(report, [](const Result& r) { return r.cause.has_value(); }), report);
  REQUIRE(findings.size() == 1);
  CHECK(findings.front().size() == 2);
  CHECK(findings.front().front()->status == Status::fail);
}

TEST_CASE_METHOD(Scene, "A faulty GPU accounts for the groups that it fails") {
  run(4);
  report.results.push_back({.check = "collectives.all_reduce", .devices = {0, 1, 2, 3}});
  go_wrong(1);
  const Result& group = go_wrong(4);
  decide();
  CHECK(group.cause == Cause::gpu);
  CHECK(group.blamed == std::vector{1});
}

TEST_CASE_METHOD(Scene, "A listed defect is known in every version until its fix") {
  if (GENERATE(true, false)) defects[0].below = Version("12.10.1");
  const Result& result = show_defect();
  decide();
  CHECK(result.status == Status::known);
  CHECK(result.cause == Cause::library);
  CHECK_THAT(result.advice, mentions("Use syevj."));
  CHECK(report.notes.empty());
}

TEST_CASE_METHOD(Scene, "A defect's entry covers nothing but that defect") {
  Result& result = show_defect();
  Status expected = Status::warn;
  SECTION("after its fix") { defects[0].below = Version("12.9.0"); }
  SECTION("on another architecture") { defects[0].capabilities = "89,100-119"; }
  SECTION("after its patch") { defects[0].patched_in = {Version("12.10.0")}; }
  SECTION("another family") { result.check = "eigh.hard/xsyevd/zero"; }
  SECTION("another symptom") { result.symptoms.emplace_back("eigenvalues"); }
  SECTION("one that does not repeat") {
    go_wrong(0, {again(right)});
    expected = Status::fail;
  }
  SECTION("a solver that fails ordinary matrices too") {
    result.experiments.back().outcome = other;
    expected = Status::fail;
  }
  SECTION("no time for experiments") {
    go_wrong(0).repeatable.reset();
    expected = Status::error;
  }
  decide_causes(report, defects);
  CHECK(result.status == expected);
}

TEST_CASE_METHOD(Scene, "A user's matrix has the known defect of the family that it resembles") {
  Result& result = show_defect();
  result.resembles = {std::exchange(result.check, "eigh.file/xsyevd")};
  decide();
  CHECK(result.known_as == "ones");
}

TEST_CASE_METHOD(Scene, "A run can be strict about warnings, about known defects, or about both") {
  const bool is_known = GENERATE(true, false);
  using enum Strictness;
  report.strictness = GENERATE(normal, strict, fail_on_warn, fail_on_known);
  if (!is_known) defects.clear();
  show_defect();
  decide();
  CHECK((report.verdict == Verdict::fail) ==
        (report.strictness == strict || report.strictness == (is_known ? fail_on_known : fail_on_warn)));
  CHECK(report.cause.value_or(Cause::library) == Cause::library);
}

TEST_CASE_METHOD(Scene, "A defect is gone only if the size that shows it was tried, on enough matrices") {
  const auto [n, batch, is_gone] = GENERATE(
      table<std::string, std::int64_t, bool>({{"5", 4096, false}, {"1-20", 2, false}, {"1-20", 4096, true}}));
  defects[0].witness = {"eigh.hard/xsyevd/constant", 17, 4096};
  run(1, "eigh.hard/xsyevd/constant");
  report.results[0].parameters = {{"n", n}, {"batch", batch}};
  decide();
  CHECK(report.notes.size() == (is_gone ? 1 : 0));
}

TEST_CASE("Smaller groups blame only with evidence, and say so when everything fails") {
  const auto suspects_of = [](Experiment::Outcome a, Experiment::Outcome b, Experiment::Outcome c) {
    return find_suspects(std::vector<Experiment>{{Kind::smaller_group, "", {0, 1}, a},
                                                 {Kind::smaller_group, "", {0, 2}, b},
                                                 {Kind::smaller_group, "", {1, 2}, c}});
  };
  CHECK(suspects_of(other, other, other).words ==
        "every pair fails too, so suspect the software or the fabric");
  CHECK(suspects_of(untried, untried, untried).words == "smaller groups could not be tried");
  CHECK(suspects_of(other, untried, right).suspects == std::vector<std::vector<int>>{{0, 1}});
}

TEST_CASE("One GPU that fails alone says nothing about those that were not tried") {
  const Experiment::Outcome second = GENERATE(other, untried);
  const std::vector<Experiment> alone{{Kind::smaller_group, "", {0}, other},
                                      {Kind::smaller_group, "", {1}, second}};
  CHECK(find_suspects(alone).all_fail_alone == (second == other));
}

TEST_CASE_METHOD(Scene, "A library's fault does not account for a check in which like GPUs differ") {
  run(8);
  run(8, "scf.damped");
  for (int gpu = 0; gpu < 8; ++gpu) go_wrong(gpu, {again(same)});
  for (int gpu = 0; gpu < 5; ++gpu) go_wrong(8 + gpu, {again(same)});
  decide();
  CHECK(report.results.at(0).cause == Cause::library);
  CHECK(report.cause == Cause::undecided);
}

}  // namespace
}  // namespace gpuconform::results
