#include "suites/eigh/size_scan.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include <atomic>

#include "kernels/error.hpp"
#include "suites/common/matrices.hpp"
#include "suites/eigh/resemblance.hpp"
#include "testing/cpu_solver.hpp"

namespace gpuconform::suites {
namespace {

using reference::Eigenproblem;
using reference::EighResult;
using results::Status;

// The CPU's answers to all-ones matrices, after `damage` has had its way with each.
struct DamagedScan : testing::CpuSolver {
  results::Result result(const std::function<void(const Eigenproblem&, EighResult&)>& damage) const {
    const Solve damaged = [&](const kernels::EighMethod& method, const Batch& batch) {
      kernels::EighRun run = solve(method, batch);
      damage(batch.back(), run.answers.back());
      return run;
    };
    Outcome outcome;
    try {
      scan_sizes(c, solver_of(c), batches_of(c, reference::MatrixKind::constant), damaged, outcome);
    } catch (const std::bad_alloc&) {
      outcome.could_not_test("out of memory", "");  // as a worker does
    }
    return outcome.result();
  }
};

void damage_odd_sizes(const Eigenproblem& problem, EighResult& answer) {
  if (problem.a.rows % 2 == 1 && answer.vectors.rows > 0) answer.vectors(0, 0) += 0.1;
}

TEST_CASE_METHOD(DamagedScan, "Right answers pass a scan, and nothing is saved") {
  CHECK(result([](const auto&, auto&) {}).status == Status::pass);
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE_METHOD(DamagedScan, "A wrong answer fails a scan, with its sizes and its matrix") {
  const auto found = result(damage_odd_sizes);
  CHECK(found.status == Status::fail);
  CHECK_THAT(found.message, mentions("wrong at n = 3,5: orthogonality") && mentions("member 2 of 3"));
  const auto saved = read_matrices(scalar_text(found.evidence.at(0).at("saved")));
  CHECK(saved.members.at(2).elements == std::vector<reference::Complex>(9, 1));
}

TEST_CASE_METHOD(DamagedScan, "The same wrong bits give the same digest, and other bits another") {
  const auto found = result(damage_odd_sizes);
  CHECK(result(damage_odd_sizes).digest == found.digest);
  const auto other = result([](const Eigenproblem& problem, EighResult& answer) {
    damage_odd_sizes(problem, answer);
    damage_odd_sizes(problem, answer);
  });
  CHECK(other.case_digest == found.case_digest);
  CHECK(other.digest != found.digest);
}

TEST_CASE_METHOD(DamagedScan, "A scan's result is the same on any number of cores") {
  c.cores = 1;
  const auto alone = result(damage_odd_sizes);
  c.cores = 16;
  const auto found = result(damage_odd_sizes);
  CHECK(found.digest == alone.digest);
  CHECK(found.message == alone.message);
}

TEST_CASE_METHOD(DamagedScan, "A NaN has one digest, whatever is left beside it") {
  std::atomic<int> calls = 0;
  const auto lose = [&](const Eigenproblem&, EighResult& answer) {
    std::tie(answer.values[0], answer.values[1]) = std::pair(NAN, ++calls);
  };
  CHECK(result(lose).digest == result(lose).digest);
}

TEST_CASE_METHOD(DamagedScan, "An answer that one GPU gave is not judged for another that differs") {
  const testing::Scratch shared;
  c.shared_folder = shared.path();
  for (int round = 0; round < 2; ++round) {
    CHECK(result([](const auto&, auto&) {}).status == Status::pass);
    CHECK(result(damage_odd_sizes).status == Status::fail);
  }
}

TEST_CASE_METHOD(DamagedScan, "An error status fails a scan, which goes on") {
  const auto found = result([](const Eigenproblem& problem, auto&) {
    if (problem.a.rows % 2 == 1)
      throw kernels::Error(kernels::Error::Kind::library_error, "EXECUTION_FAILED");
  });
  CHECK(found.symptoms == std::vector<std::string>{"cuda error"});
  CHECK(found.message == "wrong at n = 3,5: EXECUTION_FAILED, at n = 3 (lower triangle)");
  CHECK(read_matrices(scalar_text(found.evidence.at(0).at("saved"))).members.size() == 3);
}

TEST_CASE_METHOD(DamagedScan, "Running out of memory hides no wrong answer") {
  std::atomic<int> calls = 0;
  CHECK(result([&](const auto&, EighResult& answer) {
          if (++calls == 2) throw std::bad_alloc();
          answer.values[0] -= 0.5;
        }).status == Status::fail);
}

TEST_CASE_METHOD(DamagedScan, "A fault of the GPU ends a scan") {
  CHECK_THROWS_AS(result([](const auto&, auto&) { throw kernels::Error(kernels::Error::Kind::fault, ""); }),
                  kernels::Error);
}

TEST_CASE("A user's matrix resembles the hard family whose trait it has") {
  using enum reference::MatrixKind;
  const auto resembled = [](reference::MatrixKind kind) {
    return kinds_resembled({reference::make_problem({kind, reference::Element::fp64, 24, 1})});
  };
  CHECK(resembled(ordinary).empty());
  const auto kind = GENERATE(constant, zero_rows, graded_rows, repeated);
  CHECK(resembled(kind).contains(kind));
  CHECK(resembled(kind).contains(constant) == (kind == constant));
}

}  // namespace
}  // namespace gpuconform::suites
