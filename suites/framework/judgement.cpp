#include "suites/framework/judgement.hpp"

#include "reference/collective.hpp"
#include "reference/scf/judge.hpp"
#include "reference/scf/training.hpp"
#include "suites/common/speed/compile_time.hpp"

namespace gpuconform::suites {
namespace {

using reference::Loop;
using Values = Python::Values;

constexpr double fp64_epsilon = 0x1p-52;
constexpr int sum_length = 4099;

void expect_on_each_device(const FrameworkCase& asked, const std::vector<Values>& answers,
                           const Values& expected, const std::string& when, Outcome& outcome) {
  if (std::ssize(answers) != asked.devices)
    outcome.fail("devices",
                 format("{} answered from {}, not {}, {}", asked.framework, counted(answers.size(), "device"),
                        asked.devices, when),
                 "", Cause::library);
  for (std::size_t device = 0; device < answers.size(); ++device) {
    std::size_t right = 0;
    for (std::size_t i = 0; answers[device].size() == expected.size() && i < expected.size(); ++i)
      right += answers[device][i] == expected[i] ? 1 : 0;
    outcome.at_most("wrong_elements", static_cast<double>(expected.size() - right), 0,
                    format("on {}'s device {}, {}", asked.framework, device, when));
  }
}

// A permutation only moves the other factor's elements, so each difference is the rounding of an input or of
// the accumulator.
double bits_of_product(const FrameworkCase& asked, Python::Precision precision) {
  constexpr std::int64_t n = 256;
  const reference::Random random(asked.seed, 900);
  const auto a = reference::Matrix::from(n, n, [&](auto i, auto j) {
    return reference::stored(reference::Number::f32, 1.5 + random.uniform(i * n + j) / 2);
  });
  const auto shift =
      reference::Matrix::from(n, n, [](auto i, auto j) { return i == (j + 1) % n ? 1.0 : 0.0; });
  const Values product = asked.python.product(asked.framework, a, shift, precision);
  if (product.size() != a.elements.size()) return 0;
  double error = 0x1p-24;
  for (std::size_t i = 0; i < product.size(); ++i)
    error = reference::worse(error, std::abs(product[i] - a.elements[(i + n) % product.size()]));
  return std::round(-std::log2(error));
}

reference::ScfProblem problem_of(Loop loop, std::int64_t batch, std::uint64_t seed) {
  return loop == Loop::accumulating ? reference::scf_problem(loop, 64, 15, 1, seed)
                                    : reference::scf_problem(loop, 32, 10, batch, seed);
}

}  // namespace

void record_call_times(const Values& seconds, Outcome& outcome) {
  outcome.measure({speed_class::compiling.threshold, results::Bottleneck::host},
                  {"first_call", "s", Better::lower, seconds.at(0)});
  Values milliseconds(seconds.begin() + 1, seconds.end());
  for (double& time : milliseconds) time *= 1e3;
  outcome.measure(speed_class::launches, results::sampled("cached_call", "ms", Better::lower, milliseconds));
}

void try_kernels(const FrameworkCase& asked, Outcome& outcome) {
  Values values(sum_length);
  Values squares;
  for (std::uint64_t i = 0; double& value : values) {
    value = reference::Random(asked.seed, 901).uniform(i++);
    squares.push_back(value * value);
  }
  expect_on_each_device(asked, asked.python.squares(asked.framework, values), squares, "in a first kernel",
                        outcome);
}

void try_sum(const FrameworkCase& asked, int first, int all, const std::string& when, Outcome& outcome) {
  const reference::Collective sum{.ranks = all, .count = sum_length, .seed = asked.seed};
  std::vector<Values> parts(asked.devices);
  Values expected;
  for (std::int64_t i = 0; i < sum_length; ++i) {
    for (int device = 0; device < asked.devices; ++device)
      parts[device].push_back(static_cast<double>(sum.input(first + device, i)));
    expected.push_back(sum.expected(0, i));
  }
  expect_on_each_device(asked, asked.python.total(asked.framework, parts), expected, when, outcome);
}

void try_precision(const FrameworkCase& asked, Outcome& outcome) {
  // No framework offers less than bf16. Its highest setting may be built from several narrower products.
  constexpr double bf16_bits = 8;
  constexpr double nearly_fp32_bits = 22;
  const double usual = bits_of_product(asked, Python::Precision::as_configured);
  const double highest = bits_of_product(asked, Python::Precision::highest);
  outcome.measure({"default_precision", "bits", Better::higher, usual});
  outcome.measure({"highest_precision", "bits", Better::higher, highest});
  if (!(usual >= bf16_bits && highest >= bf16_bits)) {
    outcome.fail("precision", format("a float32 product is right to only {} bits", std::min(usual, highest)));
  } else if (highest < nearly_fp32_bits) {
    outcome.warn("precision",
                 format("a float32 product has {} bits of 24, even at the highest setting", highest),
                 "unset NVIDIA_TF32_OVERRIDE TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", Cause::environment);
  }
  const char* setting = asked.framework == "jax" ? "JAX_DEFAULT_MATMUL_PRECISION=highest"
                                                 : "set_float32_matmul_precision('highest')";
  outcome.pass(usual < highest ? format("a float32 product has {} bits; {} gives {}", usual, setting, highest)
                               : format("a float32 product has {} bits", usual));
}

void try_loop(const FrameworkCase& asked, Loop loop, Outcome& outcome) {
  constexpr int calls = 6;
  const auto problem = problem_of(loop, loop == Loop::neural ? 8 : 10, asked.seed);
  const auto answer = asked.python.gradients(asked.framework, problem, 0, calls);
  if (answer.gradients.size() != calls || answer.seconds.size() != calls)
    return outcome.fail("unread", "not every call gave a gradient");
  const reference::ScfJudge expected(problem, fp64_epsilon);
  for (const Values& gradient : answer.gradients)
    outcome.at_most("gradient_error", expected.gradient_error(gradient), expected.gradient_bound());
  record_call_times(answer.seconds, outcome);
  judge_compile_time(answer.seconds.front(), "the first call", outcome);
  outcome.pass(format("first call {}, then {} ms; gradient within {} of the CPU's",
                      seconds_text(answer.seconds.front()), rounded(outcome.value("cached_call")),
                      rounded(outcome.value("gradient_error"))));
}

void try_data_parallel(const FrameworkCase& asked, Outcome& outcome) {
  const auto whole = problem_of(Loop::neural, 2 * asked.devices + 1, asked.seed);
  std::vector<Values> shares;
  for (int device = 0; device < asked.devices; ++device) {
    const auto shard = shard_of(whole, device, asked.devices);
    shares.push_back(asked.python.gradients(asked.framework, shard, device, 1).gradients.at(0));
    for (double& element : shares.back())
      element *= static_cast<double>(shard.batch) / static_cast<double>(whole.batch);
  }
  const auto means = asked.python.total(asked.framework, shares);
  expect_on_each_device(asked, means, means.at(0), "beside device 0's mean gradient", outcome);
  const reference::ScfJudge expected(whole, fp64_epsilon);
  outcome.at_most("gradient_error", expected.gradient_error(means.front()), expected.gradient_bound());
  outcome.pass(format("the mean over {} is within {} of the CPU's", counted(means.size(), "GPU"),
                      rounded(outcome.value("gradient_error"))));
}

}  // namespace gpuconform::suites
