// With a real Python, and frameworks that are real, broken on purpose, or that only answer wrongly.

#include "harness/check/silent_channel.hpp"
#include "results/report_json.hpp"
#include "suites/framework/judgement.hpp"
#include "support/python.hpp"
#include "testing/frameworks.hpp"
#include "testing/locations.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::suites {
namespace {

using results::Status;
using testing::Session;

Python started(const std::string& python, const Variables& environment = {}, double limit_s = 300) {
  return {python, environment, limit_s, [] {}};
}

Status status_of(const std::function<void(Outcome&)>& asked) {
  Outcome outcome;
  asked(outcome);
  UNSCOPED_INFO(outcome.result().message);
  outcome.pass("");
  return outcome.result().status;
}

// An interpreter that runs one shell command for each request.
std::string fake_python(const testing::Scratch& folder, const std::string& command) {
  return folder.write_program(
      "python", format("#!/bin/bash\nread -r <&3\nwhile read -r <&3; do {} >&3; done\n", command));
}

Status judged_with(const std::string& answer,
                   const std::function<void(const FrameworkCase&, Outcome&)>& asked) {
  const testing::Scratch folder;
  Python python = started(fake_python(folder, format(R"(echo '{{"answer": {}}}')", answer)));
  return status_of([&](Outcome& outcome) { asked({python, "jax"}, outcome); });
}

// On a described node with two GPUs.
Status status_of_check(const std::string& id, const std::vector<results::Framework>& frameworks,
                       const std::string& command = "exit") {
  const testing::Scratch folder;
  harness::SilentChannel channel;
  Case c{{id}};
  c.node.gpus = {{.cuda_ordinal = 0}, {.cuda_ordinal = 1}};
  c.node.python = {fake_python(folder, command), "3.12"};
  c.node.frameworks = frameworks;
  c.devices = {0, 1};
  c.channel = &channel;
  Outcome outcome;
  harness::find_check(id).run(c, outcome);
  UNSCOPED_INFO(outcome.result().message);
  return outcome.result().status;
}

TEST_CASE("A framework on the CPU is skipped only if it is a CPU build beside one that uses the GPUs") {
  const results::Framework jax{"jax", "0.7.0", "cuda"};
  const results::Framework cpu_build{"torch", "2.7.0+cpu", "cpu"};
  const results::Framework fallen_back{"torch", "2.7.0+cu128", "cpu"};
  CHECK(status_of_check("framework.torch/devices", {jax, cpu_build}) == Status::skip);
  CHECK(status_of_check("framework.torch/devices", {cpu_build}) == Status::error);
  CHECK(status_of_check("framework.torch/devices", {jax, fallen_back}) == Status::error);
}

TEST_CASE("A framework's crash fails the node, unless another process may have caused it") {
  const std::vector<results::Framework> jax{{"jax", "0.7.0", "cuda"}};
  CHECK(status_of_check("framework.jax/devices", jax, "exit 1") == Status::fail);
  CHECK(status_of_check("framework.jax/devices", jax, R"(echo '{"error": "ValueError"}')") == Status::error);
  CHECK(status_of_check("framework.distributed/jax", jax, "exit 1") == Status::error);
  CHECK(status_of_check("framework.distributed/jax", jax, R"(echo '{"answer": 1}')") == Status::fail);
}

TEST_CASE("A framework's wrong answers fail") {
  const std::string zeros = format("[[{}]]", join(std::vector(4099, 0), ","));
  for (const std::string& answer : {zeros, std::string("[]"), std::string(R"([["NaN"]])")}) {
    CHECK(judged_with(answer, try_kernels) == Status::fail);
    CHECK(judged_with(answer, [](const FrameworkCase& asked, Outcome& outcome) {
            try_sum(asked, 0, 1, "", outcome);
          }) == Status::fail);
  }
  CHECK(judged_with(format("[{}]", join(std::vector(1 << 16, 1.5), ",")), try_precision) == Status::fail);
  const std::string gradients =
      format(R"({{"seconds": [1,1,1,1,1,1], "gradients": [{}]}})",
             join(std::vector(6, format("[{}]", join(std::vector(10240, 0), ","))), ","));
  CHECK(judged_with(gradients, [](const FrameworkCase& asked, Outcome& outcome) {
          try_loop(asked, reference::Loop::batched, outcome);
        }) == Status::fail);
}

TEST_CASE("An interpreter has gone when its owner has") {
  const testing::Scratch folder;
  const auto fake = fake_python(folder, R"(echo "{\"answer\": $$}" >&3; sleep 600)");
  const int pid = started(fake).free_port("");
  CHECK_FALSE(std::filesystem::exists(format("/proc/{}", pid)));
}

TEST_CASE("An import that raises or crashes is a finding, and one that hangs ends") {
  const auto [code, words] = GENERATE(
      table<std::string, std::string>({{"raise ImportError('no libcudnn')", "ImportError: no libcudnn"},
                                       {"import os; os.abort()", "signal 6"}}));
  const testing::Scratch site;
  static_cast<void>(site.write("torch/__init__.py", code));
  static_cast<void>(site.write("jax/__init__.py", code));
  static_cast<void>(site.write("nvidia_nccl_cu12-2.27.5.dist-info/METADATA", ""));
  static_cast<void>(site.write("secret_project-1.0.dist-info/METADATA", ""));
  Session doctor(testing::program(), "doctor --python python3 --format json", {{"PYTHONPATH", site.path()}});
  CHECK(doctor.exit_code() == 2);
  const auto report = results::report_from_json(doctor.out(), "doctor");
  CHECK_THAT(std::ranges::find(report.results, "stack.framework_import", &results::Result::check)->message,
             mentions(words));
  CHECK(report.node.packages.at("nvidia-nccl-cu12") == "2.27.5");
  CHECK_THAT(doctor.out(), !mentions("secret"));
  CHECK(doctor.files().empty());

  static_cast<void>(site.write("jax/__init__.py", "import time; time.sleep(600)"));
  CHECK_THROWS_WITH(started(find_python("python3"), {{"PYTHONPATH", site.path()}}, 1).start("jax"),
                    mentions("no answer within"));
}

TEST_CASE("An environment's own wheels can be the libraries under test") {
  const testing::Scratch site;
  const std::string arguments = "run --check jit.nvrtc/loop --python python3 --libraries python";
  for (const char* name : {"libnvrtc.so.12", "libnvrtc.so.13"})
    static_cast<void>(site.write(format("nvidia/cu13/lib/{}", name), "not a library"));
  CHECK_THAT(
      Session(testing::program(), arguments, {{"PYTHONPATH", site.path()}}).results("jit").at(0).message,
      mentions(site.path()));
  CHECK_THAT(Session(testing::program(), "doctor --python /no/such").err(),
             mentions("neither a program nor a folder"));
}

TEST_CASE("Real frameworks on the CPU pass every trial") {
  const std::string framework = GENERATE("jax", "torch");
  CAPTURE(framework);
  Python python =
      started(testing::python_with_frameworks(),
              {{"CUDA_VISIBLE_DEVICES", ""}, {"XLA_FLAGS", "--xla_force_host_platform_device_count=3"}});
  const results::Framework facts = python.start(framework).frameworks.at(0);
  CHECK(facts.backend == "cpu");
  const FrameworkCase asked{python, framework, facts.devices.value()};
  for (auto* attempt : {try_kernels, try_precision, try_data_parallel})
    CHECK(status_of([&](Outcome& outcome) { attempt(asked, outcome); }) == Status::pass);
  for (const auto loop : {reference::Loop::accumulating, reference::Loop::batched, reference::Loop::neural})
    CHECK(status_of([&](Outcome& outcome) { try_loop(asked, loop, outcome); }) == Status::pass);
}

TEST_CASE("Real frameworks: JAX has float64 again after an operator's script has turned it off") {
  Python python = testing::python_on_cpu();
  const std::vector<Python::Values> square{{0.1 * 0.1}};
  CHECK(python.squares("jax", {0.1}) == square);
  python.outputs_of("import jax\njax.config.update('jax_enable_x64', False)\noutputs = []");
  CHECK(python.squares("jax", {0.1}) == square);
}

}  // namespace
}  // namespace gpuconform::suites
