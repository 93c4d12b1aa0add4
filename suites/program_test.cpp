// The real program, with its GPUs hidden if the machine has any.

#include "harness/planning/selection.hpp"
#include "harness/testing/session.hpp"
#include "results/excuses.hpp"
#include "results/testing.hpp"
#include "suites/embedded.hpp"

namespace gpuconform::suites {
namespace {

using results::Status;
using testing::Session;

Session without_gpu(const std::string& arguments, std::map<std::string, std::string> environment = {}) {
  environment["CUDA_VISIBLE_DEVICES"] = "";
  return {GPUCONFORM, arguments, environment};
}

TEST_CASE("Without a GPU the compilers are still timed, and the run is incomplete") {
  Session session = without_gpu("run --suite quick");
  CHECK(session.exit_code() == 2);
  for (const char* compiler : {"jit.nvrtc", "jit.ptxas", "jit.nvjitlink"}) {
    CHECK(session.results(compiler).at(0).status == Status::pass);
    CHECK(session.results(compiler).at(0).metrics.at(0).samples.size() > 1);
  }
  CHECK(session.results("jit.link/nvjitlink").at(0).status == Status::pass);
  CHECK(session.results("matmul").at(0).status == Status::error);
  CHECK(std::ranges::count(session.report().node.libraries, "nvrtc", &results::Library::name) == 1);
  CHECK_THAT(session.out(), mentions("not run: there is no GPU to test") && !mentions("matmul"));
}

TEST_CASE("Too few GPUs fail the node, whichever checks were chosen") {
  CHECK(without_gpu("run --check jit.ptxas/loop --expect-gpus 999").exit_code() == 1);
}

TEST_CASE("A ptxas that refuses is an error, and one that writes nothing fails") {
  const auto [script, status] = GENERATE(
      table<std::string, Status>({{"echo no such arch; exit 255", Status::error}, {"true", Status::fail}}));
  const testing::Scratch folder;
  folder.write_program("ptxas",
                       "#!/bin/sh\necho release 13.0, V13.0.1; [ $1 = --version ] && exit\n" + script);
  CHECK(without_gpu("run --check jit.ptxas/loop", {{"PATH", folder.path()}}).results("jit").at(0).status ==
        status);
}

TEST_CASE("A ptxas that hangs or prints nonsense is a warning, and the next one is used") {
  const testing::Scratch folder;
  for (const auto& [name, script] :
       {std::pair{"hangs/ptxas", "exec /bin/sleep 600"}, {"babbles/ptxas", "printf '\\377, Vx'"}})
    folder.write_program(name, format("#!/bin/sh\n{}\n", script));
  Session session = without_gpu(
      "run --check jit.ptxas/loop",
      {{"PATH", format("{0}/hangs:{0}/babbles:{1}", folder.path().string(), harness::variable("PATH"))}});
  CHECK(session.results("stack.compilers").at(0).status == Status::warn);
  CHECK_THAT(session.report().node.compilers.at(0).problem, mentions("did not answer"));
  CHECK_THAT(session.report().node.compilers.at(1).problem, mentions("told no version"));
  CHECK(session.results("jit.ptxas").at(0).status == Status::pass);
}

TEST_CASE("A library that cannot be loaded stops only the checks that need it") {
  const testing::Scratch folder;
  for (const char* name : {"libnvrtc.so.12", "libnvrtc.so.13"}) folder.write(name, "not a library");
  Session session = without_gpu("run --check 'jit.*/loop'", {{"LD_LIBRARY_PATH", folder.path()}});
  CHECK(session.results("jit.nvrtc").at(0).status == Status::error);
  CHECK(session.results("jit.ptxas").at(0).status == Status::pass);
}

TEST_CASE("reference prints a golden value") {
  CHECK_THAT(without_gpu("reference scf.damped --set n=4 --set steps=1").out(),
             mentions("\"loss\":1.031156147700"));
}

TEST_CASE("A user's matrix is solved without a GPU, and a bad one is refused before any test") {
  const testing::Scratch folder;
  const auto setting = [&](const char* text) {
    return " --set matrix=" + shell_quoted(folder.write("my matrix.csv", text).string());
  };
  CHECK(without_gpu("reference eigh.file" + setting("3;0\n0;-1,5\n")).out() ==
        "{\"eigenvalues\":[-1.5,3.0]}\n");
  Session refused = without_gpu("run --check eigh.file" + setting("1 2\n3 4\n"));
  CHECK(refused.exit_code() == 2);
  CHECK_THAT(refused.err(), mentions("my matrix.csv: the matrix is not Hermitian"));
  CHECK(refused.files().empty());
}

TEST_CASE("Known defects name real checks, and only hard ones") {
  const auto is_check = [](const std::string& pattern) {
    return harness::select(harness::all_checks(), {.keep = {pattern}}, 1).back().check->id;
  };
  for (const auto& defect : results::defects_from_json(embedded_files().at("known_defects.json"))) {
    const std::string hard = defect.component == "nccl" ? "collectives.lone_average" : "eigh.hard";
    CHECK(is_check(defect.witness) == hard);
    for (const std::string& pattern : defect.checks) CHECK(is_check(pattern) == hard);
  }
}

TEST_CASE("The rare defects are known only in the solvers and types that have shown them") {
  const auto [variant, id] = GENERATE(table<std::string, std::string>(
      {{"xsyev_batched/complex128/graded_rows", "cusolver-graded-rows-double"},
       {"xsyevd/fp64/graded_rows", "cusolver-graded-rows-double"},
       {"xsyev_batched/complex64/zero_rows", "cusolver-zero-rows"},
       {"syevj/fp64/graded_rows", ""},
       {"xsyev_batched/fp32/zero_rows", ""}}));
  results::Report report{.results = {{.check = "eigh.hard/" + variant,
                                      .status = results::Status::warn,
                                      .symptoms = {"orthogonality"},
                                      .repeatable = true}}};
  results::Excuses{results::defects_from_json(embedded_files().at("known_defects.json"))}.apply(report);
  CHECK(report.results.front().known_as == id);
}

TEST_CASE("A size that fits no machine is refused") {
  CHECK_THAT(without_gpu("run --check matmul.exact --set n=1000000").err(),
             mentions("the nearest that fits is n="));
}

TEST_CASE("Every built-in suite loads, and every check says what it is for") {
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("definitions/"))
      CHECK(without_gpu("list --suite " + std::filesystem::path(path).stem().string()).exit_code() == 0);
  }
  for (const harness::Check& check : harness::catalogue()) {
    CAPTURE(check.id);
    CHECK(!check.purpose.empty());
    CHECK((!check.advice.empty() || check.scope == harness::Scope::facts));
    for (const auto& parameter : check.parameters) CHECK_NOTHROW(parameter.validate(parameter.preset));
  }
}

}  // namespace
}  // namespace gpuconform::suites
