#include "reference/programs/program.hpp"

#include "reference/generated/form.hpp"
#include "reference/programs/tables.hpp"

namespace gpuconform::reference {
namespace {

using Kind = Statement::Kind;

constexpr std::string_view width_letters = "hrdp";
constexpr std::array<std::string_view, 7> keywords{"", "if", "else", "loop", "break", "end", "out"};

int width_index(int bits) {
  return static_cast<int>(std::ranges::find(Value::widths, bits) - Value::widths.begin());
}

std::uint64_t read_constant(std::string_view word, int bits) {
  const bool is_negative = word.starts_with('-');
  std::string_view digits = word.substr(is_negative ? 1 : 0);
  const bool is_hexadecimal = digits.starts_with("0x");
  digits.remove_prefix(is_hexadecimal ? 2 : 0);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.end() || number > mask_of(bits))
    throw BadInput(format("'{}' is neither a register nor a whole number of {} bits", word, bits));
  return (is_negative ? -number : number) & mask_of(bits);
}

// `bits` is the width that a constant gets.
Value read_value(std::string_view word, int bits) {
  if (word == "tid") return {Value::Kind::thread};
  const bool is_uniform = word.starts_with('u');
  const std::string_view name = word.substr(is_uniform ? 1 : 0);
  const std::size_t width = name.size() < 2 ? std::string_view::npos
                                            : width_letters.substr(0, is_uniform ? 3 : 4).find(name.front());
  if (width == std::string_view::npos) return {Value::Kind::constant, bits, read_constant(word, bits)};
  const std::uint64_t most = (is_uniform ? Value::uniforms : Value::variables) - 1;
  return {is_uniform ? Value::Kind::uniform : Value::Kind::variable, Value::widths.at(width),
          to_number<std::uint64_t>(format("the register {}", word.substr(0, is_uniform ? 2 : 1)),
                                   name.substr(1), 0, most)};
}

Statement read_statement(std::string_view text, Language language) {
  std::vector<std::string> words = words_of(replaced(text, {{',', " "}}));
  Statement statement;
  if (words.size() > 1 && words.front().starts_with('@')) {
    statement.guard = read_value(words.front().substr(1), 1);
    words.erase(words.begin());
  }
  if (words.empty()) throw BadInput("a statement has only commas");
  const std::span<const std::string> rest = std::span(words).subspan(1);
  if (const auto keyword = std::ranges::find(keywords, words.front()); keyword != keywords.end()) {
    statement.kind = static_cast<Kind>(keyword - keywords.begin());
    for (const std::string& word : rest) statement.operands.push_back(read_value(word, 32));
    return statement;
  }
  statement.instruction = find_instruction(words.front());
  if (statement.instruction == nullptr || !statement.instruction->is_in(language)) {
    std::vector<std::string> names;
    for (const Instruction& known : instructions()) {
      if (known.is_in(language)) names.push_back(known.name);
    }
    refuse_unknown("instruction", words.front(), names);
  }
  const std::vector<Slot>& slots = statement.instruction->operands;
  if (rest.size() != slots.size() + 1)
    throw BadInput(format("{} takes a result and {}", words.front(), counted(slots.size(), "operand")));
  statement.result = read_value(rest.front(), 64);
  for (std::size_t i = 0; i < slots.size(); ++i)
    statement.operands.push_back(read_value(rest[i + 1], slots[i].bits));
  return statement;
}

std::string statement_text(const Statement& statement) {
  std::vector<std::string> values;
  if (statement.kind == Kind::compute) values.push_back(statement.result.text());
  for (const Value& operand : statement.operands) values.push_back(operand.text());
  return format("{}{}{}{}", statement.guard ? format("@{} ", statement.guard->text()) : "",
                statement.kind == Kind::compute ? statement.instruction->name
                                                : keywords.at(static_cast<std::size_t>(statement.kind)),
                values.empty() ? "" : " ", join(values, ", "));
}

bool is_variable(const Value& value, int bits) {
  return value.kind == Value::Kind::variable && value.bits == bits;
}

const char* flaw_of_computation(const Statement& statement, bool is_nested) {
  const Instruction& instruction = *statement.instruction;
  if (!is_variable(statement.result, instruction.result.bits))
    return "the result must be a register of the instruction's width";
  if (statement.guard && !is_variable(*statement.guard, 1)) return "a guard must be a predicate";
  if (instruction.compute_in_warp && (is_nested || statement.guard))
    return "the whole warp must take part, so it may not be guarded or in a block";
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const Slot slot = instruction.operands[i];
    const Value& operand = statement.operands[i];
    const bool is_constant = operand.kind == Value::Kind::constant;
    if (operand.bits != slot.bits) return "an operand has the wrong width";
    if (is_constant && !slot.takes_constants()) return "a predicate or a 16-bit float must be a register";
    if (slot.role == Slot::Role::table && !(is_constant && operand.number < 256))
      return "the table must be a constant below 256";
    const bool is_field = instruction.name.starts_with("bfe") || instruction.name.starts_with("bfi.");
    if (is_field && slot.role == Slot::Role::count && is_constant && operand.number > 255)
      return "a place or a length must be below 256";
  }
  return nullptr;
}

// `open` has the kinds of the blocks round it, and is brought up to date.
const char* flaw_of_control(const Statement& statement, std::vector<Kind>& open) {
  const Kind kind = statement.kind;
  if (statement.guard) return "only an instruction may be guarded";
  if (statement.operands.size() != (kind == Kind::otherwise || kind == Kind::end ? 0 : 1))
    return "it has the wrong number of operands";
  if ((kind == Kind::branch || kind == Kind::leave) && !is_variable(statement.operands[0], 1))
    return "it needs a predicate";
  if (kind == Kind::loop && statement.operands[0].bits != 32) return "the count must have 32 bits";
  if (kind == Kind::leave && std::ranges::count(open, Kind::loop) == 0) return "it is in no loop";
  if (kind == Kind::out && !(open.empty() && statement.operands[0].kind == Value::Kind::variable))
    return "it needs a register, and may not be in a block";
  if (kind == Kind::otherwise && (open.empty() || open.back() != Kind::branch)) return "it follows no if";
  if (kind == Kind::end && open.empty()) return "no block is open";
  if (kind == Kind::otherwise || kind == Kind::end) open.pop_back();
  if (kind == Kind::branch || kind == Kind::otherwise || kind == Kind::loop) open.push_back(kind);
  return std::ssize(open) > GeneratedProgram::deepest_nesting ? "blocks may nest only 3 deep" : nullptr;
}

}  // namespace

int Value::place() const {
  return width_index(bits) * (kind == Kind::uniform ? uniforms : variables) + static_cast<int>(number);
}

std::string Value::text() const {
  if (kind == Kind::thread) return "tid";
  if (kind != Kind::constant)
    return format("{}{}{}", kind == Kind::uniform ? "u" : "", width_letters[width_index(bits)], number);
  const auto as_signed = static_cast<std::int64_t>(Int{bits, true}(number));
  return as_signed > -256 && as_signed < 256 ? std::to_string(as_signed) : format("{:#x}", number);
}

std::string GeneratedProgram::text() const {
  std::string text =
      format("{}{}", language == Language::ptx ? "ptx" : "cuda", level == Level::none ? " -O0" : "");
  for (const Statement& statement : statements) text += "; " + statement_text(statement);
  return text;
}

std::string GeneratedProgram::flaw() const {
  if (statements.size() > most_statements)
    return format("it has more than the limit of {} statements", most_statements);
  std::vector<Kind> open;
  for (const Statement& statement : statements) {
    const char* flaw = statement.kind == Kind::compute ? flaw_of_computation(statement, !open.empty())
                                                       : flaw_of_control(statement, open);
    if (flaw != nullptr) return format("'{}': {}", statement_text(statement), flaw);
  }
  if (!open.empty()) return "a block has no end";
  const auto outputs = std::ranges::count(statements, Kind::out, &Statement::kind);
  return outputs < 1 || outputs > most_outputs
             ? format("it needs from 1 to {} statements 'out REGISTER'", most_outputs)
             : "";
}

std::size_t GeneratedProgram::end_of(std::size_t opening) const {
  int depth = 0;
  for (std::size_t i = opening + 1;; ++i) {
    const Kind kind = statements.at(i).kind;
    if (depth == 0 && (kind == Kind::end || kind == Kind::otherwise)) return i;
    depth += (kind == Kind::branch || kind == Kind::loop ? 1 : 0) - (kind == Kind::end ? 1 : 0);
  }
}

std::size_t GeneratedProgram::last_of(std::size_t opening) const {
  const std::size_t end = end_of(opening);
  return statements[end].kind == Kind::otherwise ? end_of(end) : end;
}

int GeneratedProgram::least_capability() const {
  int least = 0;
  for (const Statement& statement : statements) {
    if (statement.instruction != nullptr) least = std::max(least, statement.instruction->capability);
  }
  return least;
}

GeneratedProgram GeneratedProgram::read(std::string_view text) {
  const std::vector<std::string> parts = split(text, ';');
  const std::string heading = join(words_of(parts.empty() ? "" : parts.front()), " ");
  const std::vector<std::string> headings{"ptx", "cuda", "ptx -O0", "cuda -O0"};
  const auto known = std::ranges::find(headings, heading) - headings.begin();
  if (known == std::ssize(headings)) refuse_unknown("start of a program", heading, headings);
  GeneratedProgram program{static_cast<Language>(known % 2), static_cast<Level>(known / 2)};
  for (const std::string& part : std::span(parts).subspan(1)) {
    try {
      if (!trim(part).empty()) program.statements.push_back(read_statement(part, program.language));
    } catch (const BadInput& problem) {
      throw BadInput(format("'{}': {}", trim(part), problem.what()));
    }
  }
  if (const std::string flaw = program.flaw(); !flaw.empty()) throw BadInput(flaw);
  return program;
}

Description describe_program(std::string_view text) {
  static const auto stems = [] {
    std::vector<std::string> all(instructions().size());
    std::ranges::transform(instructions(), all.begin(), &Instruction::stem);
    return all;
  }();
  const GeneratedProgram program = GeneratedProgram::read(text);
  Description description;
  const auto add = [&](bool holds, std::string_view trait) {
    if (!holds) return;
    description.traits.emplace(trait);
    description.signature.emplace(trait);
  };
  add(program.level == GeneratedProgram::Level::none, "-O0");
  for (const Statement& statement : program.statements) {
    add(statement.guard || statement.kind == Kind::branch || statement.kind == Kind::leave, "if");
    add(statement.kind == Kind::loop, "loop");
    for (const Value& operand : statement.operands) {
      if (operand.kind == Value::Kind::uniform) description.traits.insert("uniform");
      if (operand.kind == Value::Kind::constant) description.traits.insert("constant");
    }
    if (statement.instruction == nullptr) continue;
    description.traits.insert(statement.instruction->name);
    if (!statement.instruction->name.starts_with("mov"))
      description.signature.insert(stems[statement.instruction - instructions().data()]);
  }
  return description;
}

std::string unoptimised_program(std::string_view text) {
  GeneratedProgram program = GeneratedProgram::read(text);
  program.level = GeneratedProgram::Level::none;
  return program.text();
}

std::string ordinary_program(std::string_view text) {
  GeneratedProgram program = GeneratedProgram::read(text);
  program.statements =
      GeneratedProgram::read("ptx; mul.lo.u32 r8, r0, r1; add.u32 r9, r8, r2; out r9").statements;
  return program.text();
}

}  // namespace gpuconform::reference
