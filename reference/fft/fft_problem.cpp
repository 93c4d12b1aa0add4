#include "reference/fft/fft_case.hpp"
#include "reference/fft/transform.hpp"
#include "support/text.hpp"

namespace gpuconform::reference {
namespace {

using F = FftCase;
// Of all members and points, also those that a real transform leaves out.
using Signal = std::vector<Complex>;

// Scaled so that the answer is near 1, which keeps f16 within its range.
Signal signal_of(const F& f) {
  const DataType type = f.type_of(F::Side::input);
  const double scale = power_of_two(-static_cast<int>(std::bit_width<std::uint64_t>(f.points()) / 2));
  const Random random(1, 400);
  const auto [n, n2, n3] = f.lengths;
  Signal signal(static_cast<std::size_t>(f.batch * f.points()), scale);
  for (std::int64_t e = 0; f.has_noise && e < std::ssize(signal); ++e) {
    const auto noise = [&](int part) { return stored(type.number, scale * random.uniform(2 * e + part)); };
    signal[e] = {noise(0), type.is_complex ? noise(1) : 0};
    if (f.routine != F::Routine::irfft) continue;
    // The spectrum of a real signal is Hermitian.
    const std::int64_t mirror = e - e % f.points() +
                                ((n3 - e / n / n2 % n3) % n3 * n2 + (n2 - e / n % n2) % n2) * n +
                                (n - e % n) % n;
    if (mirror <= e) signal[e] = mirror == e ? signal[e].real() : std::conj(signal[mirror]);
  }
  return signal;
}

template <class Real>
Signal transformed(const F& f, const Signal& signal) {
  std::vector<std::complex<Real>> data(signal.begin(), signal.end());
  const bool is_forward = f.routine == F::Routine::fft || f.routine == F::Routine::rfft;
  transform(data, f.lengths, is_forward ? Direction::forward : Direction::inverse);
  return {data.begin(), data.end()};
}

Signal embedded(const F& f, F::Side side, const Signal& signal) {
  const F::Embedding e = f.embedding(side);
  const std::int64_t lines = f.lengths[1] * f.lengths[2];
  Signal memory(static_cast<std::size_t>(e.extent), CallProblem::gap);
  for (std::int64_t line = 0; line < f.batch * lines; ++line) {
    for (std::int64_t i = 0; i < e.length; ++i) {
      const Complex value = signal[line * f.lengths[0] + i];
      memory[line / lines * e.distance + (line % lines * e.room + i) * e.stride] =
          f.type_of(side).is_complex ? value : value.real();
    }
  }
  return memory;
}

// Of the member that is furthest beyond its bound.
Measure measure_members(const F& f, const CallOperand& output, const CallOperand& expected,
                        const Image& before, const Image& after) {
  const F::Embedding e = f.embedding(F::Side::output);
  const std::int64_t count = e.room * f.lengths[1] * f.lengths[2];
  double worst = 0;
  std::pair<std::int64_t, double> member_and_size;
  for (std::int64_t member = 0; member < f.batch && !std::isnan(worst); ++member) {
    double error = 0;
    double size = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const Complex right = expected.get(before, member * e.distance + i * e.stride);
      if (std::isnan(right.real())) continue;
      error += std::norm(output.get(after, member * e.distance + i * e.stride) - right);
      size += std::norm(right);
    }
    const double relative = error == 0 ? 0 : std::sqrt(error / size);
    if (!(relative <= worst)) member_and_size = {member, std::sqrt(size)};
    worst = worse(worst, relative);
  }
  const auto [member, size] = member_and_size;
  return {
      "wrong value",
      format("the relative error{} is {}, and the limit is {}",
             f.batch > 1 ? format(" of member {}", member) : "", rounded(worst), rounded(f.error_bound())),
      worst,
      f.error_bound(),
      format("distance(answer(output + {0}, 1, {1}, {2}), given(expected + {0}, 1, {1}, {2})) / {3}",
             member * e.distance, count, e.stride, size),
      true};
}

}  // namespace

CallProblem problem_of(const F& call) {
  using enum F::Side;
  CallProblem problem;
  const Signal signal = signal_of(call);
  const Signal answer = embedded(
      call, output,
      call.type == F::Type::f64 ? transformed<long double>(call, signal) : transformed<double>(call, signal));
  const auto misalignment = [&](F::Side side) {
    return call.offset * (call.type_of(side).is_complex ? 1 : 2);
  };
  const CallOperand in =
      problem.add_input({"input", call.type_of(input)}, embedded(call, input, signal), misalignment(input));
  CallOperand out{"output", call.type_of(output), std::ssize(answer)};
  out = call.in_place ? problem.add_alias(out, in) : problem.add(out, misalignment(output));
  const CallOperand expected = problem.add_input({"expected", {Number::f64, true}, 0, Home::host}, answer);

  // cuFFT may use the input of a transform to real values, and the padding of a real one in place.
  if (call.routine == F::Routine::irfft || (call.in_place && call.is_real()))
    problem.let_write(in, 0, in.count);
  for (std::int64_t i = 0; i < out.count; ++i) {
    if (!std::isnan(answer[i].real())) problem.let_write(out, i, 1);
  }
  problem.add_test([=](const Image& before, const Image& after) {
    return measure_members(call, out, expected, before, after);
  });
  return problem;
}

}  // namespace gpuconform::reference
