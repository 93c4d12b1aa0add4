#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "reference/matrix.hpp"

// Self-consistent-field loops with an eigensolver in each step. docs/workloads.md defines them.
namespace gpuconform::reference {

enum class Loop : std::uint8_t { accumulating, damped, batched, neural };
constexpr std::array<std::string_view, 4> loop_names{"accumulating", "damped", "batched", "neural"};

constexpr double damping = 0.25;     // F = H + damping sin(D)
constexpr double level_shift = 0.1;  // F += level_shift sum(D) I + sin(D)

// Maps each column x to weights x + bias.
struct Layer {
  Matrix weights;
  Matrix bias;  // one column
};

struct ScfProblem {
  Loop loop = Loop::damped;
  std::int64_t n = 0;
  std::int64_t steps = 0;
  std::int64_t batch = 1;
  Matrix start;   // each member's diag(h) + P, side by side
  Matrix inputs;  // of the network: each member's sqrt(n) P, side by side
  std::vector<Layer> layers;
};

ScfProblem scf_problem(Loop loop, std::int64_t n, std::int64_t steps, std::int64_t batch, std::uint64_t seed);

// All matrices are symmetric, and members follow each other.
struct ScfAnswer {
  double loss = 0;
  std::vector<double> gradient;
  std::vector<std::vector<double>> densities;  // D of each step
  // The derivative of a member's loss by the F that enters each step.
  std::vector<std::vector<double>> adjoints;
};

}  // namespace gpuconform::reference
