#include <iostream>

#include "harness/commands/commands.hpp"
#include "harness/commands/shared_options.hpp"
#include "harness/inventory/facts_file.hpp"
#include "harness/run/steps.hpp"
#include "results/formats/terminal.hpp"
#include "support/python.hpp"
#include "support/utc.hpp"

namespace gpuconform::harness {
namespace {

struct DoctorOptions {
  std::string python;
  std::optional<std::string> from;
  results::Strictness strictness = results::Strictness::normal;
  OutputFormat format = OutputFormat::text;
  results::Detail detail = results::Detail::summary;
};

// Every rule, and a first look at each framework that computes on a GPU.
std::vector<Entry> entries_for(const std::vector<results::Framework>& frameworks) {
  Filter filter{.keep = {"stack"}};
  for (const results::Framework& framework : frameworks) {
    if (framework.backend != "cuda" || !framework.problem.empty() || framework.name == "tensorflow") continue;
    for (const char* variant : {"devices", "precision"})
      filter.keep.push_back(format("framework.{}/{}", framework.name, variant));
  }
  return select(all_checks(), filter, 1);
}

std::string what_next(const results::Node& node) {
  if (node.python.empty()) return "No Python environment was examined: activate one, or give --python.\n";
  if (std::ranges::all_of(node.frameworks,
                          [](const auto& framework) { return framework.name == "tensorflow"; }))
    return "";
  return printable("To time and verify real gradients: gpuconform run --check framework --python " +
                   shell_quoted(node.python.path)) +
         '\n';
}

// The rules say nothing of what else a run has found.
std::vector<results::Result> result_of(const results::Report& run, const std::string& file) {
  const auto is_rule = [](const results::Result& result) {
    return std::ranges::any_of(catalogue(), [&](const Check& check) {
      return check.id == result.check && check.scope == Scope::facts;
    });
  };
  const bool failed = run.verdict == results::Verdict::fail;
  if (run.suite == "doctor" && std::ranges::all_of(run.results, [&](const auto& result) {
        return result.status < results::Status::error || is_rule(result);
      }))
    return {};
  return {{.check = "stack.run",
           .status = failed ? results::Status::fail : results::Status::error,
           .message = format("the run of the suite {} {}: {}", run.suite, failed ? "failed" : "is incomplete",
                             trim(results::verdict_line(run, results::Colour::off))),
           .key = key_of(run.node, {}),
           .repeatable = true,
           .advice = format("gpuconform report {}   # shows its findings",
                            file == "-" ? "FILE" : shell_quoted(file)),
           .cause = run.cause}};
}

void judge_evidence(const std::string& file, const Application& application, results::Report& report) {
  Evidence evidence = read_evidence(file, application);
  report.node = std::move(evidence.node);
  report.results = judge_facts(entries_for({}), report.node, visible_gpus(report.node));
  if (evidence.failed_run) append(report.results, result_of(*evidence.failed_run, file));
  if (report.node.pasted.empty()) return;
  report.notes.push_back({"pasted text", "read",
                          format("understood: {}. To settle the rest, send the output of: {}",
                                 join(report.node.pasted, ", "), application.next_command(report.node))});
}

// Most need a rare call, and would bury the node's own findings.
std::string brief_text(std::vector<results::StackDefect> defects, results::Detail detail) {
  const std::size_t rare = std::erase_if(defects, [&](const results::StackDefect& found) {
    return detail != results::Detail::every_result && found.defect->notice != results::Defect::Notice::warn &&
           !found.defect->is_common;
  });
  return results::defects_text(defects) +
         (rare == 0
              ? ""
              : format("{} known in these versions; --verbose lists them.\n", counted(rare, "rare defect")));
}

int doctor(const DoctorOptions& options, const Application& application) {
  if (options.from && !options.python.empty())
    throw BadInput("--from judges stored facts, so it takes no --python");
  results::Report report{.suite = "doctor",
                         .seed = 1,
                         .started = utc_now(),
                         .strictness = options.strictness,
                         .build = application.build};
  // First, so that Ctrl-C still ends a wait for pasted text.
  if (options.from) judge_evidence(*options.from, application, report);
  Cancellation cancellation(std::nullopt);
  Plan plan;
  if (!options.from) {
    Inventory inventory(application, cancellation, 1);
    inventory.collect(options.python.empty() ? active_python() : options.python);
    if (!inventory.node().frameworks.empty()) inventory.collect_frameworks();
    report.node = inventory.node();
    const auto entries = entries_for(report.node.frameworks);
    report.results = judge_facts(entries, inventory, visible_gpus(report.node), cancellation);
    plan = make_plan(entries, report.node, visible_gpus(report.node), BusyPolicy::test);
  }
  if (options.format == OutputFormat::text) {
    const auto defects = results::stack_defects(application.defects, application.software_in_use(report.node),
                                                report.node, visible_gpus(report.node));
    std::cout << results::node_text(report) << '\n'
              << results::software_text(report.node) << brief_text(defects, options.detail) << std::flush;
  }
  Recorder record(std::move(report), {application.defects}, "", cancellation);
  if (!plan.checks.empty()) execute(plan, application, record, cancellation, {});
  const results::Report finished = record.report();
  print(finished, options.format, options.from ? "" : what_next(finished.node), options.detail);
  return static_cast<int>(finished.verdict);
}

}  // namespace

Subcommand doctor_command(const Application& application) {
  const auto chosen = std::make_shared<DoctorOptions>();
  return {"doctor",
          "Say why JAX or PyTorch is slow, wrong or on the CPU",
          {python_option(chosen->python),
           option("--from", "FILE|-", "Judge pasted text, a report or a facts file, not this machine",
                  [=](const auto& word) { chosen->from = word; }),
           strict_option(chosen->strictness), fail_on_option(chosen->strictness),
           format_option(chosen->format), verbose_option(chosen->detail)},
          {{"", "this node, and the active Python environment"},
           {"--from report.json", "someone else's node"},
           {"--from message.txt", "an error message, with the output of nvidia-smi or pip list"}},
          [chosen, &application] { return doctor(*chosen, application); }};
}

}  // namespace gpuconform::harness
