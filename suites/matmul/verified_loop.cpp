#include "suites/matmul/verified_loop.hpp"

#include <cmath>

#include "reference/digest.hpp"
#include "reference/random.hpp"
#include "suites/matmul/setup.hpp"

namespace gpuconform::suites {

using Iteration = kernels::GemmLoop::Iteration;

namespace {

Judgement judge_golden(const Case& c, const reference::GemmProblem& product, int algorithm,
                       reference::Bytes output, std::uint64_t gpu_digest, reference::Bytes unscaled) {
  const std::uint64_t digest = reference::digest(output);
  const std::string text = case_text(product, format("by algorithm {}", algorithm));
  const bool is_scaled = product.scaling != reference::Scaling::none;
  const auto judge_into = [&](Outcome& found) {
    judge(product,
          is_scaled ? compare_with_unscaled(product, output, unscaled) : find_errors(product, output), found,
          format("in {}", format_name(product)));
  };
  // A scaled output's judgement rests on this GPU's other output too, so it cannot be shared.
  if (digest == gpu_digest && !is_scaled) return judge_once(c, text, digest, judge_into);
  Outcome found;
  found.pass("");
  judge_into(found);
  if (digest != gpu_digest) {
    found.fail("wrong digest",
               format("the GPU and the CPU read different bits in the output of {}", describe(product)));
  }
  return {text, digest, found.result()};
}

}  // namespace

VerifiedLoop::VerifiedLoop(const Case& c, std::unique_ptr<kernels::GemmLoop> loop, Outcome& outcome,
                           std::function<Record()> circumstances)
    : c_(c), outcome_(outcome), circumstances_(std::move(circumstances)), loop_(std::move(loop)) {}

int VerifiedLoop::load(const reference::GemmProblem& product, int most_algorithms) {
  settle();
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    sets_.at(set) = product;
    sets_.at(set).seed = reference::Random(product.seed, 130).bits(set);
  }
  if (product.scaling != reference::Scaling::none) {
    sets_.front() = sets_.back();
    sets_.front().scaling = reference::Scaling::none;
  }
  judged_digests_ = {};
  return loop_->load(sets_, most_algorithms);
}

void VerifiedLoop::start(int algorithm) {
  settle();
  std::array<std::uint64_t, kernels::GemmLoop::sets> digests{};
  for (int set = 0; set < kernels::GemmLoop::sets; ++set) {
    const auto golden = loop_->golden(set, algorithm);
    goldens_.at(set) = golden.output;
    digests.at(set) = golden.digest;
    product_s_ = golden.seconds;
    ++products_;
  }
  for (int set = 0; set < kernels::GemmLoop::sets; ++set) {
    // Most algorithms round alike, and one judgement of the same bits is enough.
    if (!judged_digests_.at(set).insert(digests.at(set)).second) continue;
    judgements_.at(set) = std::async(std::launch::async, judge_golden, std::cref(c_), sets_.at(set),
                                     algorithm, goldens_.at(set), digests.at(set), goldens_.front());
  }
}

bool VerifiedLoop::is_judged() const {
  return std::ranges::all_of(judgements_, [](const auto& judgement) {
    return !judgement.valid() || judgement.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
}

void VerifiedLoop::settle() {
  for (auto& judgement : judgements_) {
    if (judgement.valid()) outcome_.add(judgement.get());
  }
}

std::vector<double> VerifiedLoop::run(double seconds, int least, Timing timing) {
  const auto iterations = loop_->run(
      std::max(least, static_cast<int>(std::min(seconds / std::max(product_s_, 1e-6), 1e6))), timing);
  if (!std::ranges::all_of(iterations, &Iteration::matches)) report_mismatch(iterations);
  products_ += std::ssize(iterations);
  std::vector<double> times(iterations.size());
  std::ranges::transform(iterations, times.begin(), &Iteration::seconds);
  product_s_ = std::max(results::median(times), 1e-5);
  return times;
}

void VerifiedLoop::report_mismatch(std::span<const Iteration> iterations) {
  const auto first = std::ranges::find(iterations, false, &Iteration::matches);
  const reference::GemmProblem& product = sets_.at(first->set);
  Record evidence = circumstances_ ? circumstances_() : Record{};
  const auto mismatch = loop_->first_mismatch();
  const std::uint64_t digest = digest_of(mismatch);
  evidence.merge(first_difference(product, goldens_.at(first->set), mismatch));
  const std::int64_t iteration = products_ + (first - iterations.begin()) + 1;
  const auto again = loop_->run(8, Timing::mean);
  products_ += std::ssize(again);
  const bool recurs = std::ranges::count(iterations, false, &Iteration::matches) > 1 ||
                      !std::ranges::all_of(again, &Iteration::matches);
  evidence.merge(Record{{"format", std::string(format_name(product))},
                        {"time_s", clock_.seconds()},
                        {"iteration", iteration},
                        {"recurs", recurs}});

  settle();  // if the golden output itself was wrong, that is the better message
  const auto field = [&](const char* name) { return scalar_text(evidence.at(name)); };
  const std::string what = evidence.contains("row")
                               ? format("C({},{}) is {}, not {}", field("row"), field("column"),
                                        field("actual_bits"), field("expected_bits"))
                               : "its digest was wrong, but not when it was read again";
  Outcome found;
  found.fail("unrepeatable",
             format("product {} ({} {}) differs from the same product before: {}; it {}", iteration,
                    format_name(product), describe(product), what, recurs ? "recurs" : "did not recur"));
  found.keep(std::move(evidence));
  outcome_.add({case_text(product, "again"), digest, found.result()});
}

}  // namespace gpuconform::suites
