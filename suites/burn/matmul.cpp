#include "kernels/eigh/eigh.hpp"
#include "kernels/units/units.hpp"
#include "reference/eigh/matrix_kinds.hpp"
#include "suites/burn/burn.hpp"
#include "suites/burn/products.hpp"
#include "suites/collectives/calls.hpp"
#include "suites/eigh/judgement.hpp"
#include "suites/health/growth.hpp"
#include "suites/matmul/setup.hpp"
#include "suites/memory/judgement.hpp"

namespace gpuconform::suites {
namespace {

using reference::Format;
using reference::GemmProblem;

constexpr double least_duration_s = 5;

std::vector<GemmProblem> products_for(const Case& c) {
  std::vector<Format> formats;
  for (std::size_t index = 0; index < reference::format_names.size(); ++index) {
    if (why_unsupported(c, static_cast<Format>(index)).empty()) formats.push_back(static_cast<Format>(index));
  }
  std::vector<GemmProblem> products = burn_products(formats, device(c).sm_count());
  for (GemmProblem& product : products) product = shrink_if_busy(c, product);
  return products;
}

void eigensolver_round(const Case& c, reference::Element element, std::uint64_t seed, const Stopwatch& clock,
                       Outcome& outcome) {
  const auto problem = reference::make_problem({reference::MatrixKind::ordinary, element, 256, seed});
  const auto answer = kernels::EighStream(device(c)).solve({}, {&problem, 1}).answers.front();
  if (!judge(reference::measure(problem, answer), answer.info, outcome, "in an eigensolver round"))
    outcome.keep({{"time_s", clock.seconds()}});
}

bool collective_round(const Case& c, kernels::Communicator& communicator, std::uint64_t seed, bool wants_more,
                      Outcome& outcome) {
  const auto votes = c.channel->reduce_min_max(wants_more ? "more" : "");
  verified_burst(c, communicator, repeated({.ranks = c.ranks(), .count = 4 << 20, .seed = seed}, 2), outcome,
                 Stall::may_be_a_peers);
  c.channel->reduce_min_max("");
  return !votes.least.empty();
}

void run(const Case& c, Outcome& outcome) {
  const Stopwatch clock;
  kernels::Communicator* communicator = nullptr;
  std::optional<kernels::Memory> memory;
  bool in_double = false;
  std::uint64_t sums = 0;

  BurnSteps steps{products_for(c)};
  steps.loop = kernels::GemmLoop::make(device(c), steps.products);
  steps.launch_unit = [&](reference::Unit unit, std::uint64_t seed) {
    const auto task = kernels::unit_task(device(c), unit, seed);
    HotUnits::Answers answers{task, kernels::run_on_every_sm(device(c), task)};
    c.channel->progress();
    return answers;
  };
  if (nccl_supports_group(c).empty()) steps.connect = [&] { communicator = &connect(c); };
  steps.memory_round = [&](std::uint64_t seed) {
    if (!memory) memory.emplace(device(c), bytes_to_test(c, 80, 1 << 24));
    test_patterns(*memory, seed, [&] { c.channel->progress(); }, outcome);
  };
  steps.eigensolver_round = [&](std::uint64_t seed) {
    in_double = !in_double;
    eigensolver_round(c, in_double ? reference::Element::fp64 : reference::Element::fp32, seed, clock,
                      outcome);
  };
  steps.collective_round = [&](bool wants_more) {
    return collective_round(c, *communicator, c.seed + ++sums, wants_more, outcome);
  };
  burn(c, std::move(steps), std::max(c.time_left_s - clock.seconds(), least_duration_s), outcome);
  judge_counters(c, outcome);
}

const Registration registration({
    .id = "burn.matmul",
    .purpose = "Full load in every format and at every magnitude for --duration, every product verified, "
               "with unit, memory, eigensolver and collective rounds.",
    .advice = "A GPU that is right when cold and wrong under load is failing, or short of cooling or power. "
              "Take it out of "
              "service; the report's evidence has the time, the element, the bits and the temperature.",
    .stage = Stage::burn,
    .scope = Scope::together,
    .length = harness::Length::fills_duration,
    .components = {"cublas", "cusolver", "nccl"},
    .cost = [](const Request&) { return Cost{1, 2e9, 1e9}; },
    .run = run,
});

}  // namespace
}  // namespace gpuconform::suites
