
#include "benchmarks/bench.hpp"
#include "harness/check/silent_channel.hpp"
#include "harness/planning/selection.hpp"
#include "suites/common/embedded.hpp"
#include "suites/eigh/size_scan.hpp"
#include "support/temporary.hpp"

namespace gpuconform::benchmarks {
namespace {

using namespace suites;

constexpr int gpus = 8;

// The real GPU solves each case once, and its answers stand for those of eight.
void judge_for_all(Case c, benchmark::UserCounters& counters) {
  const auto kind = c.id.starts_with("eigh.hard")
                        ? named<reference::MatrixKind>(reference::matrix_kind_names, c.variant(3))
                        : reference::MatrixKind::ordinary;
  std::vector<kernels::EighRun> answers;
  std::vector<Batch> batches;
  const TemporaryFolder shared("gpuconform-bench");
  for (int turn = 0; turn <= gpus; ++turn) {
    const std::string side = turn == 0 ? "one" : "eight";
    if (turn > 0) c.shared_folder = shared.path();
    counters[side + "_inputs_s"].value += cpu_seconds([&] { batches = batches_of(c, kind); });
    for (std::size_t index = 0; turn == 0 && index < batches.size(); ++index) {
      for (const kernels::EighMethod& method : methods_for(solver_of(c), size_of(batches[index])))
        answers.push_back(kernels::EighStream(gpu()).solve(method, batches[index]));
    }
    // Copied beforehand: that stands for the GPU's work.
    std::vector<kernels::EighRun> copies = answers;
    auto next = copies.begin();
    Outcome outcome;
    counters[side + "_s"].value += cpu_seconds([&] {
      scan_sizes(
          c, solver_of(c), batches, [&](const auto&, const auto&) { return std::move(*next++); }, outcome);
    });
  }
}

}  // namespace

void add_like_gpus() {
  add("judge/eight_gpus", [](auto& counters, auto&) {
    harness::SuiteTexts texts;
    for (const char* name : {"quick", "full"})
      texts[name] = embedded_files().at(format("data/suites/{}.json", name));
    harness::SilentChannel channel;
    const harness::Filter filter{.keep = {"eigh.residual/xsyev*", "eigh.hard/xsyev*"}};
    for (const harness::Entry& entry : select(harness::load_suite("full", texts), filter, 1)) {
      Case c{entry.request};
      c.channel = &channel;
      if (entry.check->scope == harness::Scope::gpu) judge_for_all(c, counters);
    }
    counters["ratio"] = counters["eight_s"] / counters["one_s"];
  });
}

}  // namespace gpuconform::benchmarks
