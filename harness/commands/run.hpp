#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cluster/seat.hpp"
#include "harness/console/options.hpp"
#include "harness/planning/plan.hpp"
#include "harness/product.hpp"
#include "harness/reports/extras.hpp"

namespace gpuconform::harness {

enum class LibrarySource : std::uint8_t { system, python };

struct RunOptions {
  std::optional<std::string> suite;
  Filter filter;
  std::optional<std::string> devices;
  std::optional<std::uint64_t> seed;
  std::optional<double> duration_s;
  std::optional<double> timeout_s;
  double patience = 1;
  BusyPolicy busy = BusyPolicy::test;
  results::Strictness strictness = results::Strictness::normal;
  std::map<std::string, std::string> labels;
  std::optional<std::string> waivers;
  std::optional<std::string> output;
  OutputFormat format = OutputFormat::text;
  std::string python;  // the interpreter
  LibrarySource libraries = LibrarySource::system;
  ClusterOptions cluster;
  Extras extras;
};

// Returns the exit code, and throws BadInput before it has tested anything.
int run(const RunOptions& options, const Product& product);

Option seed_option(std::optional<std::uint64_t>& seed);
Option python_option(std::string& python);
Option set_option(std::map<std::string, std::string>& settings);

}  // namespace gpuconform::harness
