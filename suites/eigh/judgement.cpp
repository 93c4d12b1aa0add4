#include "suites/eigh/judgement.hpp"

#include <mutex>

#include "kernels/error.hpp"
#include "reference/parallel.hpp"
#include "reference/random.hpp"
#include "results/symptoms.hpp"
#include "support/hash.hpp"

namespace gpuconform::suites {

namespace {

bool broke_down(const reference::EighResult& answer) {
  const auto is_lost = [](reference::Complex z) {
    return !std::isfinite(z.real()) || !std::isfinite(z.imag());
  };
  return answer.info != 0 || std::ranges::any_of(answer.values, is_lost) ||
         std::ranges::any_of(answer.vectors.elements, is_lost);
}

void judge_members(const Batch& batch, const Attempt& attempt, Outcome& outcome) {
  const auto where = [&](const std::string& which) {
    return format("at n = {} ({}{})", size_of(batch), method_text(attempt.method), which);
  };
  if (!attempt.error.empty())
    return outcome.fail(results::symptom::cuda_error, format("{}, {}", attempt.error, where("")));
  const auto& answers = attempt.run.answers;
  std::vector<reference::EigenRatios> ratios(batch.size());
  reference::parallel_for(std::ssize(batch), [&](std::int64_t member) {
    ratios[member] = measure(batch[member], answers.at(member));
  });
  for (std::size_t member = 0; member < batch.size(); ++member)
    judge(ratios[member], answers[member].info, outcome,
          where(batch.size() > 1 ? format(", member {} of {}", member, batch.size()) : ""));
}

}  // namespace

// They take turns. Beside solves on other streams and handles, syevjBatched of cuSOLVER 12.0.4 now and then
// returns an internal error above order 32, which would look like a faulty GPU.
Solve on_gpu(const Case& c) {
  return [&gpu = device(c), stream = std::make_shared<kernels::EighStream>(device(c)),
          turn = std::make_shared<std::mutex>()](const kernels::EighMethod& method, const Batch& batch) {
    const std::scoped_lock lock(*turn);
    gpu.make_current();
    return stream->solve(method, batch);
  };
}

std::string method_text(const kernels::EighMethod& method) {
  return format("{} triangle{}", method.triangle == kernels::Triangle::lower ? "lower" : "upper",
                method.jobz == reference::Jobz::values ? ", no vectors" : "");
}

Attempt attempt(const Solve& solve, const kernels::EighMethod& method, const Batch& batch) {
  try {
    return {method, solve(method, batch)};
  } catch (const kernels::Error& error) {
    if (error.kind() != kernels::Error::Kind::library_error) throw;
    return {method, {}, error.what()};
  }
}

std::uint64_t digest_of(const Attempt& attempt) {
  std::uint64_t digest = hash_of(attempt.error);
  for (const reference::EighResult& answer : attempt.run.answers)
    digest = reference::mix(digest + (broke_down(answer) ? 1
                                                         : reference::mix(digest_of(answer.values)) +
                                                               digest_of(answer.vectors.elements)));
  return digest;
}

std::uint64_t digest_of(const Batch& batch) {
  auto digest = static_cast<std::uint64_t>(batch.front().element);
  for (const reference::Eigenproblem& problem : batch)
    digest = reference::mix(reference::mix(digest + digest_of(problem.a.elements)) +
                            digest_of(problem.b.elements));
  return digest;
}

Judgement judge(const Case& c, const Batch& batch, std::uint64_t batch_digest, const Attempt& attempt) {
  return judge_once(
      c, format("{} {} {}", name_of(attempt.method.solver), method_text(attempt.method), batch_digest),
      digest_of(attempt), [&](Outcome& found) { judge_members(batch, attempt, found); });
}

bool judge(const reference::EigenRatios& ratios, int info, Outcome& outcome, const std::string& where) {
  if (info != 0) outcome.fail("info", format("the solver returned info = {}, {}", info, where));
  bool right = outcome.at_most("eigenvalues", ratios.eigenvalues, reference::ratio_limit, where);
  right &= outcome.at_most("orthogonality", ratios.orthogonality, reference::ratio_limit, where);
  right &= outcome.at_most("residual", ratios.residual, reference::ratio_limit, where);
  if (!ratios.ascending) outcome.fail("order", format("the eigenvalues are not ascending, {}", where));
  return right && info == 0 && ratios.ascending;
}

}  // namespace gpuconform::suites
