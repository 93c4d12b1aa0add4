#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

// The ways in which a GPU stores a number.
namespace gpuconform::reference {

enum class Number : std::uint8_t { f64, f32, tf32, f16, bf16, e4m3, e5m2, i8, i32, i64 };

struct Encoding {
  int bytes;
  int exponent_bits;  // 0 for integers
  int fraction_bits;

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  // tf32 leaves the low bits of its four bytes empty.
  [[nodiscard]] constexpr int unused_bits() const { return 8 * bytes - 1 - exponent_bits - fraction_bits; }
};

constexpr Encoding encoding(Number number) {
  switch (number) {
    case Number::f64: return {8, 11, 52};
    case Number::f32: return {4, 8, 23};
    case Number::tf32: return {4, 8, 10};
    case Number::f16: return {2, 5, 10};
    case Number::bf16: return {2, 8, 7};
    case Number::e4m3: return {1, 4, 3};
    case Number::e5m2: return {1, 5, 2};
    case Number::i8: return {1, 0, 7};
    case Number::i32: return {4, 0, 31};
    case Number::i64: return {8, 0, 63};
  }
  return {};
}

// Every byte of what nothing should read, and of an output before it is written: NaN in each format.
constexpr std::uint8_t poison = 0xff;

// For exponents from -1022 to 1023.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
}

// Rounds towards zero. A finite value must be within the format's range.
constexpr std::uint64_t encode(Number number, double value) {
  const Encoding e = encoding(number);
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (number == Number::f64) return bits;
  if (e.exponent_bits == 0) return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));

  const std::uint64_t fraction = bits << 12 >> 12;
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + e.bias();
  const std::uint64_t all_ones = (std::uint64_t{1} << (e.exponent_bits + e.fraction_bits)) - 1;
  std::uint64_t magnitude = 0;
  if (exponent == 1024 + e.bias()) {
    magnitude = fraction == 0 ? all_ones >> e.fraction_bits << e.fraction_bits : all_ones;
  } else if (exponent >= 1) {
    magnitude = static_cast<std::uint64_t>(exponent) << e.fraction_bits | fraction >> (52 - e.fraction_bits);
  } else if (exponent >= 1 - e.fraction_bits) {
    magnitude = (fraction | std::uint64_t{1} << 52) >> (53 - e.fraction_bits - exponent);
  }
  return bits >> 63 << (8 * e.bytes - 1) | magnitude << e.unused_bits();
}

double decode_narrow(Number number, std::uint64_t code);

inline double decode(Number number, std::uint64_t code) {
  switch (number) {
    case Number::f64: return std::bit_cast<double>(code);
    case Number::f32:
    case Number::tf32: return std::bit_cast<float>(static_cast<std::uint32_t>(code));
    case Number::bf16: return std::bit_cast<float>(static_cast<std::uint32_t>(code << 16));
    case Number::i8: return static_cast<std::int8_t>(code);
    case Number::i32: return static_cast<std::int32_t>(code);
    case Number::i64: return static_cast<double>(static_cast<std::int64_t>(code));
    default: return decode_narrow(number, code);
  }
}

// The value that a GPU gets.
inline double stored(Number number, double value) { return decode(number, encode(number, value)); }

// The most that rounding to nearest changes a normal number, as a share of it.
constexpr double unit_roundoff(Number number) { return power_of_two(-encoding(number).fraction_bits - 1); }

using Bytes = std::span<const std::byte>;

inline std::uint64_t code_at(Number number, Bytes data, std::int64_t index) {
  const auto load = [&](auto word) {
    std::memcpy(&word, &data[static_cast<std::size_t>(index) * sizeof word], sizeof word);
    return std::uint64_t{word};
  };
  switch (encoding(number).bytes) {
    case 8: return load(std::uint64_t{});
    case 4: return load(std::uint32_t{});
    case 2: return load(std::uint16_t{});
    default: return load(std::uint8_t{});
  }
}

inline double value_at(Number number, Bytes data, std::int64_t index) {
  return decode(number, code_at(number, data, index));
}

// Fills `values` with those from index `first` on, many times faster than value_at.
void read_values(Number number, Bytes data, std::int64_t first, std::span<double> values);

}  // namespace gpuconform::reference
