#include "harness/reports/extras.hpp"

#include <iostream>

#include "harness/reports/output.hpp"
#include "results/diff/baseline.hpp"
#include "results/files.hpp"

namespace gpuconform::harness {

std::vector<Option> Extras::options() {
  std::vector<Option> options{
      option("--baseline", "REPORT", "Also fail on a regression from this report, or folder of reports",
             [this](const std::string& path) {
               baseline_ = std::make_shared<results::Side>(results::read_side(path));
               if (!baseline_->damage.empty()) throw BadInput(baseline_->damage.front());
             }),
      tolerance_option(tolerances_)};
  for (const Export& kind : exports) {
    const std::string name = format("--{}", kind.name);
    options.push_back(option(name, "FILE", format("Also write {}", kind.content),
                             [this, name, &kind](const std::string& file) {
                               files_.push_back({writable(name, file), kind.render});
                             }));
  }
  return options;
}

std::set<results::Work> Extras::slower_work(const results::Report& report) const {
  return baseline_ ? results::slower_work(*baseline_, report, tolerances_) : std::set<results::Work>();
}

void Extras::judge(results::Report& report) const {
  if (baseline_) {
    append(report.results, results::judge_against(*baseline_, report, tolerances_));
  } else if (!tolerances_.empty()) {
    std::cerr << "gpuconform: --tolerance changes nothing without --baseline\n";
  }
}

bool Extras::write(const results::Report& report) const {
  bool all_written = true;
  for (const File& file : files_) {
    try {
      results::write_atomically(file.path, file.render(report));
    } catch (const std::exception& problem) {
      std::cerr << "gpuconform: " << printable(problem.what()) << '\n';
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace gpuconform::harness
