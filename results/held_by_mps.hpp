#pragma once

#include "results/node.hpp"

namespace gpuconform::results {

// MPS runs and libcuda is loaded, but cuInit has not answered: it waits for another user's jobs to end, or
// --busy skip did not call it. That is no fault of the node.
inline bool is_held_by_mps(const Driver& driver) {
  return driver.mps_running == true && !driver.library.empty() && !driver.init_error;
}

}  // namespace gpuconform::results
