#include "suites/framework/operators.hpp"

#include "reference/operators/attention.hpp"
#include "reference/operators/convolution.hpp"
#include "testing/frameworks.hpp"
#include "testing/matchers.hpp"
#include "testing/session.hpp"

namespace gpuconform::suites {
namespace {

using harness::Trial;
using reference::TensorOutput;

// Whether the right answer still passes with one of its outputs multiplied by `factor`.
bool passes_scaled(const std::vector<TensorOutput>& outputs, std::size_t which, double factor) {
  std::vector<double> answer;
  for (const TensorOutput& output : outputs) {
    for (const double value : output.values)
      answer.push_back(&output == &outputs[which] ? value * factor : value);
  }
  return !judge_outputs(outputs, answer);
}

TEST_CASE("Each output of a fixed operator case fails if it is a quarter too large, or NaN") {
  for (const char* check : {"framework.attention", "framework.convolution"}) {
    for (const std::string& text : fixed_operator_cases(check, "torch")) {
      const auto outputs = text.starts_with("torch_attention")
                               ? outputs_of(reference::read_case<reference::AttentionCase>(text))
                               : outputs_of(reference::read_case<reference::ConvolutionCase>(text));
      for (std::size_t which = 0; which < outputs.size(); ++which) {
        CAPTURE(text, which);
        CHECK(passes_scaled(outputs, which, 1));
        CHECK_FALSE(passes_scaled(outputs, which, 1.25));
        CHECK_FALSE(passes_scaled(outputs, which, NAN));
      }
      CHECK(judge_outputs(outputs, outputs.front().values));
    }
  }
}

TEST_CASE("Attention is drawn with far negative scores on half a tile, and with one query") {
  std::set<std::string> reached;
  for (std::uint64_t index = 0; index < 1000; ++index) {
    const auto call = reference::read_case<reference::AttentionCase>(
        generate_attention(reference::Side::torch, {.index = index}));
    if (call.uses_cudnn() && call.shift < -100 && call.keys % 128 == 64) reached.insert("half a tile");
    if (call.uses_cudnn() && call.shift < -100 && call.queries == 1) reached.insert("one query");
  }
  CHECK(reached.size() == 2);
}

TEST_CASE("Real frameworks on the CPU pass the fixed and the drawn operator cases") {
  const std::string framework = GENERATE("torch", "jax");
  Python python = testing::python_on_cpu();
  std::vector<std::string> cases{
      framework + "_batch_norm rank=2 batch=14 channels=16 width=3 height=6 type=bfloat16 channels_last=yes"};
  for (const std::string name : {"attention", "convolution"}) {
    std::ranges::copy(fixed_operator_cases("framework." + name, framework), std::back_inserter(cases));
    const harness::Domain& domain = *harness::domain_of({format("{}.generated/{}", name, framework)});
    const std::uint64_t count =
        (framework == "jax" ? 8 : 50) * (environment_variable("GPUCONFORM_TEST_MORE").empty() ? 1 : 12);
    for (std::uint64_t index = 0; index < count; ++index)
      cases.push_back(domain.generate({.seed = 2, .index = index}));
    for (const auto& variation : domain.variations) cases.push_back(variation.of(cases.back()));
  }
  for (std::string& text : cases) {
    // The CPU has neither of these back ends.
    for (const std::string backend : {" backend=cudnn", " backend=efficient"}) {
      if (const std::size_t place = text.find(backend); place != std::string::npos)
        text.erase(place, backend.size());
    }
    const Trial trial = OperatorCall(text).try_in(python, "cpu");
    CAPTURE(text, trial.message);
    // Nor has XLA's CPU every product of 16-bit numbers.
    const bool may_decline = text.starts_with("jax_attention") && text.find("float16") != std::string::npos;
    CHECK((may_decline ? !trial.is_wrong() : trial.verdict == Trial::Verdict::right));
  }
}

TEST_CASE("Real frameworks: a wrong attention is found, and its reproducer shows it only while it is wrong") {
  Python python = testing::python_on_cpu();
  CHECK(OperatorCall("torch_attention queries=8 keys=8 depth=8 type=float16 backend=cudnn")
            .try_in(python, "cpu")
            .verdict == Trial::Verdict::declined);
  const std::string defect = R"(import torch
right = torch.nn.functional.scaled_dot_product_attention
torch.nn.functional.scaled_dot_product_attention = lambda q, k, v, mask, **rest: right(q, k, v, **rest)
outputs = []
)";
  python.outputs_of(defect);
  const OperatorCall call("torch_attention queries=20 keys=30 depth=16 type=bfloat16 mask=boolean");
  const Trial trial = call.try_in(python, "cpu");
  CHECK_THAT(trial.message, mentions("of output is"));

  const testing::Scratch folder;
  const auto exit_code = [&](const std::string& heading) {
    const auto file = folder.write("reproducer.py", call.reproducer(heading, trial, "cpu"));
    testing::Session session(testing::python_with_frameworks(), shell_quoted(file.string()));
    CHECK_THAT(session.out(), mentions("actual"));
    return session.exit_code();
  };
  CHECK(exit_code(defect) == 1);
  CHECK(exit_code("") == 0);
}

TEST_CASE("Each framework's way of running out of memory is recognised") {
  for (const char* error : {"CUDA out of memory. Tried to allocate 2 GiB", "CUDA_ERROR_OUT_OF_MEMORY",
                            "RESOURCE_EXHAUSTED: Out of memory while trying to allocate"})
    CHECK(lacks_memory(error));
  CHECK_FALSE(lacks_memory("CUDA error: an illegal memory access was encountered"));
}

}  // namespace
}  // namespace gpuconform::suites
