#pragma once

#include "results/report.hpp"

namespace gpuconform::results {

// Ends a longer text after a word, with " ...".
std::string cut_short(const std::string& text, std::size_t longest);

// Why speeds were not judged, sorted and each once.
std::vector<std::string> unjudged_reasons(const Report& report);

// What a failure means, and the next step: "GPU 3 (serial 1320) is faulty: wrong there, right on 7 like GPUs.
// Take ...".
std::string headline(const Result& failure, const Node& node);

// What a verdict does not say: "speed not judged in 8 results: the GPU is busy", and preloaded libraries.
std::vector<std::string> caveats(const Report& report);

}  // namespace gpuconform::results
