#pragma once

#include "harness/check/check.hpp"

namespace gpuconform::testing {

// For a check that a test calls in its own process. All other ranks seem to offer what this one does.
struct NoLauncher : harness::Launcher {
  void progress() override {}
  void waiting() override {}
  void checkpoint(const harness::Outcome& /*so_far*/) override {}
  harness::Offers exchange(const std::string& offer) override { return {offer, offer}; }
};

}  // namespace gpuconform::testing
