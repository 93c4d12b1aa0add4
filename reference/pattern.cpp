#include "reference/pattern.hpp"

#include <algorithm>
#include <mutex>

#include "reference/parallel.hpp"

namespace gpuconform::reference {

constexpr std::int64_t chunk_words = 1 << 18;

std::vector<Pattern> pattern_sequence(std::uint64_t seed) {
  std::vector<Pattern> sequence{{Pattern::Kind::address}, Pattern{Pattern::Kind::address}.inverted()};
  // Every bit against its neighbours at each distance within a byte.
  for (const std::uint64_t byte : {0x00, 0x55, 0x33, 0x0f}) {
    const Pattern constant{Pattern::Kind::constant, byte * 0x0101010101010101};
    sequence.insert(sequence.end(), {constant, constant.inverted(), constant});
  }
  for (const std::uint64_t round : {0, 1})
    sequence.insert(sequence.end(), {random_pattern(seed, round), random_pattern(seed, round).inverted()});
  return sequence;
}

void write_pattern(const Pattern& pattern, std::span<std::byte> data) {
  parallel_chunks(std::ssize(data) / 8, chunk_words, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t i = first; i < last; ++i) {
      const std::uint64_t word = pattern.word(i);
      std::memcpy(&data[8 * i], &word, sizeof word);
    }
  });
}

std::optional<BadWord> find_bad_word(const Pattern& pattern, Bytes data, std::uint64_t first_index) {
  const std::int64_t words = std::ssize(data) / 8;
  std::int64_t found = words;
  std::mutex guard;
  parallel_chunks(words, chunk_words, [&](std::int64_t first, std::int64_t last) {
    while (first < last && code_at(Number::i64, data, first) == pattern.word(first_index + first)) ++first;
    const std::scoped_lock lock(guard);
    if (first < last) found = std::min(found, first);
  });
  if (found == words) return std::nullopt;
  const std::uint64_t index = first_index + found;
  return BadWord{index, pattern.word(index), code_at(Number::i64, data, found)};
}

}  // namespace gpuconform::reference
