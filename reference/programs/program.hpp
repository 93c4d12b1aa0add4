#pragma once

#include "reference/programs/instruction.hpp"
#include "support/generated.hpp"

// A generated program: "ptx; add.u32 r8, r0, 1; sub.sat.s32 r9, r8, r0; out r9". docs/hunting.md has its
// form.
namespace gpuconform::reference {

struct Value {
  enum class Kind : std::uint8_t {
    variable,  // each thread's own. Until it is written, it holds an input
    uniform,   // an input that is the same in all threads
    thread,    // the thread's index
    constant,
  };
  static constexpr std::array widths{16, 32, 64, 1};  // in the order of their places
  static constexpr int variables = 16;                // of each width
  static constexpr int uniforms = 4;

  Kind kind = Kind::variable;
  int bits = 32;
  std::uint64_t number = 0;  // or the constant's bits

  // Among all variables, or among all uniforms.
  [[nodiscard]] int place() const;
  // "r3", "uh0", "tid", "-1".
  [[nodiscard]] std::string text() const;
  auto operator<=>(const Value&) const = default;
};

struct Statement {
  enum class Kind : std::uint8_t {
    compute,
    branch,     // "if p0"
    otherwise,  // "else"
    loop,       // as often as the low 3 bits of its operand say
    leave,      // "break p0"
    end,
    out,
  };

  Kind kind = Kind::compute;
  std::vector<Value> operands;
  const Instruction* instruction = nullptr;
  Value result;
  std::optional<Value> guard;
};

struct GeneratedProgram {
  enum class Level : std::uint8_t { full, none };
  static constexpr std::size_t most_statements = 64;
  static constexpr int deepest_nesting = 3;
  static constexpr int most_outputs = 4;

  Language language = Language::ptx;
  Level level = Level::full;
  std::vector<Statement> statements;

  [[nodiscard]] std::string text() const;
  // Why it is no program, or nothing.
  [[nodiscard]] std::string flaw() const;
  // The index of the `end`, or of the `else` if that comes first, of the block that this statement opens.
  [[nodiscard]] std::size_t end_of(std::size_t opening) const;
  // The index of its `end`, past any `else`.
  [[nodiscard]] std::size_t last_of(std::size_t opening) const;
  [[nodiscard]] int least_capability() const;
  // Throws BadInput.
  static GeneratedProgram read(std::string_view text);
};

std::string generate_program(Language language, const Draw& draw);
Description describe_program(std::string_view text);
std::vector<std::string> simpler_programs(std::string_view text);
std::string unoptimised_program(std::string_view text);
// A plain one, in the same language and at the same level.
std::string ordinary_program(std::string_view text);

}  // namespace gpuconform::reference
