#include "reference/operators/attention.hpp"
#include "reference/operators/convolution.hpp"
#include "results/symptoms.hpp"
#include "suites/common/generated.hpp"
#include "suites/framework/interpreters.hpp"
#include "suites/framework/operators.hpp"

namespace gpuconform::suites {
namespace {

using harness::Trial;
using reference::Side;

// The variant names the framework.
std::string framework_is_there(const Case& c) {
  if (c.node.python.version.empty() && c.parameters.text("without_python") == "skip")
    return "it needs --python";
  Outcome found;
  return usable(c, c.variant(), found) == nullptr && found.result().status == results::Status::skip
             ? found.result().message
             : "";
}

// Its own, which need not be the system's.
std::string cudnn_of(const results::Framework& framework, const results::Node& node) {
  const auto own = std::ranges::find_if(node.libraries, [&](const results::Library& library) {
    return library.name == "cudnn" && library.loaded_by == framework.name;
  });
  return own != node.libraries.end() ? own->version : results::version_of("cudnn", node.libraries);
}

Trial try_on_gpu(const Case& c, const std::string& text) {
  Outcome found;
  const results::Framework* framework = usable(c, c.variant(), found);
  if (framework == nullptr)
    throw std::runtime_error(format("{} {}", found.result().message + '.', found.result().advice));
  const OperatorCall call(text);
  Trial trial = call.try_in(kept_python(c, call.framework, {c.device_index()}), "cuda");
  if (std::ranges::count(results::symptom::breakdowns, trial.symptom) > 0) end_python();
  if (call.uses_cudnn) trial.components.push_back({"cudnn", cudnn_of(*framework, c.node)});
  trial.components.push_back({framework->name, framework->version});
  return trial;
}

std::vector<Trial> run_cases(const Case& c) {
  std::vector<Trial> trials;
  for (const std::string& text : c.cases) {
    c.channel->trying(trials.size());
    trials.push_back(try_on_gpu(c, text));
  }
  return trials;
}

std::string reproducer(const Case& c, std::string_view text, const Trial& trial, const std::string& file) {
  return OperatorCall(text).reproducer(commented_heading(c, text, trial, "#", "python " + file), trial,
                                       "cuda");
}

// JAX compiles each case, which takes far longer than running it.
template <class Kind>
std::vector<harness::Domain> domains(std::string (*generate)(Side, const Draw&), int torch_cases,
                                     double torch_share) {
  std::vector<harness::Domain> both;
  for (const auto& [side, name, cases] :
       {std::tuple(Side::torch, "torch", torch_cases), {Side::jax, "jax", 10}}) {
    harness::Domain domain{
        .name = name,
        .noun = "call",
        .cases = cases,
        .share = side == Side::torch ? torch_share : 1,
        .batch = 8,
        .generate = [generate, side = side](const Draw& draw) { return generate(side, draw); },
        .run = run_cases,
        .extension = ".py",
        .reproducer = reproducer};
    for (const std::string_view kind : Kind::routine_names) {
      if (kind.starts_with(name)) domain.kinds.emplace_back(kind);
    }
    both.push_back(with_form<Kind>(std::move(domain), "by the plainest call"));
  }
  return both;
}

void run_fixed(const Case& c, Outcome& outcome) {
  if (usable(c, c.variant(), outcome) == nullptr) return;
  std::size_t judged = 0;
  std::size_t declined = 0;
  std::vector<std::string> cases = fixed_operator_cases(std::string(results::base_of(c.id)), c.variant());
  if (!c.route.empty())
    cases = {
        reference::read_case<reference::ConvolutionCase>(c.variant() + "_conv").plainest().form().text()};
  for (const std::string& text : cases) {
    const Trial trial = try_on_gpu(c, text);
    if (trial.verdict == Trial::Verdict::declined) {
      outcome.keep({{"declined", text}, {"because", trial.message}});
      // The first needs no back end that a GPU might lack.
      if (&text == &cases.front() || lacks_memory(trial.message))
        outcome.could_not_test(format("'{}' was declined: {}", text, trial.message),
                               "Free the GPU's memory, or mend the framework.");
      ++declined;
      continue;
    }
    ++judged;
    Outcome found;
    found.pass("");
    if (trial.is_wrong()) {
      found.fail(trial.symptom, format("'{}' goes wrong: {}", text, trial.message));
      for (const results::Component& component : trial.components) found.suspect(component);
    }
    outcome.add({text, trial.digest, found.result()});
  }
  outcome.pass(format("{} right, forward and backward; {} declined", counted(judged, "call"), declined));
}

harness::Check check(const char* id, std::string purpose) {
  return {.id = id,
          .purpose = std::move(purpose),
          .advice = framework_advice,
          .stage = Stage::frameworks,
          .python = harness::PythonUse::optional,
          .requirements = {framework_is_there},
          .parameters = {
              harness::choice("without_python", {"error", "skip"}, "the result if there is no --python")}};
}

harness::Check fixed(const char* id, std::string purpose) {
  harness::Check made = check(id, std::move(purpose));
  made.gpu_user = harness::GpuUser::children;
  made.routes = [](const Request&) { return std::vector<Route>{{"by the plainest call"}}; };
  made.variants = {"jax", "torch"};
  made.cost = [](const Request&) { return Cost{4}; };
  made.run = run_fixed;
  return made;
}

const std::array registrations{
    Registration(fixed("framework.attention",
                       "Ordinary attention and its gradients, by each back end of the framework.")),
    Registration(fixed("framework.convolution",
                       "Ordinary convolutions and batch normalisations, and their gradients.")),
    Registration(
        harness::generated(check("attention.generated",
                                 "Random attention and its gradients, by each back end: masks, "
                                 "grouped heads, one query, lengths round "
                                 "half tiles, and scores that are very large or very negative."),
                           domains<reference::AttentionCase>(reference::generate_attention, 120, 5))),
    Registration(harness::generated(
        check(
            "convolution.generated",
            "Random convolutions of small whole numbers, batch normalisations, and their gradients: strides, "
            "dilation, groups and layouts, in 1 to 3 dimensions."),
        domains<reference::ConvolutionCase>(reference::generate_convolution, 200, 1)))};

}  // namespace
}  // namespace gpuconform::suites
