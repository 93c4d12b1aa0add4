#pragma once

#include <filesystem>

#include "suites/common/facts/queries.hpp"

// Which ptxas a job gets, and which it should get.
namespace gpuconform::suites {

// As XLA_FLAGS names it. Empty if it does not.
std::filesystem::path xla_data_folder(const Node& node);

// The ptxas or nvlink that XLA would run, or if it would refuse them all the first that it tries. Null if
// none.
const results::Compiler* xla_choice(const Node& node, std::string_view name);
// Sets `chosen_by_xla` of every compiler.
void mark_xla_choices(Node& node);

// Current JAX needs a recent wheel, and does not mind if that is newer than the driver.
bool is_best_kept(const Case& c, const results::Compiler& current);

// How to get a ptxas that knows the GPUs and gives right answers, and if there is such a one, fits the driver
// too.
std::string ptxas_advice(const Case& c, const results::Compiler& current);

}  // namespace gpuconform::suites
