// No bound can be derived for an unknown function, so the CPU shows how much difference is natural: by its
// own error in the function's precision, and by what a change of each input in its last bit does.
#include "suites/framework/function.hpp"

#include "reference/eigh/judge.hpp"
#include "suites/framework/judgement.hpp"
#include "support/hash.hpp"

namespace gpuconform::suites {
namespace {

using Evaluation = Python::Evaluation;
using Values = Python::Values;

constexpr int nudges = 3;
constexpr int timed_calls = 4;

// One value or gradient. All are largest magnitudes.
struct Yardstick {
  std::string name;
  double epsilon = 0;
  double size = 0;  // of all the values, or all the gradients: one of them may rightly be nothing but noise
  double natural = 0;  // error
  bool has_nan = false;

  [[nodiscard]] bool is_ill_conditioned() const {
    return epsilon > 0 && !(natural <= std::sqrt(epsilon) * size);
  }
  // Another algorithm may be as much worse as LAPACK's tests allow at the order `n`, while that leaves half
  // of the digits. No solver works in 16 bits.
  [[nodiscard]] double limit(double n) const {
    const double of_solvers = reference::ratio_limit * std::max(natural, n * epsilon * size);
    return std::max(8 * natural, epsilon > 0x1p-23 ? 0 : std::min(of_solvers, std::sqrt(epsilon) * size));
  }
  [[nodiscard]] bool rejects(double error, double n) const {
    return !(error <= limit(n)) && !(is_ill_conditioned() && !(limit(n) < size));
  }
  [[nodiscard]] double relative(double error) const { return error == 0 ? 0 : error / size; }
};

// For each output, of the worst call. What float64 has no number for is left out, and other shapes are
// infinitely far.
Values distances(const Evaluation& exact, const Evaluation& other) {
  Values all(exact.outputs.size(), INFINITY);
  if (!std::ranges::equal(exact.outputs, other.outputs, {}, &Evaluation::Output::count,
                          &Evaluation::Output::count))
    return all;
  for (std::size_t output = 0, e = 0; output < all.size(); ++output) {
    all[output] = 0;
    for (const std::size_t end = e + exact.outputs[output].count; e < end; ++e) {
      if (!std::isfinite(exact.elements.at(e))) continue;
      for (const std::size_t place : {e, other.elements.size() - exact.elements.size() + e})
        all[output] = reference::worse(all[output], std::abs(other.elements.at(place) - exact.elements[e]));
    }
  }
  return all;
}

std::vector<Yardstick> yardsticks_of(Python& python, const Evaluation& exact) {
  const Values sizes = distances(exact, {exact.outputs, {}, Values(exact.elements.size())});
  std::vector<Yardstick> all(sizes.size());
  for (int nudge = 0; nudge <= nudges; ++nudge) {
    const Evaluation own = python.evaluate("cpu", "own", nudge);
    const Values errors = distances(exact, own);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].epsilon = own.outputs.at(i).epsilon;
      all[i].natural = reference::worse(std::max(all[i].natural, all[i].epsilon * sizes[i]), errors[i]);
    }
  }
  auto next = exact.elements.begin();
  for (std::size_t i = 0; i < all.size(); next += exact.outputs[i++].count) {
    all[i].name = exact.outputs[i].name;
    all[i].has_nan = std::any_of(next, next + exact.outputs[i].count, [](double x) { return std::isnan(x); });
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (exact.outputs[j].is_gradient == exact.outputs[i].is_gradient && (i == j || all[j].epsilon > 0))
        all[i].size = std::max(all[i].size, sizes[j]);
    }
  }
  return all;
}

// In words, by the output's name.
struct Misses {
  std::map<std::string, std::string> doubtful;  // beyond the limit at order 1
  std::map<std::string, std::string> wrong;     // those of them that the inputs' order does not excuse
};

Misses misses(const std::vector<Yardstick>& yardsticks, const Values& errors, double order) {
  Misses found;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const Yardstick& y = yardsticks[i];
    if (!y.rejects(errors[i], 1)) continue;
    found.doubtful[y.name] =
        format("{} has a relative error of {}, where the CPU in the same precision has {}", y.name,
               rounded(y.relative(errors[i])), rounded(y.relative(y.natural)));
    if (y.rejects(errors[i], order)) found.wrong[y.name] = found.doubtful[y.name];
  }
  return found;
}

// tf32 costs as much each time, unlike a GPU that is wrong now and then.
bool recur(const std::vector<Yardstick>& yardsticks, const Values& errors, const Values& again) {
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (yardsticks[i].rejects(errors[i], 1) && !(std::isfinite(errors[i]) && errors[i] <= 2 * again[i]))
      return false;
  }
  return true;
}

void tell_trouble(const Yardstick& y, Outcome& outcome) {
  if (y.has_nan) {
    outcome.warn("nan", format("{} has NaN on the CPU in float64 too, so the GPU is not the cause", y.name),
                 "Look for 0/0, the root or logarithm of 0, or repeated eigenvalues.", Cause::input);
  } else if (y.is_ill_conditioned()) {
    outcome.warn(
        "ill-conditioned",
        format(
            "the function is ill-conditioned: rounding alone gives {} a relative error of {} on the CPU too",
            y.name, rounded(y.relative(y.natural))),
        "Compute it in a wider type, or in a more stable way. Two right devices will not agree on it.",
        Cause::input);
  }
}

}  // namespace

void try_function(Python& python, const std::string& framework, const std::string& device, Outcome& outcome) {
  const Evaluation tested = python.evaluate(device, "own", 0, timed_calls);
  record_call_times(tested.seconds, outcome);
  const Evaluation exact = python.evaluate("cpu", "float64");
  const std::vector<Yardstick> yardsticks = yardsticks_of(python, exact);
  const Values again = distances(exact, python.evaluate("cpu", "float64"));
  const Values errors = distances(exact, tested);
  double worst = 0;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (!(again[i] <= 0x1p-26 * yardsticks[i].size))
      return outcome.could_not_test(format("{} differs between two calls on the CPU", yardsticks[i].name),
                                    "Make random numbers among the inputs, and turn dropout off.");
    worst = reference::worse(worst, yardsticks[i].relative(errors[i]));
    outcome.keep({{"output", yardsticks[i].name},
                  {"error", rounded(yardsticks[i].relative(errors[i]))},
                  {"natural_error", rounded(yardsticks[i].relative(yardsticks[i].natural))}});
  }

  const Misses as_set = misses(yardsticks, errors, exact.longest_axis);
  const auto errors_in = [&](const char* precision) {
    return distances(exact, python.evaluate(device, precision));
  };
  const bool may_be_tf32 = !as_set.doubtful.empty() && recur(yardsticks, errors, errors_in("own"));
  const Misses at_best = may_be_tf32 ? misses(yardsticks, errors_in("highest"), exact.longest_axis) : as_set;
  Outcome found;
  std::string names;
  found.pass(format("value and gradient are within {} of the CPU's float64; first call {}, then {} ms",
                    rounded(worst), seconds_text(tested.seconds.front()),
                    rounded(outcome.value("cached_call"))));
  // Atomics may add in any order, so a wrong answer is told from another only by which outputs are wrong.
  for (const auto& [name, words] : at_best.wrong) {
    found.fail("wrong value", words);
    names += name;
  }
  outcome.add({"the user's function", hash_of(names), found.result()});
  if (!at_best.wrong.empty()) return;
  const bool highest_ends_doubt = !as_set.doubtful.empty() && at_best.doubtful.empty();
  if (highest_ends_doubt || !as_set.wrong.empty()) {
    outcome.warn(
        "precision",
        as_set.doubtful.begin()->second + ", since float32 products use tf32; without that it is right",
        framework == "jax" ? "Set JAX_DEFAULT_MATMUL_PRECISION=highest."
                           : "Set torch.backends.cudnn.allow_tf32 = False, and "
                             "torch.set_float32_matmul_precision('highest').",
        Cause::environment);
  }
  for (const Yardstick& yardstick : yardsticks) tell_trouble(yardstick, outcome);
}

}  // namespace gpuconform::suites
