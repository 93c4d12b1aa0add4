#include "harness/run/progress.hpp"

#include <iostream>
#include <sstream>

#include "testing/matchers.hpp"

namespace gpuconform::harness {
namespace {

TEST_CASE("A failure is told at once, unless it may well be a library's known defect") {
  using results::Status;
  std::ostringstream shown;
  std::streambuf* const usual = std::cerr.rdbuf(shown.rdbuf());
  Progress({}, 0).finished({}, {{.check = "ordinary", .status = Status::fail},
                                {.check = "hard", .status = Status::fail, .hard_case = true},
                                {.check = "right", .status = Status::pass}});
  std::cerr.rdbuf(usual);
  CHECK_THAT(shown.str(), mentions("failed: ordinary") && !mentions("hard") && !mentions("right"));
}

}  // namespace
}  // namespace gpuconform::harness
