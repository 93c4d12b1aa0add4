#include <future>
#include <mutex>
#include <utility>

#include "kernels/jit/jit.hpp"
#include "suites/eigh/judgement.hpp"
#include "suites/eigh/setup.hpp"
#include "suites/matmul/judgement.hpp"
#include "suites/matmul/setup.hpp"
#include "suites/memory/judgement.hpp"

namespace gpuconform::suites {
namespace {

using kernels::Device;

// What the threads share.
struct Shared {
  const Case& c;
  Outcome& outcome;
  reference::Kernel kernel = reference::Program(reference::Shape::loop, 1, c.seed).kernel();
  std::mutex guard;
};

// A context, with memory whose pattern must outlast the work in all the others.
class ContextUnderTest {
 public:
  ContextUnderTest(Shared& shared, int gpu, Device::Sharing sharing)
      : shared_(shared),
        where_(format("in {} context on GPU {}",
                      sharing == Device::Sharing::own ? "a driver-API" : "the primary", gpu)),
        device_(shared.c.node.gpus.at(gpu).cuda_ordinal.value_or(-1), sharing) {}

  // Switches to this context for one kind of work: the runtime's, the driver's, cuBLAS's or cuSOLVER's.
  void work(int kind, std::uint64_t seed) {
    device_.make_current();
    if (kind == 0) turn_pattern(seed);
    if (kind == 1) launch_by_driver();
    if (kind == 2) multiply(seed);
    if (kind == 3) solve(seed);
    const bool in_place = device_.is_current() && device_.owns(memory_.address(0)) &&
                          device_.owns(kernels::Memory(device_, 16).address(0));
    report([&](Outcome& outcome) {
      if (!in_place)
        outcome.fail("wrong context",
                     format("work {} left another context current, or put memory in one", where_));
    });
  }

  void leave() const {
    device_.make_current();
    device_.finish();
  }

 private:
  void report(const std::function<void(Outcome&)>& finding) {
    const std::scoped_lock lock(shared_.guard);
    finding(shared_.outcome);
    shared_.c.channel->progress();
  }

  void turn_pattern(std::uint64_t seed) {
    const auto held = std::exchange(pattern_, reference::random_pattern(seed, 0));
    const kernels::Sweep sweep = memory_.sweep(held, pattern_);
    if (held)
      report([&](Outcome& outcome) { judge(sweep, memory_.bytes(), memory_.address(0), where_, outcome); });
  }

  void launch_by_driver() {
    const auto wrong = static_cast<double>(
        shared_.kernel.wrong_outputs(kernels::run_kernel(device_, shared_.kernel.ptx, shared_.kernel))
            .size());
    report([&](Outcome& outcome) { outcome.at_most("wrong_outputs", wrong, 0, where_); });
  }

  void multiply(std::uint64_t seed) {
    const reference::GemmProblem product{reference::Format::fp32,     192, 160, 128,
                                         reference::Inputs::integers, seed};
    const GemmErrors errors =
        find_errors(product, kernels::multiply(device_, product, kernels::Api::classic));
    report([&](Outcome& outcome) { judge(product, errors, outcome, where_); });
  }

  void solve(std::uint64_t seed) {
    const auto problem =
        reference::make_problem({reference::MatrixKind::ordinary, reference::Element::fp64, 48, seed});
    const auto answer = kernels::EighStream(device_).solve({}, {&problem, 1}).answers.front();
    report([&](Outcome& outcome) { judge(measure(problem, answer), answer.info, outcome, where_); });
  }

  Shared& shared_;
  std::string where_;
  Device device_;
  kernels::Memory memory_{device_, 1 << 20};
  std::optional<reference::Pattern> pattern_;
};

// A thread goes to and fro between its own GPU's primary context and a context of its own on the next GPU.
void run_thread(Shared& shared, std::size_t thread) {
  const std::vector<int>& gpus = shared.c.devices;
  ContextUnderTest home(shared, gpus[thread % gpus.size()], Device::Sharing::primary);
  {
    ContextUnderTest away(shared, gpus[(thread + 1) % gpus.size()], Device::Sharing::own);
    const reference::Random seeds(shared.c.seed, thread);
    for (std::int64_t step = 0; step < 8 * shared.c.integer("rounds"); ++step) {
      (step % 2 == 0 ? home : away)
          .work(static_cast<int>((step / 2 + step % 2 + thread) % 4), seeds.bits(step));
    }
    away.leave();
  }
  home.leave();
}

void run(const Case& c, Outcome& outcome) {
  Shared shared{c, outcome};
  std::vector<std::future<void>> threads(std::max<std::size_t>(c.devices.size(), 2));
  for (std::size_t thread = 0; thread < threads.size(); ++thread)
    threads[thread] = std::async(std::launch::async, run_thread, std::ref(shared), thread);
  for (auto& thread : threads) thread.get();
  outcome.pass(format("{} kept their work apart in two contexts each", counted(threads.size(), "thread")));
}

std::string allows_two_contexts(const Case& c) {
  const auto is_exclusive = [&](int gpu) { return c.node.gpus.at(gpu).compute_mode == "exclusive_process"; };
  return std::ranges::any_of(c.devices, is_exclusive)
             ? "a GPU in exclusive-process mode takes only one context"
             : "";
}

const Registration registration({
    .id = "collectives.context",
    .purpose = "Threads switch contexts between runtime, driver, cuBLAS and cuSOLVER work; all of it must "
               "land where it was sent.",
    .advice = "Look for a second CUDA runtime or a preloaded library in the report's libraries and "
              "LD_PRELOAD: each may remember its own "
              "current context. Otherwise change the driver.",
    .stage = Stage::links,
    .requirements = {allows_two_contexts},
    .scope = Scope::all_gpus,
    .components = {"cuda", "cublas", "cusolver"},
    .parameters = {harness::integer("rounds", 4, 2, 1000, "of each kind of work in each context")},
    .cost = [](const Request&) { return Cost{1}; },
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
