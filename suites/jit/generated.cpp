#include "suites/jit/generated.hpp"

#include "harness/check/silent_channel.hpp"
#include "kernels/error.hpp"
#include "kernels/jit/programs.hpp"
#include "reference/parallel.hpp"
#include "reference/programs/source.hpp"
#include "suites/common/generated.hpp"

namespace gpuconform::suites {
namespace {

using harness::Trial;
using reference::GeneratedProgram;
using reference::Language;

// Starting a compiler costs as much as compiling about ten programs.
constexpr std::size_t fewest_in_a_file = 8;

kernels::ProgramStage& stage(const Case& c) {
  static kernels::ProgramStage kept(device(c));
  return kept;
}

void make_wrong(Trial wrong, const Compiler& compiler, Trial& trial) {
  if (!trial.is_wrong()) {
    wrong.message += " from " + compiler.title();
    wrong.place = format("{} {}", wrong.place.empty() ? "0 0 0" : wrong.place, compiler.path);
    trial = std::move(wrong);
  }
  // Each compiler has its release's ptxas in it.
  for (const results::Component& suspect : {compiler.component(), {"ptxas", compiler.version.text()}}) {
    if (std::ranges::count(trial.components, suspect) == 0) trial.components.push_back(suspect);
  }
}

// Some programs of one level, which are compiled as one file.
class File {
 public:
  void add(GeneratedProgram program, Trial& trial) {
    programs_.push_back(std::move(program));
    trials_.push_back(&trial);
  }
  [[nodiscard]] bool takes(const GeneratedProgram& program, std::size_t most) const {
    return programs_.size() < most && programs_.front().level == program.level;
  }

  void run(const Case& c, const std::vector<Compiler>& compilers) {
    std::ranges::transform(programs_, std::back_inserter(answers_), reference::interpret);
    for (const Compiler& compiler : compilers) run(c, compiler, 0, programs_.size());
  }

 private:
  void run(const Case& c, const Compiler& compiler, std::size_t first, std::size_t count) {
    const std::string source = source_of(std::span(programs_).subspan(first, count), target_capability(c));
    const auto level = programs_.front().level == GeneratedProgram::Level::none ? kernels::Optimisation::none
                                                                                : kernels::Optimisation::full;
    std::string image;
    try {
      image = compile(c, compiler, {source, source}, level).image;
    } catch (const Refusal& refusal) {
      return refused(c, compiler, first, count, refusal.what());
    } catch (const kernels::Error& error) {
      if (error.kind() != kernels::Error::Kind::fault) throw;
      return refused(c, compiler, first, count, error.what());
    }
    c.channel->progress();
    const std::vector<reference::ProgramOutputs> outputs = stage(c).run(image, count);
    for (std::size_t i = 0; i < count; ++i)
      judge_program(programs_[first + i], answers_[first + i], outputs[i], compiler, *trials_[first + i]);
  }

  // Each half is tried alone, until the program is found that the compiler cannot take.
  void refused(const Case& c, const Compiler& compiler, std::size_t first, std::size_t count,
               const std::string& words) {
    if (count == 1) {
      const std::string_view line = trim(std::string_view(words).substr(0, words.find('\n')));
      return make_wrong(Trial::wrong("no code", format("a valid program gives '{}'", line)), compiler,
                        *trials_[first]);
    }
    run(c, compiler, first, count / 2);
    run(c, compiler, first + count / 2, count - count / 2);
  }

  std::vector<GeneratedProgram> programs_;
  std::vector<reference::ProgramAnswer> answers_;
  std::vector<Trial*> trials_;
};

// Those that compile a plain program for this GPU. jit.codegen and doctor say what is wrong with the others.
std::vector<Compiler> working_compilers(const Case& c) {
  static std::map<std::string, std::string> refusals;  // by title; empty for one that works
  std::vector<Compiler> compilers = compilers_of_variant(c);
  const std::string first = compilers.front().title();
  const GeneratedProgram plain = GeneratedProgram::read(reference::ordinary_program(c.cases.front()));
  const std::string source = reference::source_of({&plain, 1}, target_capability(c));
  std::erase_if(compilers, [&](const Compiler& compiler) {
    const auto [refusal, is_new] = refusals.try_emplace(compiler.title());
    try {
      require_loadable(c, compiler);
      if (is_new) compiler.compile({source, source}, kernels::Optimisation::none);
    } catch (const std::runtime_error& problem) {
      refusal->second = problem.what();
    }
    return !refusal->second.empty();
  });
  if (compilers.empty()) throw Refusal(refusals.at(first));
  return compilers;
}

std::vector<Trial> run_programs(const Case& c) {
  // A compiler that hangs must hang the runner, so that the search finds the program that does it.
  harness::SilentChannel silence;
  Case unheard = c;
  unheard.channel = &silence;
  const std::vector<Compiler> compilers = working_compilers(unheard);
  std::vector<Trial> trials(c.cases.size(),
                            Trial::declined("the ISA leaves its answer open in every thread"));
  const std::size_t most = std::clamp<std::size_t>(c.cases.size() / c.cores, fewest_in_a_file,
                                                   kernels::ProgramStage::most_programs);
  std::vector<File> files;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    GeneratedProgram program = GeneratedProgram::read(c.cases[i]);
    if (program.least_capability() > target_capability(c)) {
      trials[i] = Trial::declined(format("it needs sm_{}", program.least_capability()));
      continue;
    }
    const auto file =
        std::ranges::find_if(files, [&](const File& other) { return other.takes(program, most); });
    (file != files.end() ? *file : files.emplace_back()).add(std::move(program), trials[i]);
  }
  // GPUs that have the same programs start at different ones, and so share the compiling.
  const std::size_t start = files.size() * static_cast<std::size_t>(c.device_index()) / c.node.gpus.size();
  stage(c);
  reference::parallel_for(std::ssize(files),
                          [&](std::int64_t i) { files[(start + i) % files.size()].run(c, compilers); });
  return trials;
}

harness::Domain domain(const char* compiler, Language language, std::int64_t cases, double share) {
  return {.name = compiler,
          .noun = "program",
          .kinds = {language == Language::ptx ? "ptx" : "cuda"},
          .cases = cases,
          .share = share,
          .batch = static_cast<std::size_t>(
              4 * cases),  // one that has little of a hunt's time must not overrun it
          .shrinking_batch = 64,
          .leftovers = harness::Domain::Leftovers::in_registers,
          .generate = [language](const Draw& draw) { return reference::generate_program(language, draw); },
          .describe = reference::describe_program,
          .simpler = reference::simpler_programs,
          .variations = {{{"at -O0"}, reference::unoptimised_program},
                         {ordinary_route, reference::ordinary_program}},
          .run = run_programs,
          .reproducer = program_reproducer};
}

const Registration registration(harness::generated(
    {.id = "jit.generated",
     .purpose = "Random PTX programs, and CUDA C++ for NVRTC, from each compiler of the node match a CPU "
                "interpreter bit for bit.",
     .advice =
         "If only one compiler or one level is wrong, change that compiler; if all are, suspect the GPU.",
     .stage = Stage::compilers,
     .python = harness::PythonUse::optional},
    {domain("ptxas", Language::ptx, 1024, 5), domain("nvrtc", Language::cuda, 256, 2),
     domain("nvjitlink", Language::ptx, 128, 0.5), domain("driver", Language::ptx, 128, 0.5)}));

}  // namespace

// A miscompiled program may read a register that it never wrote, so its wrong bits need not repeat, and its
// trial has no digest of them.
void judge_program(const GeneratedProgram& program, const reference::ProgramAnswer& answer,
                   const reference::ProgramOutputs& actual, const Compiler& compiler, Trial& trial) {
  const reference::ProgramJudgement judgement = reference::judge(program, answer, actual);
  if (const auto& wrong = judgement.first_wrong) {
    Trial found = Trial::wrong("wrong value", wrong->message + ',');
    found.place = format("{} {} {}", wrong->launch, wrong->output, wrong->thread);
    make_wrong(std::move(found), compiler, trial);
  } else if (judgement.judged > 0 && !trial.is_wrong()) {
    trial = {};
  }
}

}  // namespace gpuconform::suites
