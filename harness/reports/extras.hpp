#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "harness/console/options.hpp"
#include "results/compare/effects.hpp"
#include "results/report.hpp"

namespace gpuconform::results {
struct Side;
}

namespace gpuconform::harness {

// What `run` can do with its report besides saving it.
class Extras {
 public:
  // They change this object, and refuse with BadInput what could not be read or written later.
  std::vector<Option> options();

  // Against the baseline, if there is one.
  [[nodiscard]] std::set<results::Work> slower_work(const results::Report& report) const;

  // Adds to the results of a finished run. The verdict is drawn afterwards.
  void judge(results::Report& report) const;

  // Says so on standard error if it fails, and does not throw.
  [[nodiscard]] bool write(const results::Report& report) const;

 private:
  struct File {
    std::filesystem::path path;
    std::string (*render)(const results::Report&);
  };

  std::shared_ptr<const results::Side> baseline_;
  std::vector<results::Tolerance> tolerances_;
  std::vector<File> files_;
};

}  // namespace gpuconform::harness
