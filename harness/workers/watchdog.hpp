#pragma once

#include <sys/types.h>

#include <cstdint>

#include "support/stopwatch.hpp"

namespace gpuconform::harness {

// Counts how long a process has shown no progress. Time that it spent waiting for a core, or paging a
// library in from a slow file system, is not held against it, up to ten times the limit.
class Watchdog {
 public:
  Watchdog(pid_t process, double limit_s);

  void restart(double limit_s);
  // Call it several times a second.
  [[nodiscard]] bool expired();
  [[nodiscard]] double limit_s() const { return limit_s_; }

 private:
  struct Delays {
    std::uint64_t major_faults = 0;
    double queued_s = 0;
  };
  [[nodiscard]] Delays delays() const;

  pid_t process_;
  double limit_s_;
  double not_counted_s_ = 0;
  double unwatched_s_ = 0;
  double last_look_s_ = 0;
  Delays last_delays_;
  Stopwatch silence_;
};

}  // namespace gpuconform::harness
