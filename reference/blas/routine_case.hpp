#pragma once

#include "reference/blas/routines.hpp"
#include "reference/blas/settings.hpp"

namespace gpuconform::reference {

// One call of a BLAS routine. Its text has only the fields that the routine takes.
struct RoutineCase {
  enum class Type : std::uint8_t { s, d, c, z };
  enum class Uplo : std::uint8_t { lower, upper };
  enum class Hand : std::uint8_t { left, right };
  enum class Diag : std::uint8_t { non_unit, unit };
  enum class Math : std::uint8_t { usual, tf32, emulated, pedantic };
  enum class Atomics : std::uint8_t { no, yes };
  static constexpr Words<5> array_names{"A", "B", "C", "x", "y"};
  // The order of a band, packed, symmetric or triangular matrix.
  static constexpr std::int64_t largest_structured = 8192;

  const Routine* routine = nullptr;
  Type type = Type::s;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t kl = 0;
  std::int64_t ku = 0;
  std::int64_t batch = 1;
  Op trans = Op::n;
  Op transb = Op::n;
  Uplo uplo = Uplo::lower;
  Hand side = Hand::left;
  Diag diag = Diag::non_unit;
  std::int64_t incx = 1;
  std::int64_t incy = 1;
  std::int64_t pad_a = 0;
  std::int64_t pad_b = 0;
  std::int64_t pad_c = 0;
  std::int64_t offset = 0;  // of every array
  Multiplier alpha = Multiplier::one;
  Multiplier beta = Multiplier::zero;
  BlasOperand::Home scalars = BlasOperand::Home::host;
  Math math = Math::usual;
  Atomics atomics = Atomics::no;
  Launch launch = Launch::plain;
  Interface interface = Interface::narrow;

  [[nodiscard]] char letter() const { return std::string_view("sdcz").at(static_cast<std::size_t>(type)); }
  [[nodiscard]] bool is_complex() const { return type >= Type::c; }
  [[nodiscard]] Number number() const {
    return type == Type::s || type == Type::c ? Number::f32 : Number::f64;
  }
  [[nodiscard]] int element_bytes() const { return encoding(number()).bytes * (is_complex() ? 2 : 1); }
  [[nodiscard]] bool needs_real_alpha() const;
  [[nodiscard]] bool needs_real_beta() const;
  // With every field at its usual value.
  static RoutineCase usual(const Routine& of);

  // Why the documentation does not allow it, or its answer is not exact. Empty if it may be run.
  [[nodiscard]] std::string flaw() const;
  [[nodiscard]] Form form();
  // Throws BadInput.
  static RoutineCase read(std::string_view text);
};

// The shape of one of its routine's arrays "A", "B", "C", "x" and "y", as the product uses it.
struct Placement {
  Extents extents;
  Contiguous contiguous = Contiguous::columns;
  Spacing spacing;
};
Placement placement_of(const RoutineCase& call, std::string_view array);

std::string generate_routine(int level, const Draw& draw);
Description describe_routine(std::string_view text);
std::vector<std::string> simpler_routines(std::string_view text);
// The same routine and type, at a small size with nothing else to it.
std::string ordinary_routine(std::string_view text);
// A plain routine of the same type, for a routine that is wrong at every size.
std::string plainest_routine(std::string_view text);

// Its operands have the names of the routine's arguments.
BlasProblem problem_of(const RoutineCase& call);

}  // namespace gpuconform::reference
