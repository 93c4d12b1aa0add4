#include "harness/run/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace gpuconform::harness {
namespace {

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb"; }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

results::Colour colour_of(int descriptor) {
  return is_terminal(descriptor) && environment_variable("NO_COLOR").empty() ? results::Colour::on
                                                                             : results::Colour::off;
}

Progress::Progress(const std::vector<PlannedCheck>& checks, double duration_s)
    : on_terminal_(is_terminal(STDERR_FILENO)), checks_(checks.size()) {
  for (const PlannedCheck& planned : checks) {
    expected_s_ += planned.cost.seconds;
    if (planned.check->length_of(planned.request) == Length::fills_duration) ends_at_s_ = duration_s;
  }
}

void Progress::finished(const PlannedCheck& planned, const std::vector<results::Result>& results) {
  ++finished_;
  achieved_s_ += planned.cost.seconds;
  for (const results::Result& result : results) {
    // A hard or generated case that goes wrong is most often no failure, as its experiments will show.
    if (result.status != results::Status::fail || result.hard_case == true || !result.traits.empty())
      continue;
    erase_line();
    std::cerr << printable(format("failed: {} {}: {}", result.check, results::devices_text(result.devices),
                                  result.message))
              << '\n';
  }
}

// The usual times, scaled by how this node has done so far. The added second keeps the first guesses calm.
double Progress::time_left_s(double elapsed_s) const {
  const double pace = (clock_.seconds() + 1) / (achieved_s_ + 1);
  return std::max({(expected_s_ - achieved_s_) * pace, ends_at_s_ - elapsed_s, 1.0});
}

void Progress::show(const Scheduler& scheduler, double elapsed_s) {
  if (scheduler.running().empty()) return;
  // The earliest in the plan, so that several GPUs at different checks do not make the line flicker.
  const auto slowest = std::ranges::min_element(
      scheduler.running(), {}, [](const RunningCheck& running_check) { return &running_check.planned(); });
  const std::string& id = slowest->planned().request.id;
  const std::string subject(on_terminal_ ? id : results::base_of(id));
  if (subject == shown_ && since_shown_.seconds() < (on_terminal_ ? 0.25 : 60)) return;
  shown_ = subject;
  since_shown_ = {};
  const double left_s = std::round(time_left_s(elapsed_s));
  const std::string line = format("[{}/{}] {}, about {} left", finished_ + 1, checks_, subject,
                                  left_s < 120 ? format("{:.0f} s", left_s) : seconds_text(left_s));
  erase_line();
  std::cerr << (on_terminal_ ? line.substr(0, terminal_width() - 1) : line + '\n');
}

void Progress::erase_line() const {
  if (on_terminal_) std::cerr << "\r\x1b[K";
}

}  // namespace gpuconform::harness
