#include "reference/fft/fft_case.hpp"

namespace gpuconform::reference {
namespace {

using F = FftCase;

constexpr Words<4> type_names{"f32", "f64", "f16", "bf16"};
constexpr Words<2> planner_names{"xt", "many"};
constexpr Words<3> layout_names{"basic", "advanced", "interleaved"};
constexpr Words<2> input_names{"ones", "noise"};

constexpr std::int64_t most_points = 1 << 20;

bool is_narrow(const F& f) { return f.type >= F::Type::f16; }

// cuFFT has butterflies of its own for these factors.
bool is_smooth(std::int64_t n) {
  for (const int prime : {2, 3, 5, 7}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

bool is_prime(std::int64_t n) {
  for (std::int64_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return true;
}

std::int64_t draw_length(Dice& dice, std::int64_t most, bool power_of_two) {
  std::int64_t n = dice.percent(5) ? 1 : dice.log_uniform(1, most);
  if (power_of_two || dice.percent(20)) return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(n));
  const std::int64_t factor = std::min<std::int64_t>(dice.one_of({1, 1, 2, 4, 16, 64}), n);
  const auto wanted = dice.one_of({is_smooth, is_prime, +[](std::int64_t) { return true; }});
  for (n /= factor; !wanted(n);) --n;
  return n * factor;
}

F draw_lengths(Dice& dice, const Draw& draw) {
  F f;
  f.type =
      static_cast<F::Type>(dice.percent(75) ? dice.below(2) : dice.between(2, draw.capability >= 80 ? 3 : 2));
  f.rank = dice.one_of({1, 1, 1, 2, 2, 3});
  std::int64_t room = dice.percent(2) ? most_points / 2 : 1 << 13;
  const std::int64_t first_axis = dice.below(f.rank);
  for (std::int64_t turn = 0; turn < f.rank; ++turn) {
    std::int64_t& length = f.lengths.at((first_axis + turn) % f.rank);
    length = draw_length(dice, room, is_narrow(f));
    room /= length;
  }
  return f;
}

F draw_call(Dice& dice, F f) {
  f.routine = static_cast<F::Routine>(dice.below(4));
  if (dice.percent(55)) f.batch = dice.log_uniform(1, (1 << 14) / f.points() + 2);
  if (!is_narrow(f) && dice.percent(40)) f.api = F::Planner::many;
  f.in_place = dice.percent(35);
  f.layout = dice.one_of({F::Arrangement::basic, F::Arrangement::advanced, F::Arrangement::advanced,
                          F::Arrangement::interleaved});
  if (f.layout == F::Arrangement::advanced) {
    for (std::int64_t* stride : {&f.stride_in, &f.stride_out})
      *stride = dice.percent(35) ? dice.between(2, 5) : 1;
    if (f.in_place) f.stride_out = f.stride_in;
    for (std::int64_t* space : {&f.pad, &f.gap}) *space = dice.percent(35) ? dice.log_uniform(1, 32) : 0;
  }
  if (dice.percent(15)) f.offset = dice.between(1, 7);
  return f;
}

}  // namespace

DataType F::type_of(Side side) const {
  const Routine with_real_side = side == Side::input ? Routine::rfft : Routine::irfft;
  return {std::array{Number::f32, Number::f64, Number::f16, Number::bf16}.at(static_cast<std::size_t>(type)),
          routine != with_real_side};
}

// On a real side, padding and gaps are doubled, which keeps each line where its complex one is.
F::Embedding F::embedding(Side side) const {
  const std::int64_t half = lengths[0] / 2 + 1;
  const std::int64_t unit = type_of(side).is_complex ? 1 : 2;
  Embedding e{is_real() && unit == 1 ? half : lengths[0]};
  e.room = (is_real() && in_place ? half * unit : e.length) + pad * unit;
  const std::int64_t one = e.room * lengths[1] * lengths[2];
  if (layout == Arrangement::interleaved) return {e.length, e.room, batch, 1, one * batch};
  e.stride = side == Side::input ? stride_in : stride_out;
  e.distance = one * e.stride + gap * unit;
  e.extent = e.distance * batch;
  return e;
}

// Higham, Accuracy and Stability of Numerical Algorithms, theorem 24.2: each of log2 n passes adds
// (1 + 4 sqrt 2) u, with twiddles that are right to u. Two more passes pack a real transform. Other lengths
// may take Bluestein's three transforms, of less than 4 n points.
double F::error_bound() const {
  double passes = 2;
  for (const std::int64_t n : lengths)
    passes += is_smooth(n) ? std::log2(n) : 3 * std::log2(4 * static_cast<double>(n));
  return passes * 6.7 * unit_roundoff(type_of(Side::input).number);
}

Form F::form() {
  using enum Form::Role;
  Form form(std::string(routine_names.at(static_cast<std::size_t>(routine))), [this] { return flaw(); });
  form.number("batch", feature, batch, 1, 1, most_points);
  form.number("n", size, lengths[0], 1, 1, most_points);
  form.number("n2", feature, lengths[1], 1, 1, most_points);
  form.number("n3", feature, lengths[2], 1, 1, most_points);
  form.number("rank", feature, rank, 1, 1, 3);
  form.choice("type", feature, type, type_names);
  form.choice("api", feature, api, planner_names);
  form.choice("in_place", feature, in_place, yes_no);
  form.number("stride_in", feature, stride_in, 1, 1, 64);
  form.number("stride_out", feature, stride_out, 1, 1, 64);
  form.number("pad", feature, pad, 0, 0, 1 << 12);
  form.number("gap", feature, gap, 0, 0, 1 << 12);
  form.choice("layout", feature, layout, layout_names);
  form.number("offset", feature, offset, 0, 0, 255);
  form.choice("inputs", detail, has_noise, input_names, true);
  return form;
}

std::string F::flaw() const {
  if ((rank < 2 && lengths[1] > 1) || (rank < 3 && lengths[2] > 1)) return "n2 needs rank=2, and n3 rank=3";
  if (points() > most_points / batch ||
      std::max(embedding(Side::input).extent, embedding(Side::output).extent) > 4 * most_points)
    return "it is too large to judge";
  if (layout != Arrangement::advanced && stride_in * stride_out + pad + gap > 1)
    return "strides, pad and gap need layout=advanced";
  const std::int64_t real_stride = embedding(routine == Routine::rfft ? Side::input : Side::output).stride;
  if (in_place &&
      (stride_in != stride_out || (is_real() && (real_stride > 1 || layout == Arrangement::interleaved))))
    return "in place, the strides must be equal, and 1 in a real transform";
  if (!is_narrow(*this)) return "";
  if (api != Planner::xt || !std::has_single_bit(static_cast<std::uint64_t>(points())) ||
      (is_real() && real_stride > 1))
    return "16-bit types take only api=xt, powers of two, and no stride on a real side";
  return error_bound() > 0.4 ? "rounding alone could hide a wrong answer of this size" : "";
}

F F::ordinary() const { return {.routine = routine, .lengths = {64, 1, 1}, .type = type, .api = api}; }

F F::plainest() const { return {.lengths = {8, 1, 1}, .type = type == Type::f64 ? Type::f32 : Type::f64}; }

std::string generate_fft(const Draw& draw) {
  // cuFFT compiles for each length, in a hundred times as long as a case takes.
  Dice shared(draw.shared_by(8));
  const F lengths = first_sound_case([&] { return draw_lengths(shared, draw); });
  Dice dice(draw);
  return first_sound([&] { return draw_call(dice, lengths); });
}

}  // namespace gpuconform::reference
