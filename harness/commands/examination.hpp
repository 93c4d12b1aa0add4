#pragma once

#include <string>
#include <vector>

#include "harness/console/options.hpp"
#include "harness/recording/recorder.hpp"
#include "harness/reports/extras.hpp"
#include "harness/workers/probe.hpp"

// The steps that `run` and `doctor` have in common.
namespace gpuconform::harness {

// As a report's `started` has it.
std::string utc_now();

// The results of the entries that are rules about the node's facts, causes before their symptoms.
std::vector<results::Result> judge_facts(const std::vector<Entry>& entries, const results::Node& node,
                                         const std::vector<int>& devices);

// The same, with what went wrong in collecting them.
std::vector<results::Result> judge_facts(const std::vector<Entry>& entries, Probe& probe,
                                         const std::vector<int>& devices, Stop& stop);

// Runs the plan's tasks, then again those in doubt, and narrows a failed group down.
void execute(const Plan& plan, Recorder& record, Stop& stop, const Scheduler::Settings& settings,
             const Extras& extras = {});

// Prints the results, after the node has been printed. `location` says where the report is, if anywhere.
void print(const results::Report& report, OutputFormat output, const std::string& location);

}  // namespace gpuconform::harness
