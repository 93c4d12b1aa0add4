#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cmath>

#include "reference/digest.hpp"
#include "reference/elementary.hpp"
#include "reference/jit/idioms.hpp"
#include "reference/jit/program.hpp"
#include "reference/parallel.hpp"
#include "reference/pattern.hpp"
#include "reference/random.hpp"

namespace gpuconform::reference {
namespace {

TEST_CASE("The generator gives the published numbers") {
  const Random stream(1, 0);
  CHECK(std::abs(stream.uniform(0) + 0.26362097) < 1e-8);
  CHECK(std::abs(stream.uniform(2) - 0.47539851) < 1e-8);
}

TEST_CASE("Our powers are rounded as well as the C library's") {
  const double base = GENERATE(1e-15, 0x1p-23, 0x1p-52);
  long double worst = 0;
  for (int i = 0; i <= 2000; ++i) {
    const double found = power(base, i / 1000.0);
    const long double error = found - std::pow(static_cast<long double>(base), i / 1000.0);
    worst = std::max(worst, std::abs(error) / std::ldexp(0x1p-52, std::ilogb(found)));
  }
  CHECK(worst < 0.51);
}

TEST_CASE("Numbers have their standard encodings") {
  CHECK(encode(Number::f16, -65504) == 0xfbff);
  CHECK(encode(Number::f16, 0x1p-24) == 1);
  CHECK(encode(Number::bf16, 3.140625) == 0x4049);
  CHECK(encode(Number::e4m3, 448) == 0x7e);
  CHECK(encode(Number::f32, 0x1p-149) == 1);
  CHECK(stored(Number::tf32, 1 + 0x1p-10 + 0x1p-11) == 1 + 0x1p-10);
  CHECK(stored(Number::i8, -128) == -128);
  CHECK(stored(Number::f16, -HUGE_VAL) == -HUGE_VAL);
}

TEST_CASE("Every narrow code survives decoding, and poison is NaN") {
  const Number number = GENERATE(Number::f16, Number::bf16, Number::e4m3);
  const std::uint64_t codes = std::uint64_t{1} << 8 * encoding(number).bytes;
  std::uint64_t changed = 0;
  for (std::uint64_t code = 0; code < codes; ++code) {
    const double value = decode(number, code);
    changed += !std::isnan(value) && encode(number, value) != code ? 1 : 0;
  }
  CHECK(changed == 0);
  CHECK(std::isnan(decode(number, codes - 1)));
}

TEST_CASE("The digest notices one bit that is flipped in every float of a sector") {
  int missed = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::array<std::uint64_t, 4> words{};
    for (std::uint64_t i = 0; std::uint64_t& word : words) word = Random(seed, 0).bits(i++);
    for (int bit = 0; bit < 32; ++bit) {
      auto flipped = words;
      for (std::uint64_t& word : flipped) word ^= std::uint64_t{0x100000001} << bit;
      missed += digest(std::as_bytes(std::span(flipped))) == digest(std::as_bytes(std::span(words))) ? 1 : 0;
    }
  }
  CHECK(missed == 0);
}

TEST_CASE("The digest notices any two flipped bits, and a swap") {
  std::vector<std::byte> data(24, std::byte{7});
  data[8] = std::byte{9};
  const std::uint64_t before = digest(data);
  const auto flip = [&](std::size_t bit) { data[bit / 8] ^= std::byte{1} << bit % 8; };
  int missed = 0;
  for (std::size_t first = 0; first < 8 * data.size(); flip(first++)) {
    flip(first);
    missed += digest(data) == before ? 1 : 0;
    for (std::size_t second = 0; second < first; flip(second++)) {
      flip(second);
      missed += digest(data) == before ? 1 : 0;
    }
  }
  CHECK(missed == 0);
  std::swap(data[0], data[8]);
  CHECK(digest(data) != before);
}

TEST_CASE("Of several bad words far apart, the first is named") {
  const Pattern pattern = random_pattern(1, 0);
  std::vector<std::byte> data(8 << 20);
  write_pattern(pattern, data);
  CHECK_FALSE(find_bad_word(pattern, data).has_value());
  data[40] ^= std::byte{1};
  data.back() ^= std::byte{1};
  CHECK(find_bad_word(pattern, data).value_or(BadWord{}).index == 5);
}

TEST_CASE("An exception in a parallel loop reaches the caller") {
  const auto body = [](std::int64_t i) {
    if (i == 50) throw std::runtime_error("fifty");
  };
  CHECK_THROWS_AS(parallel_for(100, body), std::runtime_error);
}

TEST_CASE("The generated program computes its loss's gradient, and one wrong bit is counted") {
  const Program program(GENERATE(Shape::loop, Shape::batched, Shape::neural), 3, 1);
  const auto inputs = program.inputs(0);
  const auto outputs = program.gradient(inputs);
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    const auto loss_at = [&](float step) {
      auto moved = inputs;
      moved[j] += step;
      return program.loss(moved);
    };
    CHECK(std::abs((loss_at(0.005F) - loss_at(-0.005F)) / 0.01F - outputs[j]) <
          0.005 * (1 + std::abs(outputs[j])));
  }
  const Kernel kernel = program.kernel();
  auto answer = kernel.expected;
  CHECK(kernel.wrong_outputs(answer).empty());
  answer[3] ^= 1;
  CHECK(kernel.wrong_outputs(answer).size() == 1);
}

TEST_CASE("Every idiom takes several values, and a wrong one is named") {
  const Kernel kernel = idioms(1);
  const std::size_t count = kernel.output_names.size();
  for (std::size_t idiom = 0; idiom < count; ++idiom) {
    auto stuck = kernel.expected;
    for (std::size_t i = idiom; i < stuck.size(); i += count) stuck[i] = kernel.expected[idiom];
    CHECK(kernel.wrong_outputs(stuck).at(0).starts_with(kernel.output_names[idiom]));
  }
}

}  // namespace
}  // namespace gpuconform::reference
