// The steps by which a program is shrunk. Each leaves it shorter, or with plainer parts.
#include <set>

#include "reference/programs/program.hpp"
#include "reference/programs/tables.hpp"

namespace gpuconform::reference {
namespace {

using Kind = Statement::Kind;
using Program = GeneratedProgram;

void erase(Program& program, std::size_t first, std::size_t last) {
  program.statements.erase(program.statements.begin() + static_cast<std::ptrdiff_t>(first),
                           program.statements.begin() + static_cast<std::ptrdiff_t>(last) + 1);
}

bool reads(const Statement& statement, const Value& value) {
  return statement.guard == value || std::ranges::count(statement.operands, value) > 0;
}

// A loop can carry a result to an earlier statement, so a reader anywhere keeps it.
void remove_unread(Program& program) {
  for (std::size_t before = 0; before != program.statements.size();) {
    before = program.statements.size();
    const std::vector<Statement> all = program.statements;
    std::erase_if(program.statements, [&](const Statement& writer) {
      return writer.kind == Kind::compute &&
             std::ranges::none_of(all, [&](const Statement& other) { return reads(other, writer.result); });
    });
  }
}

Value constant(int bits, std::uint64_t number) {
  return {Value::Kind::constant, bits, number & mask_of(bits)};
}

bool is_typical(const Instruction& instruction) {
  constexpr std::array<std::string_view, 6> names{"cvt.s32.s16", "cvt.u32.u16", "cvt.u16.u32",
                                                  "cvt.u32.u64", "neg.f32",     "neg.f64"};
  return std::ranges::count(names, instruction.name) > 0;
}

auto rank_of(const Instruction& instruction) {
  return std::tuple(!is_plain(instruction) && !is_typical(instruction), instruction.operands.size(),
                    &instruction);
}

class Steps {
 public:
  explicit Steps(Program program) : program_(std::move(program)), seen_{program_.text()} {
    offer([](Program&) {});
    offer([](Program& p) { p.level = Program::Level::full; });
    for (const auto step : {&Steps::cut, &Steps::unwrap, &Steps::bypass, &Steps::replace_instruction,
                            &Steps::replace_operands}) {
      for (std::size_t index = program_.statements.size(); index-- > 0;)
        (this->*step)(index, program_.statements[index]);
    }
  }

  std::vector<std::string> texts;

 private:
  void offer(const auto& change) {
    Program changed = program_;
    change(changed);
    remove_unread(changed);
    if (changed.flaw().empty() && seen_.insert(changed.text()).second) texts.push_back(changed.text());
  }

  // Its readers then get the input that its register held.
  void cut(std::size_t index, const Statement& statement) {
    if (statement.kind == Kind::branch || statement.kind == Kind::loop) {
      offer([&](Program& p) { erase(p, index, program_.last_of(index)); });
    } else if (statement.kind == Kind::otherwise) {
      offer([&](Program& p) { erase(p, index, program_.end_of(index) - 1); });
    } else if (statement.kind != Kind::end) {
      offer([&](Program& p) { erase(p, index, index); });
    }
    if (statement.kind != Kind::compute) return;
    offer([&](Program& p) {
      std::erase_if(p.statements, [](const Statement& other) { return other.kind == Kind::out; });
      p.statements.push_back({Kind::out, {statement.result}});
      // Otherwise it is no step forward.
      Program tidied = p;
      remove_unread(tidied);
      if (tidied.statements.size() >= program_.statements.size()) p = program_;
    });
  }

  void unwrap(std::size_t index, const Statement& statement) {
    if (statement.guard) offer([&](Program& p) { p.statements[index].guard.reset(); });
    if (statement.kind != Kind::branch && statement.kind != Kind::loop) return;
    const std::size_t middle = program_.end_of(index);
    const std::size_t last = program_.last_of(index);
    offer([&](Program& p) {
      erase(p, middle, last);
      erase(p, index, index);
    });
    if (middle == last) return;
    offer([&](Program& p) {
      erase(p, last, last);
      erase(p, index, middle);
    });
  }

  // Its readers get one of its operands, a constant or an input.
  void bypass(std::size_t index, const Statement& statement) {
    if (statement.kind != Kind::compute) return;
    const int bits = statement.result.bits;
    std::vector<Value> stand_ins = statement.operands;
    Operands constants{};
    std::ranges::transform(statement.operands, constants.begin(), &Value::number);
    const bool is_constant = std::ranges::count(statement.operands, Value::Kind::constant, &Value::kind) ==
                             std::ssize(statement.operands);
    if (const Computed folded = is_constant && statement.instruction->compute
                                    ? statement.instruction->compute(constants)
                                    : std::nullopt)
      stand_ins.push_back(constant(bits, *folded));
    stand_ins.insert(stand_ins.end(), {constant(bits, 0),
                                       constant(bits, 1),
                                       constant(bits, ~0ULL),
                                       {Value::Kind::uniform, bits, 0},
                                       {Value::Kind::variable, bits, 6}});
    for (const Value& stand_in : stand_ins) {
      if (stand_in.bits != bits || (bits == 1 && stand_in.kind != Value::Kind::variable)) continue;
      offer([&](Program& p) {
        erase(p, index, index);
        for (Statement& later : std::span(p.statements).subspan(index)) {
          std::ranges::replace(later.operands, statement.result, stand_in);
          if (later.guard == statement.result) later.guard = stand_in;
        }
      });
    }
  }

  // By one that comes before it: a plain one, its close kin, or one of the few that stand for all conversions
  // and all floating operations. So the forms of one defect meet in one program.
  void replace_instruction(std::size_t index, const Statement& statement) {
    if (statement.kind != Kind::compute) return;
    const Instruction& present = *statement.instruction;
    const std::string stem = present.stem();
    std::set<std::string> stems;
    for (const Instruction& other : instructions()) {
      if (!other.is_in(program_.language) || other.operands.size() > present.operands.size() ||
          rank_of(other) >= rank_of(present))
        continue;
      const bool is_kin = other.name.starts_with(stem.substr(0, 3)) && other.stem() == stem;
      const bool fits = other.result.bits == present.result.bits;
      if (!is_typical(other) && !(fits && (is_kin || (is_plain(other) && stems.insert(other.stem()).second))))
        continue;
      for (std::size_t first = 0; first + other.operands.size() <= statement.operands.size(); ++first) {
        offer([&](Program& p) {
          Statement& changed = p.statements[index];
          const auto kept = std::span(statement.operands).subspan(first, other.operands.size());
          changed.instruction = &other;
          changed.operands.assign(kept.begin(), kept.end());
          changed.result.bits = other.result.bits;
          for (Statement& later : p.statements) {
            if (later.kind == Kind::out)
              std::ranges::replace(later.operands, statement.result, changed.result);
          }
        });
      }
    }
  }

  // An input of its own is plainest, then 0, 1, -1, the least and the greatest number.
  void replace_operands(std::size_t index, const Statement& statement) {
    for (std::size_t place = 0; place < statement.operands.size() && statement.kind != Kind::out; ++place) {
      const Value& operand = statement.operands[place];
      const int bits = operand.bits;
      const bool is_result = std::ranges::any_of(program_.statements, [&](const Statement& other) {
        return other.kind == Kind::compute && other.result == operand;
      });
      const Value own{Value::Kind::variable, bits, place};
      if (operand.kind == Value::Kind::variable && !is_result) continue;
      const std::uint64_t top = std::uint64_t{1} << (bits - 1);
      std::vector<Value> plainer{own};
      if (operand.kind == Value::Kind::constant)
        plainer.insert(plainer.end(), {constant(bits, 0), constant(bits, 1), constant(bits, ~0ULL),
                                       constant(bits, top), constant(bits, top - 1)});
      for (const Value& other : plainer) {
        if (other == operand) break;
        offer([&](Program& p) { p.statements[index].operands[place] = other; });
      }
    }
  }

  Program program_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<std::string> simpler_programs(std::string_view text) { return Steps(Program::read(text)).texts; }

}  // namespace gpuconform::reference
