#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/console/options.hpp"
#include "results/compare/effects.hpp"
#include "results/formats/formats.hpp"

// What the commands that work on reports share with `run`.
namespace gpuconform::harness {

struct Export {
  const char* name;
  const char* content;
  std::string (*render)(const results::Report&);
};

// Each is a value of `report --format`, and an option of `run`.
inline constexpr std::array exports{
    Export{"html", "a page with charts", results::to_html}, Export{"junit", "JUnit XML", results::to_junit},
    Export{"prometheus", "metrics for node_exporter's textfile collector", results::to_prometheus},
    Export{"csv", "a row for each metric", results::to_csv},
    Export{"benchmark", "Google Benchmark's JSON", results::to_benchmark_json}};

// The path to write atomically. Throws BadInput, naming `option`, if nothing can be written there.
std::filesystem::path writable(std::string_view option, const std::string& file);

Option tolerance_option(std::vector<results::Tolerance>& tolerances);

}  // namespace gpuconform::harness
