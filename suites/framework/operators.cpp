#include "suites/framework/operators.hpp"

#include "reference/operators/attention.hpp"
#include "reference/operators/convolution.hpp"
#include "results/symptoms.hpp"
#include "suites/common/embedded.hpp"
#include "suites/common/generated.hpp"

namespace gpuconform::suites {
namespace {

using harness::Trial;

// Those that name no framework are for both.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
const std::map<std::string, std::vector<std::string>> fixed_cases{
    {"framework.attention",
     {"attention heads=2 queries=96 keys=160 depth=64 mask=additive",
      "attention heads=2 group=2 queries=256 keys=256 depth=64 type=float16 mask=causal",
      "attention heads=2 queries=256 keys=256 depth=128 type=bfloat16 backend=cudnn mask=causal",
      "attention batch=2 heads=2 queries=128 keys=256 depth=64 type=float16 backend=cudnn",
      "torch_attention heads=2 group=2 queries=256 keys=256 depth=64 type=bfloat16 backend=flash mask=causal",
      "torch_attention heads=4 queries=1 keys=300 depth=128 type=float16 backend=flash",
      "torch_attention heads=2 queries=128 keys=192 depth=64 type=float16 backend=efficient mask=boolean"}},
    {"framework.convolution",
     {"conv rank=2 batch=4 channels=3 filters=32 width=56 height=56 kernel_width=7 kernel_height=7 stride=2 "
      "padding=3",
      "conv rank=2 batch=2 channels=64 filters=64 width=14 height=14 kernel_width=3 kernel_height=3 "
      "padding=1 type=float16 channels_last=yes",
      "conv rank=2 batch=2 groups=32 width=28 height=28 kernel_width=3 kernel_height=3 padding=1 "
      "type=bfloat16",
      "conv rank=3 channels=8 filters=8 width=12 height=12 depth=8 kernel_width=3 kernel_height=3 "
      "kernel_depth=3",
      "batch_norm rank=2 batch=8 channels=32 width=14 height=14",
      "batch_norm rank=2 batch=8 channels=32 width=14 height=14 type=float16 channels_last=yes"}}};
// NOLINTEND(bugprone-suspicious-missing-comma)

// A framework refuses a case by raising, and so does a GPU that has a fault.
Trial of_failure(const Python::Failure& failure) {
  using enum Python::Failure::Kind;
  const std::string message = failure.what();
  if (failure.kind != exception)
    return Trial::wrong(failure.kind == hang ? results::symptom::hang : results::symptom::crash, message);
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  const std::string first_line = message.substr(0, message.find('\n'));
  if (lacks_memory(message)) return Trial::declined("out of memory");
  if (says("CUDA error") || says("CUDA_ERROR") || says("EXECUTION_FAILED"))
    return Trial::wrong(results::symptom::cuda_error, first_line);
  return Trial::declined(first_line.substr(0, 120));
}

}  // namespace

bool lacks_memory(const std::string& error) {
  return replaced(lower_case(error), {{'_', " "}}).find("out of memory") != std::string::npos;
}

std::vector<std::string> fixed_operator_cases(const std::string& check, const std::string& framework) {
  std::vector<std::string> cases;
  for (const std::string& text : fixed_cases.at(check)) {
    if (!text.starts_with("torch_")) cases.push_back(format("{}_{}", framework, text));
    if (text.starts_with(framework)) cases.push_back(text);
  }
  return cases;
}

OperatorCall::OperatorCall(std::string_view text) {
  const auto take = [&](auto call) {
    framework = call.side() == reference::Side::jax ? "jax" : "torch";
    uses_cudnn = call.uses_cudnn();
    operator_name_ = call.operator_name();
    settings_ = call.settings();
    outputs_ = [call] { return outputs_of(call); };
  };
  const std::vector<std::string> words = reference::words_of(text);
  !words.empty() && words.front().ends_with("attention")
      ? take(reference::read_case<reference::AttentionCase>(text))
      : take(reference::read_case<reference::ConvolutionCase>(text));
}

// An operator's file has its inputs, and then its call after @torch@ and after @jax@.
std::string OperatorCall::script(const std::string& heading, const std::string& device,
                                 const std::string& verdict) const {
  const auto path = [](const std::string& name) { return format("framework/scripts/{}.py.in", name); };
  const std::vector<std::string> parts = split(embedded_files().at(path(operator_name_)), '@');
  const std::string call = *std::next(std::ranges::find(parts, framework));
  return filled_in(path("frame"),
                   {{"heading", heading},
                    {"settings", settings_},
                    {"inputs", parts.front()},
                    {"framework", filled_in(path(framework), {{"device", device}, {"call", call}})},
                    {"verdict", verdict}});
}

// The back ends add in any order, so a wrong answer is told from another only by its place.
Trial OperatorCall::try_in(Python& python, const std::string& device) const {
  Python::Values answer;
  try {
    answer = python.outputs_of(script("", device, ""));
  } catch (const Python::Failure& failure) {
    return of_failure(failure);
  }
  const std::vector<reference::TensorOutput> outputs = outputs_();
  const auto mismatch = judge_outputs(outputs, answer);
  if (!mismatch) return {};
  const auto which = static_cast<std::uint64_t>(mismatch->output - outputs.data());
  return {Trial::Verdict::wrong, mismatch->is_finite ? "wrong value" : "not finite", mismatch->message,
          which + 1,
          format("{} {} {} {}", which, mismatch->index, mismatch->output->values[mismatch->index],
                 mismatch->output->bounds[mismatch->index])};
}

std::string OperatorCall::reproducer(const std::string& heading, const Trial& trial,
                                     const std::string& device) const {
  const std::vector<std::string> place = reference::words_of(trial.place);
  if (place.empty()) return script(heading, device, "");
  return script(heading, device,
                format(R"(
actual, expected, bound = outputs[{}].ravel()[{}], {}, {}
print(f"expected {{expected}} within {{bound}}, actual {{actual}}")
raise SystemExit(0 if abs(actual - expected) <= bound else 1))",
                       place[0], place[1], place[2], place[3]));
}

}  // namespace gpuconform::suites
