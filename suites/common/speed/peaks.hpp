#pragma once

#include <optional>
#include <string>

#include "results/node.hpp"
#include "support/version.hpp"

namespace gpuconform::suites {

// What a GPU's units could do at its highest clock.
struct Peak {
  double rate = 0;        // in TFLOP/s, or GB/s for a copy
  double best_share = 1;  // the most of it that cuBLAS reaches
  Version cublas_from;    // an older one lacks fast kernels for this work
};

// Absent if the architecture or the GPU's facts are unknown.
std::optional<Peak> peak_of(const results::Gpu& gpu, const std::string& work);

}  // namespace gpuconform::suites
