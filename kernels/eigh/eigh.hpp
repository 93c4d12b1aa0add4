#pragma once

#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/device.hpp"
#include "reference/eigh/problem.hpp"

namespace gpuconform::kernels {

enum class Solver : std::uint8_t { xsyevd, xsyev_batched, syevj, syevj_batched, sygvd };
constexpr std::array<std::string_view, 5> solver_names{"xsyevd", "xsyev_batched", "syevj", "syevj_batched",
                                                       "sygvd"};

constexpr bool is_batched(Solver solver) {
  return solver == Solver::xsyev_batched || solver == Solver::syevj_batched;
}

// XsyevBatched came with cuSOLVER 11.7.1.
bool library_has(Solver solver);

enum class Triangle : std::uint8_t { lower, upper };

struct EighMethod {
  Solver solver = Solver::xsyevd;
  Triangle triangle = Triangle::lower;
  reference::Jobz jobz = reference::Jobz::vectors;
};

struct EighRun {
  std::vector<reference::EighResult> answers;
  double seconds = 0;
};

// Solves on a device's stream, and keeps its memory from solve to solve.
class EighStream {
 public:
  explicit EighStream(const Device& device);
  ~EighStream();

  // The problems have one size and type. The other triangle, the outputs and the workspaces start as poison.
  EighRun solve(const EighMethod& method, std::span<const reference::Eigenproblem> problems);

 private:
  struct Memory;

  const Device* device_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace gpuconform::kernels
