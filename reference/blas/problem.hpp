#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reference/blas/array.hpp"

namespace gpuconform::reference {

struct Expectation {
  std::complex<double> value;
  double tolerance = 0;
  std::uint8_t ignored_bits = 0;  // of a byte of a bit mask
};

struct BlasOperand {
  enum class Home : std::uint8_t { device, host };

  std::string name;
  Array array;
  std::function<Expectation(const Index&)> expected;  // of an output
  Home home = Home::device;
  std::int64_t start = 0;  // in bytes, in its home's memory
};

// The memory of a cuBLAS call: what goes in, and what must come out. All else is poison, and must stay so.
class BlasProblem {
 public:
  static constexpr std::int64_t guard_bytes = 4096;

  void add(BlasOperand operand);

  [[nodiscard]] const std::vector<BlasOperand>& operands() const { return operands_; }
  // Null if there is none of that name.
  [[nodiscard]] const BlasOperand* find(std::string_view name) const;
  [[nodiscard]] std::int64_t bytes(BlasOperand::Home home) const {
    return bytes_.at(static_cast<std::size_t>(home));
  }
  // "byte 3 from the start of D".
  [[nodiscard]] std::string describe_byte(std::int64_t byte) const;

  // An answer is the judged elements of each output in turn, each output from a multiple of 16 bytes.
  static std::int64_t answer_bytes(const BlasOperand& operand);
  [[nodiscard]] std::int64_t answer_bytes() const;

  struct Mismatch {
    const BlasOperand* operand = nullptr;
    Index index;  // of the first wrong element
    std::string message;
  };
  [[nodiscard]] std::optional<Mismatch> judge(Bytes answer) const;

 private:
  std::vector<BlasOperand> operands_;
  std::array<std::int64_t, 2> bytes_{guard_bytes, guard_bytes};
};

constexpr std::int64_t rounded_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit * unit;
}

std::complex<double> complex_value(const Array& array, const Index& at);
std::string number_text(std::complex<double> value, bool is_complex);

}  // namespace gpuconform::reference
