#include "suites/framework/function.hpp"

#include "harness/check/silent_channel.hpp"
#include "testing/frameworks.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::suites {
namespace {

using results::Status;

// The CPU stands for the GPU, whose turn it is in the first four calls and after the tenth. The twelfth is
// without tf32.
const std::string functions = R"(
import numpy as np
x = xp.asarray(np.random.default_rng(1).standard_normal((24, 24), np.float32))
inputs = x, x.T + 1
calls = []

def right(a, b): return {"sum": xp.tanh(a @ b / 8).sum(), "rows": (a * b).sum(0), "largest": b.argmax(0)}
def constant_part(a, b): return (a - a.mean() + (b - b)).var() + (xp.exp(b) / xp.exp(b).sum()).sum()
def spectrum(a, b): return xp.fft.rfft(a * b)
def named(a, power): return a ** power
named_inputs = lambda: {"a": x, "power": 3}

def chaotic(a, b):
    y = xp.tanh(a) ** 2
    for _ in range(40): y = 4 * y * (1 - y)
    return y.sum()
def root(a, b): return xp.sqrt(a - a).sum()
def random(a, b): return a * float(np.random.rand())

def defective(a, b):
    calls.append(1)
    return xp.tanh(a * b) * (1.001 if len(calls) <= 4 or len(calls) > 10 else 1)
def wrong_in(*turns):
    def function(a, b):
        calls.append(1)
        return xp.tanh(a * b) * (1.001 if len(calls) in turns else 1)
    return function
coarse, flaky = wrong_in(1, 2, 3, 4, 11), wrong_in(2)
)";

TEST_CASE("Real frameworks: a right function, an ill-conditioned one and a wrong answer are told apart") {
  const std::string framework = GENERATE("torch", "jax");
  const testing::Scratch folder;
  const std::string network =
      "network = xp.nn.Sequential(xp.nn.Linear(24, 8), xp.nn.BatchNorm1d(8))\nnetwork_inputs = x\n";
  const auto file =
      folder.write("my model.py", framework == "jax" ? "import jax.numpy as xp" + functions
                                                     : "import torch as xp" + functions + network);
  Python python = testing::python_on_cpu();
  const auto expect = [&](const std::string& name, Status status, const std::string& words,
                          bool ordinary = false) {
    CAPTURE(framework, name);
    REQUIRE(python.load_function(file, name, ordinary) == framework);
    Outcome outcome;
    try_function(python, framework, "cpu", outcome);
    CHECK(outcome.result().status == status);
    CHECK_THAT(outcome.result().message, mentions(words));
    return outcome.result().cause;
  };
  for (const char* name : {"right", "constant_part", "spectrum", "named"})
    expect(name, Status::pass, "first call");
  if (framework == "torch") expect("network", Status::pass, "first call");
  CHECK(expect("chaotic", Status::warn, "ill-conditioned") == Cause::input);
  CHECK(expect("root", Status::warn, "NaN on the CPU") == Cause::input);
  CHECK(expect("coarse", Status::warn, "tf32") == Cause::environment);
  expect("flaky", Status::fail, "relative error of 0.001");
  expect("random", Status::error, "differs between two calls");
  expect("defective", Status::fail, "relative error of 0.001");
  expect("defective", Status::pass, "first call", true);
}

TEST_CASE("A file that does not import, raises or hangs is an error with its last lines") {
  const auto [source, words] = GENERATE(table<std::string, std::string>({
      {"import no_such_module", "No module named 'no_such_module'"},
      {"def f(:", "SyntaxError"},
      {"def g(): pass", "the file has no function f"},
      {"def f(): pass", "f_inputs or inputs"},
      {"def f(): pass\ndef inputs(): return 1 / 0", "line 2, in inputs"},
      {"def f(): pass\ninputs = [1]", "JAX arrays or PyTorch tensors"},
      {"import sys\nsys.exit('no data')", "no data"},
      {"import time\ndef wait(): time.sleep(600)\nwait()", "no answer within"},
  }));
  const testing::Scratch folder;
  harness::SilentChannel channel;
  const std::string limit_s = words.starts_with("no answer") ? "3" : "300";
  Case c{{"framework.function",
          1,
          {{{"function", folder.write("a.py", source).string() + ":f"}, {"limit_s", limit_s}}}}};
  c.node.gpus = {{.cuda_ordinal = 0}};
  c.node.python = {find_python("python3"), "3"};
  c.devices = {0};
  c.channel = &channel;
  Outcome outcome;
  harness::find_check(c.id).run(c, outcome);
  CHECK(outcome.result().status == Status::error);
  CHECK_THAT(outcome.result().message, mentions(words));

  c.parameters.values["function"] = "a.py";
  CHECK_THROWS_WITH(harness::find_check(c.id).cost(c), mentions("FILE:NAME"));
}

}  // namespace
}  // namespace gpuconform::suites
