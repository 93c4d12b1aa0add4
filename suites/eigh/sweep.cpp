#include "suites/eigh/sweep.hpp"

#include <deque>
#include <future>
#include <set>

#include "kernels/error.hpp"
#include "reference/parallel.hpp"
#include "reference/random.hpp"
#include "results/files.hpp"
#include "results/symptoms.hpp"
#include "suites/eigh/matrix_files/matrices.hpp"

namespace gpuconform::suites {
namespace {

using kernels::EighMethod;
using kernels::EighRun;
using kernels::Triangle;
using reference::Wanted;

constexpr std::int64_t most_batch_elements = 1 << 21;
// Above this, judging takes seconds, so a size gets vectors from one triangle and values from the other.
constexpr std::int64_t largest_with_all_methods = 256;

std::vector<EighMethod> methods_for(kernels::Solver solver, std::int64_t n) {
  std::vector<EighMethod> all{{solver, Triangle::lower, Wanted::vectors},
                              {solver, Triangle::upper, Wanted::values},
                              {solver, Triangle::upper, Wanted::vectors},
                              {solver, Triangle::lower, Wanted::values}};
  if (n <= largest_with_all_methods) return all;
  return {all.begin() + 2 * (n % 2), all.begin() + 2 * (n % 2) + 2};
}

std::string method_text(const EighMethod& method) {
  return format("{} triangle{}", method.triangle == Triangle::lower ? "lower" : "upper",
                method.wanted == Wanted::values ? ", no vectors" : "");
}

// A solver that breaks down leaves its outputs undefined, so then it is the breakdown that must repeat.
bool go_wrong_alike(const reference::Eigenanswer& a, const reference::Eigenanswer& b) {
  const auto broke_down = [](const reference::Eigenanswer& answer) {
    const auto is_lost = [](reference::Complex z) {
      return !std::isfinite(z.real()) || !std::isfinite(z.imag());
    };
    return answer.info != 0 || std::ranges::any_of(answer.values, is_lost) ||
           std::ranges::any_of(answer.vectors.elements, is_lost);
  };
  return have_same_bits(a, b) || (broke_down(a) && broke_down(b));
}

// One call of the solver. It leaves answers, or the error with which the solver gave up.
struct Trial {
  Trial(const Solve& solve, const EighMethod& how, const Batch& problems) : batch(&problems), method(how) {
    try {
      run = solve(method, problems);
    } catch (const kernels::Error& thrown) {
      if (thrown.kind() != kernels::Error::Kind::gave_up) throw;
      error = thrown.what();
    }
  }

  void measure(std::launch when) {
    ratios = std::async(when, measure_all, std::cref(*batch), std::cref(run));
  }

  bool is_right(Outcome& outcome) {
    const auto where = [&](const std::string& which) {
      return format("at n = {} ({}{})", size_of(*batch), method_text(method), which);
    };
    bool right = error.empty();
    if (!right) outcome.fail(results::symptom::cuda_error, format("{}, {}", error, where("")));
    for (std::size_t member = 0; const auto& found : ratios.get()) {
      const std::string which = batch->size() > 1 ? format(", member {} of {}", member, batch->size()) : "";
      right &= judge(found, run.answers[member++].info, outcome, where(which));
    }
    return right;
  }

  [[nodiscard]] bool ended_like(const Trial& other) const {
    return error == other.error && std::ranges::equal(run.answers, other.run.answers, go_wrong_alike);
  }

  const Batch* batch;
  EighMethod method;
  EighRun run;
  std::string error;
  std::future<std::vector<reference::EigenRatios>> ratios;
};

class Sweep {
 public:
  Sweep(const Case& c, const Solve& solve, Outcome& outcome) : c_(c), solve_(solve), outcome_(outcome) {}

  void add(const Batch& batch, const EighMethod& method) {
    pending_.emplace_back(solve_, method, batch).measure(std::launch::async);
    while (std::ssize(pending_) > c_.cores) settle_oldest();
    c_.launcher->progress();
  }

  void conclude(Blame blame) {
    while (!pending_.empty()) settle_oldest();
    if (wrong_sizes_.empty()) {
      outcome_.pass(format("residual {}, orthogonality {}", rounded(outcome_.value("residual")),
                           rounded(outcome_.value("orthogonality"))));
      return;
    }
    const std::string sizes = ranges_text({wrong_sizes_.begin(), wrong_sizes_.end()});
    outcome_.keep({{"failing_sizes", sizes}});
    const std::string message = format("wrong at n = {}: {}", sizes, outcome_.result().message);
    if (!repeats_) {
      outcome_.diagnose(
          false, results::Status::fail, message + "; it does not repeat",
          "An error that comes and goes points at this GPU. " + std::string(wrong_answer_advice));
    } else if (blame == Blame::node || !ordinary_is_right_) {
      outcome_.diagnose(true, results::Status::fail, message, wrong_answer_advice);
    } else {
      outcome_.diagnose(true, results::Status::warn, message,
                        "A new library defect, not a fault of the node or of the matrix: it repeats, and the "
                        "same call is right on an ordinary matrix. Use a solver that passes, and send NVIDIA "
                        "the saved matrix.");
    }
  }

 private:
  void settle_oldest() {
    Trial& trial = pending_.front();
    if (!trial.is_right(outcome_)) investigate(trial);
    pending_.pop_front();
    c_.launcher->progress();
  }

  void investigate(const Trial& trial) {
    const Batch& batch = *trial.batch;
    if (wrong_sizes_.empty()) save(trial);
    wrong_sizes_.insert(size_of(batch));
    if (!repeats_) return;
    // The ordinary matrix goes between the two calls, so that a bad moment cannot spoil both and spare it.
    ordinary_is_right_ = ordinary_is_right_ && solves_ordinary_like(trial);
    repeats_ = trial.ended_like(Trial(solve_, trial.method, batch));
    if (!repeats_) outcome_.keep({{"unrepeated_at", size_of(batch)}, {"method", method_text(trial.method)}});
  }

  [[nodiscard]] bool solves_ordinary_like(const Trial& trial) const {
    const Batch& batch = *trial.batch;
    const Batch ordinary(batch.size(),
                         reference::make_problem({reference::Family::ordinary, batch.front().element,
                                                  size_of(batch), c_.seed, form_for(trial.method.solver)}));
    Trial control(solve_, trial.method, ordinary);
    control.measure(std::launch::deferred);
    Outcome unused;
    return control.is_right(unused);
  }

  void save(const Trial& trial) {
    const Batch& batch = *trial.batch;
    for (const auto& [suffix, which] :
         {std::pair{"", &reference::Eigenproblem::a}, {".b", &reference::Eigenproblem::b}}) {
      if ((batch.front().*which).rows == 0) continue;
      Matrices matrices{batch.front().element, {}, batch.size() > 1};
      for (const auto& problem : batch) matrices.members.push_back(problem.*which);
      const std::string path =
          format("{}.{}.gpu{}{}.npy", c_.attachment_stem, file_name_part(c_.id), c_.devices.front(), suffix);
      try {
        results::write_atomically(path, to_npy(matrices));
        outcome_.keep({{"saved", path}, {"method", method_text(trial.method)}});
      } catch (const std::system_error& problem) {
        outcome_.keep({{"not_saved", problem.what()}});
      }
    }
  }

  const Case& c_;
  const Solve& solve_;
  Outcome& outcome_;
  std::deque<Trial> pending_;
  std::set<std::int64_t> wrong_sizes_;
  bool repeats_ = true;
  bool ordinary_is_right_ = true;
};

std::int64_t members_for(const Request& request, std::int64_t n) {
  return is_batched(solver_of(request))
             ? std::clamp<std::int64_t>(most_batch_elements / (n * n), 1, request.integer("batch"))
             : 1;
}

}  // namespace

void sweep(const Case& c, kernels::Solver solver, const std::vector<Batch>& batches, Blame blame,
           const Solve& solve, Outcome& outcome) {
  Sweep trials(c, solve, outcome);
  for (const Batch& batch : batches) {
    for (const EighMethod& method : methods_for(solver, size_of(batch))) trials.add(batch, method);
  }
  trials.conclude(blame);
}

Solve on_gpu(const Case& c) {
  return
      [&](const EighMethod& method, const Batch& batch) { return kernels::eigh(device(c), method, batch); };
}

std::vector<Batch> batches_of(const Case& c, reference::Family family) {
  const auto sizes = c.parameters.integers("n");
  std::vector<Batch> batches(sizes.size());
  const auto make_batch = [&](std::int64_t index) {
    const std::int64_t n = sizes[index];
    batches[index].resize(static_cast<std::size_t>(members_for(c, n)));
    reference::parallel_for(std::ssize(batches[index]), [&](std::int64_t member) {
      const std::uint64_t seed = reference::Stream(c.seed, static_cast<std::uint64_t>(n)).bits(member);
      batches[index][member] =
          reference::make_problem({family, element_of(c), n, seed, form_for(solver_of(c))});
    });
  };
  // A large batch uses all cores by itself; the small ones share them.
  const auto is_small = [&](std::int64_t n) { return n * n * members_for(c, n) < 1 << 17; };
  reference::parallel_for(std::ssize(sizes), [&](std::int64_t index) {
    if (is_small(sizes[index])) make_batch(index);
  });
  for (std::int64_t index = 0; index < std::ssize(sizes); ++index) {
    if (!is_small(sizes[index])) make_batch(index);
    c.launcher->progress();
  }
  return batches;
}

std::vector<harness::Parameter> sweep_parameters(const std::string& sizes, std::int64_t batch) {
  return {
      harness::integers("n", sizes, 1, 16384, "the orders of the matrices"),
      harness::integer("batch", batch, 1, 4096, "members for a batched solver, up to 2^21 elements in all")};
}

Cost sweep_cost(const Request& request) {
  Cost cost{0.01};
  for (const std::int64_t n : request.parameters.integers("n")) {
    const auto elements = static_cast<double>(n * n * members_for(request, n));
    cost.seconds += 0.002 + elements * static_cast<double>(n) / 4e9;
    cost.gpu_bytes = 100 * elements;
    cost.host_bytes += 32 * elements;
  }
  cost.host_bytes += 2 * cost.gpu_bytes;
  return cost;
}

}  // namespace gpuconform::suites
