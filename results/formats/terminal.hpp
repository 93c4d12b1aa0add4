#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "results/policy/stack_defects.hpp"
#include "results/report.hpp"

// A report as text. Whatever comes from the report is made printable.
namespace gpuconform::results {

enum class Colour : std::uint8_t { off, on };
enum class Detail : std::uint8_t { summary, every_result };

std::string painted(std::string_view text, Status status, Colour colour);

// The host, its stack and its GPUs.
std::string node_text(const Report& report);

// Its compilers, libraries and frameworks.
std::string software_text(const Node& node);

// A line for each, or nothing.
std::string defects_text(std::span<const StackDefect> defects);

// A table with a row for each check.
std::string table_text(const Report& report, Colour colour);

// Each result that needs attention, worst first, with its advice and replay command.
// In the summary of several checks, each known defect has only a line.
std::string findings_text(const Report& report, Colour colour, Detail detail = Detail::summary);

// The table, the findings and what they mean, to stand between the node and the verdict.
std::string results_text(const Report& report, Colour colour, Detail detail = Detail::summary);

std::string verdict_line(const Report& report, Colour colour);

}  // namespace gpuconform::results
