#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "results/report.hpp"

// What must be equal for two results to be compared. Host names and UUIDs have no part in it.
namespace gpuconform::results {

struct WorkKey {
  std::string check;
  std::string parameters;  // "n=4096 search=no"
  std::string model;       // empty for a check of the whole node
  std::size_t gpus = 0;    // distinct ones

  auto operator<=>(const WorkKey&) const = default;
};

// One metric of one piece of work.
struct MetricKey {
  WorkKey work;
  std::string metric;
  std::string unit;
  Better better = Better::neither;

  auto operator<=>(const MetricKey&) const = default;
};

WorkKey work_of(const Result& result, const Node& node);

// A report's results by their work, which is much quicker than work_of for each.
std::map<WorkKey, std::vector<const Result*>> results_by_work(const Report& report);

// Whether `later` is the same check and no smaller: where both have a parameter, it is equal or greater.
bool covers(const WorkKey& later, const WorkKey& earlier);

// The check, with how far it spreads: "collectives.all_reduce ranks=8", "collectives.peer_copy on 8 GPUs".
std::string work_text(const WorkKey& work);

// "matmul.throughput/fp16 throughput".
std::string measure_text(const MetricKey& measure);

std::string parameters_text(const Record& parameters);

std::string model_of(const Gpu& gpu);

// "8 x NVIDIA H200".
std::string hardware_of(const Node& node);

// That of the whole node. A report with only the required fields has the toolkit in its results alone.
Key key_of(const Report& report);

// Null if the node lists no such GPU.
const Gpu* find_gpu(const Node& node, int index);

// Whether the job could open only some of the node's GPUs, so that the others are not listed.
bool sees_only_some_gpus(const Node& node);

// The family of the results that `run --baseline` adds. They are a comparison already, and are not compared.
constexpr std::string_view baseline_family = "baseline";

}  // namespace gpuconform::results
