#include "reference/programs/inputs.hpp"

#include <limits>
#include <memory>

#include "reference/number.hpp"

namespace gpuconform::reference {
namespace {

std::uint64_t draw_integer(Dice& dice, int bits) {
  const std::uint64_t top = std::uint64_t{1} << (bits - 1);
  const std::uint64_t power = std::uint64_t{1} << dice.below(bits);
  const std::int64_t kind = dice.below(100);
  if (kind < 35)
    return dice.one_of<std::uint64_t>({0, 1, 1, 2, ~0ULL, ~0ULL, ~1ULL, top, top, top + 1, top - 1, top - 2});
  if (kind < 55) return dice.one_of({power, power - 1, power + 1, -power});
  if (kind < 68) return static_cast<std::uint64_t>(dice.between(-40, 70));
  if (kind < 80 && bits > 8) {
    const std::uint64_t high = draw_integer(dice, bits / 2);
    return high << (bits / 2) | (draw_integer(dice, bits / 2) & mask_of(bits / 2));
  }
  const std::uint64_t any = dice.bits();
  return kind < 88 ? any & (power - 1) : any;
}

std::uint64_t draw_float(Dice& dice, int bits) {
  const Number number = bits == 16 ? Number::f16 : (bits == 32 ? Number::f32 : Number::f64);
  const int fraction_bits = encoding(number).fraction_bits;
  const std::uint64_t sign = dice.bits() << (bits - 1);
  const std::uint64_t infinity = encode(number, std::numeric_limits<double>::infinity());
  const std::uint64_t least_normal = std::uint64_t{1} << fraction_bits;
  const std::int64_t kind = dice.below(100);
  if (kind < 15)
    return sign |
           dice.one_of<std::uint64_t>({0, 0, 1, least_normal - 1, least_normal, infinity - 1, infinity});
  if (kind < 45)
    return sign | encode(number, dice.one_of({1.0, 1.0, 2.0, 0.5, 1.5, 2.5, 3.0, 255.0, 32768.0}));
  const std::uint64_t power = encode(
      number,
      power_of_two(static_cast<int>(bits == 16 || kind < 85 ? dice.between(-8, 12) : dice.between(-64, 64))));
  return sign | power | (dice.bits() & mask_of(fraction_bits));
}

Slot slot_of(int place, int per_width) {
  const int bits = Value::widths.at(place / per_width);
  // The uniforms are fewer, so they have one of each kind at their end.
  const int number = per_width == Value::variables ? place % per_width : 2 * (place % per_width);
  if (number < ProgramInputs::first_float || number >= ProgramInputs::first_result) return {bits};
  return {bits, number < ProgramInputs::first_count ? Slot::Role::floating : Slot::Role::count};
}

}  // namespace

std::uint64_t draw_constant(Dice& dice, Slot slot) {
  const auto value = [&]() -> std::uint64_t {
    if (slot.bits == 1 || slot.role == Slot::Role::table) return dice.bits() % 256;
    if (slot.role == Slot::Role::integer) return draw_integer(dice, slot.bits);
    if (slot.role != Slot::Role::count) return draw_float(dice, slot.bits);
    if (dice.percent(45)) return dice.one_of({0, 1, 1, 2, 7, 8, 15, 16, 17, 24, 31, 31, 32, 33, 63, 64});
    return dice.below(dice.percent(70) ? 32 : (dice.percent(80) ? 70 : 256));
  };
  return value() & mask_of(slot.bits);
}

const ProgramInputs& program_inputs() {
  static const auto inputs = [] {
    auto all = std::make_unique<ProgramInputs>();
    Dice dice({});
    for (int launch = 0; launch < ProgramInputs::launches; ++launch) {
      for (int place = 0; ProgramInputs::Column & column : all->of_variables.at(launch)) {
        for (std::uint64_t& value : column) value = draw_constant(dice, slot_of(place, Value::variables));
        ++place;
      }
      for (int place = 0; std::uint64_t& value : all->of_uniforms.at(launch))
        value = draw_constant(dice, slot_of(place++, Value::uniforms));
    }
    return all;
  }();
  return *inputs;
}

}  // namespace gpuconform::reference
