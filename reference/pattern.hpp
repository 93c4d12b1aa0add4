#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "reference/number.hpp"
#include "reference/random.hpp"

namespace gpuconform::reference {

// What each 64-bit word of memory should hold. The GPU runs this code too.
struct Pattern {
  enum class Kind : std::uint8_t { constant, address, random };

  Kind kind = Kind::constant;
  std::uint64_t mask = 0;  // exclusive-ored into every word
  std::uint64_t seed = 0;

  struct Pair {
    std::uint64_t first;
    std::uint64_t second;
  };
  // Words 2i and 2i + 1. One hash serves both, or hashing would be slower than the memory.
  [[nodiscard]] constexpr Pair pair(std::uint64_t i) const {
    if (kind == Kind::constant) return {mask, mask};
    if (kind == Kind::address) return {16 * i ^ mask, (16 * i + 8) ^ mask};
    const std::uint64_t bits = mix(seed + i);
    return {bits ^ mask, ~(bits << 23 | bits >> 41) ^ mask};
  }
  [[nodiscard]] constexpr std::uint64_t word(std::uint64_t index) const {
    return index % 2 == 0 ? pair(index / 2).first : pair(index / 2).second;
  }
  [[nodiscard]] constexpr Pattern inverted() const { return {kind, ~mask, seed}; }
};

constexpr Pattern random_pattern(std::uint64_t seed, std::uint64_t round) {
  return {Pattern::Kind::random, 0, Random(seed, 500).bits(round)};
}

// Addresses, moving inversions of constants, and random data; each is followed by its inverse.
std::vector<Pattern> pattern_sequence(std::uint64_t seed);

struct BadWord {
  std::uint64_t index = 0;
  std::uint64_t expected = 0;
  std::uint64_t actual = 0;
};

// The host's side.
void write_pattern(const Pattern& pattern, std::span<std::byte> data);
// The first that differs. `data` is the words from `first_index` on.
std::optional<BadWord> find_bad_word(const Pattern& pattern, Bytes data, std::uint64_t first_index = 0);

}  // namespace gpuconform::reference
