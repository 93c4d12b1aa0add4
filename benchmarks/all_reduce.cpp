#include "benchmarks/bench.hpp"
#include "suites/collectives/calls.hpp"

namespace gpuconform::benchmarks {
namespace {

// One rank, out of place: ranks that share a GPU are too noisy.
void compare(std::int64_t mib, benchmark::UserCounters& counters, harness::Outcome& outcome) {
  kernels::Communicator communicator(gpu(), kernels::Communicator::new_id(), 0, 1);
  const reference::Collective call{.count = mib << 18};
  const auto calls = suites::repeated(call, suites::calls_per_burst(call.bytes()));
  std::vector<double> verified;
  for (int sample = 0; sample < 7; ++sample) {
    const auto burst = communicator.run(calls, {[] {}, [] {}});
    for (std::size_t i = 0; i < calls.size(); ++i) suites::judge(calls[i], 0, burst.outputs[i], outcome);
    verified.push_back(1e6 * burst.seconds);
  }
  std::vector<double> bare(verified.size());
  for (double& time : bare) time = 1e6 * communicator.run_unchecked(call, 200);
  counters["verified_us"] = results::median(verified);
  counters["bare_us"] = results::median(bare);
  counters["ratio"] = counters["verified_us"] / counters["bare_us"];
}

}  // namespace

void add_all_reduce() {
  for (const std::int64_t mib : {64, 256, 1024}) {
    add(format("all_reduce/{}MiB", mib),
        [mib](auto& counters, auto& outcome) { compare(mib, counters, outcome); });
  }
}

}  // namespace gpuconform::benchmarks
