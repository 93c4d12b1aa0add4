#include "suites/jit/generated.hpp"

#include <utility>

#include "reference/programs/source.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::suites {
namespace {

using reference::GeneratedProgram;
using reference::Language;

// With registers, and again with constants wherever they may stand.
std::vector<GeneratedProgram> one_of_each_instruction(Language language) {
  GeneratedProgram program{language};
  std::vector<GeneratedProgram> programs;
  for (const reference::Instruction& instruction : reference::instructions()) {
    if (!instruction.is_in(language)) continue;
    for (const bool constants : {false, true}) {
      reference::Statement statement{.instruction = &instruction,
                                     .result = {.bits = instruction.result.bits, .number = 8}};
      if (constants && !instruction.compute_in_warp) statement.guard = {.bits = 1};
      for (const reference::Slot slot : instruction.operands) {
        const bool is_constant =
            slot.role == reference::Slot::Role::table || (constants && slot.takes_constants());
        statement.operands.push_back(
            {is_constant ? reference::Value::Kind::constant : reference::Value::Kind::variable, slot.bits,
             3});
      }
      program.statements.push_back(statement);
    }
    if (program.statements.size() < 40) continue;
    programs.push_back(std::exchange(program, {language}));
  }
  programs.push_back(program);
  return programs;
}

TEST_CASE("The compilers take every instruction, and generated programs") {
  const Language language = GENERATE(Language::ptx, Language::cuda);
  std::vector<GeneratedProgram> programs = one_of_each_instruction(language);
  for (std::uint64_t index = 0; index < 200; ++index)
    programs.push_back(GeneratedProgram::read(reference::generate_program(language, {1, index})));
  const std::string source = reference::source_of(programs, 90);
  const std::string image = language == Language::ptx
                                ? kernels::link_with_nvjitlink(source, 90, kernels::Optimisation::full)
                                : kernels::compile_with_nvrtc(source, 90, kernels::Optimisation::full).cubin;
  CHECK(reference::is_cubin(image));
}

TEST_CASE("One compiler's wrong output fails a program, and that compiler alone is named") {
  const auto program = GeneratedProgram::read("ptx; add.u32 r8, r0, 1; out r8");
  const reference::ProgramAnswer answer = interpret(program);
  reference::ProgramOutputs damaged = answer.outputs;
  damaged[2][0][5] ^= 4;
  harness::Trial trial = harness::Trial::declined("");
  judge_program(program, answer, answer.outputs, {"ptxas", Version("13.0.88")}, trial);
  CHECK(trial.verdict == harness::Trial::Verdict::right);
  judge_program(program, answer, damaged, {"ptxas", Version("12.8.93"), "/old/ptxas"}, trial);
  judge_program(program, answer, answer.outputs, {"ptxas", Version("13.2.78")}, trial);
  CHECK(trial.is_wrong());
  CHECK(trial.components == std::vector<results::Component>{{"ptxas", "12.8.93"}});
  CHECK(trial.place == "2 0 5 /old/ptxas");
}

TEST_CASE("A suspect compiler has the name that the defect database gives it") {
  CHECK(Compiler{"NVRTC", Version("12.0")}.component() == results::Component{"nvrtc", "12.0"});
  CHECK(Compiler{"nvJitLink", Version("12.0")}.component().name == "nvjitlink");
}

}  // namespace
}  // namespace gpuconform::suites
