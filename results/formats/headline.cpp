#include "results/formats/headline.hpp"

#include <algorithm>
#include <set>

#include "results/compare/work.hpp"
#include "results/formats/terminal.hpp"
#include "support/text.hpp"

namespace gpuconform::results {
namespace {

// By what the vendor asks for.
std::string gpus_text(const std::vector<int>& gpus, const Node& node) {
  std::vector<std::string> parts;
  for (const int index : std::set(gpus.begin(), gpus.end())) {
    const Gpu* gpu = find_gpu(node, index);
    const std::string identity =
        gpu == nullptr ? "" : (gpu->serial.empty() ? gpu->uuid : "serial " + gpu->serial);
    parts.push_back(identity.empty() ? format("GPU {}", index) : format("GPU {} ({})", index, identity));
  }
  return parts.empty() ? "a GPU" : first_few(parts, 4);
}

std::string parameter_of(const Result& result, const std::string& name) {
  const auto found = result.parameters.find(name);
  return found == result.parameters.end() ? "" : scalar_text(found->second);
}

// A library's defect does not fail the node, but whoever brought the input must not read a bare PASS.
bool is_wrong_on_users_input(const Result& result) {
  return result.cause == Cause::library &&
         !(parameter_of(result, "matrix") + parameter_of(result, "function")).empty();
}

bool lacks_its_library(const Result& result) {
  return result.status == Status::skip && parameter_of(result, "absent") == "skip";
}

}  // namespace

std::string cut_short(const std::string& text, std::size_t longest) {
  return text.size() <= longest ? text : text.substr(0, text.rfind(' ', longest)) + " ...";
}

std::vector<std::string> unjudged_reasons(const Report& report) {
  std::set<std::string> reasons;
  for (const Result& result : report.results) {
    for (const Confounder& confounder : result.confounders) {
      if (confounder.effect == Confounder::Effect::not_judged) reasons.insert(confounder.reason);
    }
  }
  return {reasons.begin(), reasons.end()};
}

std::string headline(const Result& failure, const Node& node) {
  constexpr std::size_t longest_reason = 200;
  const std::string because =
      cut_short(failure.because.empty() ? failure.message : failure.because, longest_reason);
  switch (failure.cause.value_or(Cause::undecided)) {
    case Cause::gpu:
      return format("{} {} faulty: {}. Take this node out of service", gpus_text(failure.blamed, node),
                    failure.blamed.size() > 1 ? "are" : "is", because);
    case Cause::link:
      return format("a link{} is faulty: {}. Take this node out of service",
                    failure.blamed.empty() ? "" : " of " + devices_text(failure.blamed), because);
    case Cause::host: return format("the host needs repair: {}. Take this node out of service", because);
    case Cause::environment: return format("{}. Change the environment, and keep the node", because);
    case Cause::library: return format("{}. Change the software, and keep the node", because);
    case Cause::input: return format("{}. Change the input, and keep the node", because);
    case Cause::undecided: break;
  }
  return format("the cause is undecided: {}. Take this node out of service, and replay the check", because);
}

std::vector<std::string> caveats(const Report& report) {
  std::vector<std::string> lines;
  const auto add_checks = [&](const char* words, bool (*is_one)(const Result&)) {
    std::set<std::string> checks;
    for (const Result& result : report.results) {
      if (is_one(result)) checks.insert(result.check);
    }
    if (!checks.empty())
      lines.push_back(format("{} {}", words, first_few({checks.begin(), checks.end()}, 3)));
  };
  add_checks("your input got a wrong answer in", is_wrong_on_users_input);
  add_checks("no library was there for", lacks_its_library);
  std::set<std::string> wheels;
  for (const Library& library : report.node.libraries) {
    if (library.loaded_by == loaded_by_us && library.path.find("-packages/nvidia/") != std::string::npos)
      wheels.insert(library.path.substr(0, library.path.rfind('/')));
  }
  if (!wheels.empty()) lines.push_back("the libraries under test were those in " + join(wheels, ", "));
  const std::size_t unjudged = std::ranges::count(report.results, false, &Result::speed_was_judged);
  if (unjudged > 0)
    lines.push_back(format("speed not judged in {}: {}", counted(unjudged, "result"),
                           join(unjudged_reasons(report), ", ")));
  std::map<std::string, std::set<std::string>> overridden;
  for (const Library& library : report.node.libraries) {
    if (!library.overridden_by.empty()) overridden[library.overridden_by].insert(library.name);
  }
  for (const auto& [preloaded, libraries] : overridden)
    lines.push_back(format("the preloaded {} took calls of {}", preloaded, join(libraries, ", ")));
  return lines;
}

}  // namespace gpuconform::results
