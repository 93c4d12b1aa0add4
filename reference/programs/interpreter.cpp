#include "reference/programs/interpreter.hpp"

#include <numeric>

#include "support/text.hpp"

namespace gpuconform::reference {
namespace {

using Kind = Statement::Kind;
using Lanes = std::uint32_t;  // a bit for each

constexpr Lanes all_lanes = ~Lanes{0};

void for_each_lane(Lanes lanes, const auto& body) {
  for (; lanes != 0; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

class Warp {
 public:
  Warp(const GeneratedProgram& program, int launch, int first_thread, ProgramAnswer& answer)
      : program_(program), launch_(launch), first_thread_(first_thread), answer_(answer) {
    run(0, program.statements.size(), all_lanes);
    answer.open.at(launch) |= std::uint64_t{open_} << first_thread;
  }

 private:
  std::array<std::uint64_t, warp_size>& variable(const Value& value) {
    const int place = value.place();
    if ((loaded_ >> place & 1) == 0)
      std::copy_n(&program_inputs().of_variables[launch_][place][first_thread_], warp_size,
                  variables_[place].begin());
    loaded_ |= std::uint64_t{1} << place;
    return variables_[place];
  }

  std::array<std::uint64_t, warp_size> read(const Value& value) {
    if (value.kind == Value::Kind::variable) return variable(value);
    std::array<std::uint64_t, warp_size> all{};
    all.fill(value.kind == Value::Kind::uniform ? program_inputs().of_uniforms[launch_][value.place()]
                                                : value.number);
    if (value.kind == Value::Kind::thread) std::iota(all.begin(), all.end(), first_thread_);
    return all;
  }

  Lanes where(const Value& value, const auto& holds) {
    const auto all = read(value);
    Lanes lanes = 0;
    for_each_lane(all_lanes, [&](int lane) { lanes |= Lanes{holds(all[lane])} << lane; });
    return lanes;
  }
  Lanes where(const Value& predicate) {
    return where(predicate, [](std::uint64_t value) { return value != 0; });
  }

  void compute(const Statement& statement, Lanes lanes) {
    const Instruction& instruction = *statement.instruction;
    std::array<Operands, warp_size> operands{};
    for (std::size_t place = 0; place < statement.operands.size(); ++place) {
      const auto all = read(statement.operands[place]);
      for_each_lane(all_lanes, [&](int lane) { operands[lane][place] = all[lane]; });
    }
    if (instruction.compute_in_warp && open_ != 0) open_ = all_lanes;
    if (statement.guard) lanes &= where(*statement.guard);
    auto& results = variable(statement.result);
    for_each_lane(lanes, [&](int lane) {
      const Computed result = instruction.compute ? instruction.compute(operands[lane])
                                                  : instruction.compute_in_warp(operands, lane);
      if (!result) open_ |= Lanes{1} << lane;
      results[lane] = result.value_or(0) & mask_of(instruction.result.bits);
    });
  }

  void loop(std::size_t opening, Lanes lanes) {
    const auto counts = read(program_.statements[opening].operands[0]);
    for (std::uint64_t turn = 0; lanes != 0; ++turn) {
      for_each_lane(lanes, [&](int lane) { lanes &= ~(Lanes{counts[lane] % 8 <= turn} << lane); });
      lanes = run(opening + 1, program_.end_of(opening), lanes);
    }
  }

  // Returns the lanes that have not left by a break.
  Lanes run(std::size_t index, std::size_t end, Lanes lanes) {
    for (; index < end; ++index) {
      const Statement& statement = program_.statements[index];
      if (statement.kind == Kind::compute) compute(statement, lanes);
      if (statement.kind == Kind::leave) lanes &= ~where(statement.operands[0]);
      if (statement.kind == Kind::out)
        std::ranges::copy(read(statement.operands[0]), &answer_.outputs[launch_][outputs_++][first_thread_]);
      if (statement.kind == Kind::loop) {
        loop(index, lanes);
        index = program_.end_of(index);
      }
      if (statement.kind != Kind::branch) continue;
      const Lanes taken = lanes & where(statement.operands[0]);
      const std::size_t middle = program_.end_of(index);
      const std::size_t last = program_.last_of(index);
      const Lanes after_first = run(index + 1, middle, taken);
      lanes = after_first | run(middle + 1, last, lanes & ~taken);
      index = last;
    }
    return lanes;
  }

  const GeneratedProgram& program_;
  int launch_;
  int first_thread_;
  ProgramAnswer& answer_;
  std::array<std::array<std::uint64_t, warp_size>, ProgramInputs::variables> variables_;
  std::uint64_t loaded_ = 0;  // a bit for each variable
  Lanes open_ = 0;
  int outputs_ = 0;
};

}  // namespace

ProgramAnswer interpret(const GeneratedProgram& program) {
  ProgramAnswer answer;
  for (int launch = 0; launch < ProgramInputs::launches; ++launch) {
    for (int first = 0; first < ProgramInputs::threads; first += warp_size)
      const Warp warp(program, launch, first, answer);
  }
  return answer;
}

std::vector<Value> outputs_of(const GeneratedProgram& program) {
  std::vector<Value> outputs;
  for (const Statement& statement : program.statements) {
    if (statement.kind == Kind::out) outputs.push_back(statement.operands[0]);
  }
  return outputs;
}

ProgramJudgement judge(const GeneratedProgram& program, const ProgramAnswer& answer,
                       const ProgramOutputs& actual) {
  const std::vector<Value> outputs = outputs_of(program);
  ProgramJudgement judgement;
  for (int launch = 0; launch < ProgramInputs::launches; ++launch) {
    for (int thread = 0; thread < ProgramInputs::threads; ++thread) {
      if ((answer.open[launch] >> thread & 1) != 0) continue;
      ++judgement.judged;
      for (int output = 0; output < std::ssize(outputs) && !judgement.first_wrong; ++output) {
        // A predicate is stored as a 32-bit word.
        const std::uint64_t word =
            actual[launch][output][thread] & mask_of(outputs[output].bits == 1 ? 32 : outputs[output].bits);
        const std::uint64_t expected = answer.outputs[launch][output][thread];
        if (word != expected)
          judgement.first_wrong = {
              launch, output, thread,
              format("{} is {:#x}, not {:#x}, in thread {}", outputs[output].text(), word, expected, thread)};
      }
    }
  }
  return judgement;
}

}  // namespace gpuconform::reference
