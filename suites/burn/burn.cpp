#include "suites/burn/burn.hpp"

#include <map>
#include <span>

#include "kernels/error.hpp"
#include "reference/random.hpp"
#include "suites/burn/round.hpp"
#include "suites/burn/sampler.hpp"
#include "suites/burn/timeline.hpp"
#include "suites/common/speed/speed.hpp"
#include "suites/matmul/setup.hpp"

namespace gpuconform::suites {
namespace {

using reference::Format;
using reference::GemmProblem;

// In a shorter round, making the inputs weighs too much for its rate to be judged.
constexpr double least_judged_round_s = 1;

std::string name_of(const GemmProblem& product) {
  return format("{}{}", format_name(product), product.on_cuda_cores ? "_cores" : "");
}

// Of one product's turns.
struct Load {
  GemmProblem product;
  Timeline rates;
  Clocks clocks;

  [[nodiscard]] results::Series series() const {
    return rates.series(name_of(product) + "_throughput", "TFLOP/s");
  }
};

class Burn {
 public:
  Burn(const Case& c, BurnSteps steps, double duration_s, Outcome& outcome)
      : c_(c), steps_(std::move(steps)), duration_s_(duration_s), outcome_(outcome) {}

  void run() {
    try {
      cycle();
    } catch (const kernels::Error&) {
      add_last_records();  // an uncorrectable error ends in one
      throw;
    }
    add_last_records();
    judge_rates();
  }

 private:
  void cycle() {
    side_round([&] {
      if (!steps_.connect) return;
      steps_.connect();
      is_connected_ = true;
    });
    // Or the first round's rate would include loading the library.
    for (const GemmProblem& product : steps_.products) {
      loop_.load(product);
      progress_();
    }
    for (bool first = true, more = true; more; first = false) {
      for (std::size_t index = 0; index < steps_.products.size(); ++index) {
        if (first || time_left_s() > round_s_ / 2) take_turn(index);
      }
      steps_.memory_round(next_seed());
      side_round([&] { steps_.eigensolver_round(next_seed()); });
      more = time_left_s() > round_s_ / 2;
      if (is_connected_) side_round([&] { more = steps_.collective_round(more); });
    }
  }

  void add_last_records() {
    units_.settle();
    sampler_.sample();
    add_records(outcome_);
  }

  [[nodiscard]] double time_left_s() const { return duration_s_ - clock_.seconds(); }
  // The same on every GPU, so that like GPUs can be compared, and share the CPU's judgement.
  std::uint64_t next_seed() { return reference::Random(c_.seed, 700).bits(rounds_++); }

  void take_turn(std::size_t index) {
    const Turn turn = draw_turn(steps_.products[index], next_seed());
    Load& load = loads_[index];
    load.product = turn.load;
    const double rate = burn_round(loop_, turn.load, round_s_, [&] {
      load.clocks.add(sampler_.latest());
      progress_();
    });
    load.rates.add(clock_.seconds(), rate);
    // A cycle is finished even when the time is over. On a shared GPU the many small launches would take
    // long.
    const bool hurries = index > 0 && time_left_s() < 0;
    const std::uint64_t unit_seed = next_seed();
    if (!hurries) {
      Record when = sampler_.circumstances();
      when["time_s"] = clock_.seconds();
      units_.run(unit_seed, when);
    }
    for (const GemmProblem& probe : std::span(turn.probes).first(hurries ? 1 : turn.probes.size()))
      burn_round(loop_, probe, 0, progress_);

    Outcome so_far = outcome_;
    add_records(so_far);
    c_.channel->checkpoint(so_far);
  }

  // Neither a missing library nor the loss of another GPU ends the burn of this one.
  void side_round(const std::function<void()>& round) {
    try {
      round();
    } catch (const harness::RankLost&) {
      is_connected_ = false;
    } catch (const kernels::Error& error) {
      if (error.kind() != kernels::Error::Kind::unavailable) throw;
      outcome_.could_not_test(format("some rounds could not run: {}", error.what()),
                              "Put cuSOLVER and NCCL on LD_LIBRARY_PATH.");
    }
    progress_();
  }

  void add_records(Outcome& outcome) const {
    outcome.measure({"products", "", Better::neither, static_cast<double>(loop_.products())});
    outcome.measure({"unit_launches", "", Better::neither, static_cast<double>(units_.launches())});
    for (const auto& [index, load] : loads_) {
      if (results::Series series = load.series(); !series.values.empty()) outcome.plot(std::move(series));
    }
    sampler_.telemetry().judge(outcome);
  }

  // Each rate is the median of all its rounds, so it has been measured again already.
  void judge_rates() {
    Measurement measurement{.pace = Pace::sustained,
                            .fills_gpu = round_s_ >= least_judged_round_s,
                            .was_shared = sampler_.telemetry().was_shared()};
    std::string headline;
    for (const auto& [index, load] : loads_) {
      const results::Series series = load.series();
      // One format's share is the one that GPUs are compared by.
      const bool leads = load.product.format == Format::fp16;
      measurement.work = name_of(load.product);
      if (load.product.on_cuda_cores) {  // our own kernel has no yardstick
        outcome_.measure(speed_class::arithmetic,
                         results::sampled(series.name, series.unit, Better::higher, series.values));
      } else {
        const Speed speed{speed_class::arithmetic, series.name, measurement,
                          leads ? "" : measurement.work + "_"};
        const std::string words = judge_rate(c_, speed, series.values, load.clocks, outcome_);
        if (leads) headline = "fp16 " + words;
      }
      measurement.work.clear();  // a sag needs no yardstick
      if (why_not_judged(c_, c_.gpu(), measurement, outcome_).empty()) judge_sag(series, outcome_);
    }
    outcome_.pass(format("{} verified in {}; {}", counted(loop_.products(), "product"),
                         seconds_text(clock_.seconds()), headline));
  }

  const Case& c_;
  BurnSteps steps_;
  double duration_s_;
  Outcome& outcome_;
  Stopwatch clock_;
  std::function<void()> progress_ = [this] { c_.channel->progress(); };
  double round_s_ = std::min(burn_round_s, duration_s_ / static_cast<double>(steps_.products.size() + 3));
  Sampler sampler_{c_};
  VerifiedLoop loop_{c_, std::move(steps_.loop), outcome_, [this] { return sampler_.circumstances(); }};
  HotUnits units_{steps_.launch_unit, outcome_};
  bool is_connected_ = false;
  std::map<std::size_t, Load> loads_;  // of the products that have had a turn
  std::uint64_t rounds_ = 0;
};

}  // namespace

void burn(const Case& c, BurnSteps steps, double duration_s, Outcome& outcome) {
  Burn(c, std::move(steps), duration_s, outcome).run();
}

}  // namespace gpuconform::suites
