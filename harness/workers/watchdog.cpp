#include "harness/workers/watchdog.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/text.hpp"

namespace gpuconform::harness {

Watchdog::Watchdog(pid_t process, double limit_s)
    : process_(process), limit_s_(limit_s), last_delays_(delays()) {}

void Watchdog::restart(double limit_s) { *this = Watchdog(process_, limit_s); }

// See proc(5). Where the files are missing, nothing is excused.
Watchdog::Delays Watchdog::delays() const {
  Delays found;
  std::string line;
  std::getline(std::ifstream(format("/proc/{}/stat", process_)), line);
  std::istringstream after_name(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 12; ++field) after_name >> skipped;
  after_name >> found.major_faults;

  double queued_ns = 0;
  std::ifstream(format("/proc/{}/schedstat", process_)) >> skipped >> queued_ns;
  found.queued_s = queued_ns * 1e-9;
  return found;
}

bool Watchdog::expired() {
  const double now_s = silence_.seconds();
  const double interval_s = now_s - last_look_s_;
  if (interval_s < 0.05) return false;
  // After so long a gap between looks the whole job may have been suspended. What came before it still
  // counts.
  if (interval_s > 5) {
    unwatched_s_ += interval_s;
    last_delays_ = delays();
    last_look_s_ = now_s;
    return false;
  }
  const Delays current = delays();
  const bool paging = current.major_faults > last_delays_.major_faults;
  not_counted_s_ += paging ? interval_s : std::max(current.queued_s - last_delays_.queued_s, 0.0);
  last_delays_ = current;
  last_look_s_ = now_s;
  return now_s - unwatched_s_ - std::min(not_counted_s_, 9 * limit_s_) > limit_s_;
}

}  // namespace gpuconform::harness
