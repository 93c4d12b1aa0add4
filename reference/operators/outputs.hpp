#pragma once

#include <optional>

#include "reference/blas/settings.hpp"

// What the cases of a framework's operators share. suites/framework/scripts/ makes the same inputs in Python.
namespace gpuconform::reference {

enum class Side : std::uint8_t { torch, jax };

enum class TensorType : std::uint8_t { float32, bfloat16, float16, float64 };
constexpr Words<4> tensor_type_names{"float32", "bfloat16", "float16", "float64"};

constexpr Number number_of(TensorType type) {
  return std::array{Number::f32, Number::bf16, Number::f16, Number::f64}.at(static_cast<std::size_t>(type));
}

// Whole numbers from -most to most.
std::vector<double> drawn_tensor(std::uint64_t key, std::int64_t most, std::int64_t count);

// An output or a gradient, with its last index varying fastest.
struct TensorOutput {
  TensorOutput(std::string of, std::int64_t count) : name(std::move(of)), values(count), bounds(count) {}

  std::string name;
  std::vector<double> values;
  std::vector<double> bounds;  // of each element's error
};

struct TensorMismatch {
  const TensorOutput* output = nullptr;
  std::size_t index = 0;  // of the first wrong element
  bool is_finite = true;
  std::string message;
};

// `answer` has all the outputs in turn, and nothing else.
std::optional<TensorMismatch> judge_outputs(const std::vector<TensorOutput>& outputs,
                                            std::span<const double> answer);

}  // namespace gpuconform::reference
