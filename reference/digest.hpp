#pragma once

#include <atomic>
#include <cstdint>

#include "reference/number.hpp"
#include "reference/parallel.hpp"
#include "reference/random.hpp"

// A 64-bit digest that a GPU can compute at the speed of its memory, in any order.
namespace gpuconform::reference {

// A bijection of `word` for each index, so a change to any one word always changes the sum.
// It mixes all bits, so that the same fault in many words, as from a stuck data line, does not cancel.
constexpr std::uint64_t digest_term(std::uint64_t word, std::uint64_t index) {
  return mix(word + index * 0x3c6ef372fe94f82b);
}

// Of whole 64-bit words.
inline std::uint64_t digest(Bytes data) {
  std::atomic<std::uint64_t> total = 0;
  parallel_chunks(std::ssize(data) / 8, 1 << 18, [&](std::int64_t first, std::int64_t last) {
    std::uint64_t sum = 0;
    for (std::int64_t i = first; i < last; ++i)
      sum += digest_term(code_at(Number::i64, data, i), static_cast<std::uint64_t>(i));
    total += sum;
  });
  return total;
}

}  // namespace gpuconform::reference
