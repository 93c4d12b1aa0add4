#pragma once

#include <string>
#include <vector>

#include "suites/common/facts/queries.hpp"

namespace gpuconform::suites {

// A pure function of the facts. `cause` is that of its findings, unless one of the rules `explained_by` has
// one too, or one that its evidence names in a field `explained_by`. If `judge` finds nothing, a well-known
// error message of this rule is its finding.
harness::Check rule(const char* id, Cause cause, const char* purpose, void (*judge)(const Case&, Outcome&),
                    std::vector<std::string> explained_by = {});

// Worth knowing, and nothing to mend. The first note leads the message of a pass.
void note(Outcome& outcome, const std::string& words);

// Gives the judgement each GPU that is concerned, and names those for which it returns true.
void for_each_gpu(const Case& c, Outcome& outcome,
                  bool (*finds)(const Case&, int index, const results::Gpu&, Outcome&));

// That of the first well-known error message in the text, or nothing.
std::string advice_on(const std::string& error);

}  // namespace gpuconform::suites
