#pragma once

#include "reference/blas/settings.hpp"
#include "reference/calls/problem.hpp"

namespace gpuconform::reference {

// A batch of transforms by cuFFT.
struct FftCase {
  enum class Routine : std::uint8_t { fft, ifft, rfft, irfft };
  static constexpr Words<4> routine_names{"fft", "ifft", "rfft", "irfft"};
  enum class Type : std::uint8_t { f32, f64, f16, bf16 };
  enum class Planner : std::uint8_t { xt, many };
  enum class Arrangement : std::uint8_t { basic, advanced, interleaved };
  enum class Side : std::uint8_t { input, output };

  // In elements of its side's type.
  struct Embedding {
    // Of the contiguous axis: about half of n on the complex side of a real transform.
    std::int64_t length = 1;
    std::int64_t room = 1;  // for that axis
    std::int64_t stride = 1;
    std::int64_t distance = 1;  // between members
    std::int64_t extent = 1;
  };

  Routine routine = Routine::fft;
  std::array<std::int64_t, 3> lengths{1, 1, 1};  // the contiguous axis first
  std::int64_t rank = 1;
  std::int64_t batch = 1;
  Type type = Type::f32;
  Planner api = Planner::xt;
  bool in_place = false;
  Arrangement layout = Arrangement::basic;
  std::int64_t stride_in = 1;
  std::int64_t stride_out = 1;
  std::int64_t pad = 0;
  std::int64_t gap = 0;
  std::int64_t offset = 0;  // in complex elements
  bool has_noise = true;

  [[nodiscard]] std::int64_t points() const { return lengths[0] * lengths[1] * lengths[2]; }
  [[nodiscard]] bool is_real() const { return routine >= Routine::rfft; }
  [[nodiscard]] DataType type_of(Side side) const;
  [[nodiscard]] Embedding embedding(Side side) const;
  // Of the 2-norm of a member's error, over that of its answer.
  [[nodiscard]] double error_bound() const;

  Form form();
  [[nodiscard]] std::string flaw() const;
  [[nodiscard]] FftCase ordinary() const;
  [[nodiscard]] FftCase plainest() const;
};

std::string generate_fft(const Draw& draw);
CallProblem problem_of(const FftCase& call);

}  // namespace gpuconform::reference
