#pragma once

#include "suites/eigh/judgement.hpp"

namespace gpuconform::suites {

// Solves on this case's GPU, for any number of threads. At most `streams` solves are under way at once, each
// with its own stream and cuSOLVER handle.
Solve on_gpu(const Case& c, int streams = 1);

}  // namespace gpuconform::suites
