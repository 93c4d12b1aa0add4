#pragma once

#include <string>
#include <vector>

#include "harness/workers/scheduler.hpp"
#include "results/formats/terminal.hpp"

namespace gpuconform::harness {

// Colour is for terminals, unless NO_COLOR is set.
results::Colour colour_of(int descriptor);

// On standard error: one line that is redrawn on a terminal, plain lines in a log.
class Progress {
 public:
  Progress(const std::vector<PlannedCheck>& checks, double duration_s);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase_line(); }

  // A failure is shown at once, since the run may be killed before its end.
  void finished(const PlannedCheck& planned, const std::vector<results::Result>& results);
  void show(const Scheduler& scheduler, double elapsed_s);

 private:
  void erase_line() const;
  [[nodiscard]] double time_left_s(double elapsed_s) const;

  bool on_terminal_;
  std::size_t checks_;
  std::size_t finished_ = 0;
  double expected_s_ = 0;  // the checks' usual times, summed
  double achieved_s_ = 0;  // that sum for those that have finished
  double ends_at_s_ = 0;   // if a check fills the duration
  std::string shown_;
  Stopwatch since_shown_;
  Stopwatch clock_;
};

}  // namespace gpuconform::harness
