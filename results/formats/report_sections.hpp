#pragma once

#include <string>
#include <vector>

#include "results/formats/document.hpp"
#include "results/formats/grouping.hpp"

// The parts that a report's page, its Markdown and its ticket share.
namespace gpuconform::results {

// The stack, and how it was run.
std::vector<std::string> subjects_of(const Report& report);

// All that needs attention, but for what is known.
Section findings_section(const Report& report);
// A line for each, which opens to the finding.
Section known_section(const Report& report);

// What each search covered.
Section coverage_section(const Report& report);
// What the vendor asks for.
Section gpu_section(const Node& node);
Section health_section(const Node& node);

}  // namespace gpuconform::results
