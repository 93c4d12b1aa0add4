#include "benchmarks/bench.hpp"

#include <ctime>
#include <filesystem>

#include "support/process.hpp"

namespace gpuconform::benchmarks {
namespace {

bool any_failed = false;

}  // namespace

const kernels::Device& gpu() {
  static const kernels::Device device(0);
  return device;
}

void add(const std::string& name,
         const std::function<void(benchmark::UserCounters&, harness::Outcome&)>& body) {
  const auto guarded = [body](benchmark::State& state) {
    harness::Outcome outcome;
    while (state.KeepRunning()) {
      try {
        body(state.counters, outcome);
      } catch (const std::exception& problem) {
        outcome.fail("exception", problem.what());
      }
    }
    if (outcome.failed()) state.SkipWithError(outcome.result().message.c_str());
    any_failed = any_failed || outcome.failed();
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->Iterations(1)->Unit(benchmark::kSecond);
}

double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::string run_beside(const std::vector<std::string>& launcher, const std::string& program,
                       const std::vector<std::string>& arguments) {
  Command command{launcher};
  command.arguments.push_back(std::filesystem::read_symlink("/proc/self/exe").replace_filename(program));
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  Process process(command);
  if (process.wait(300) && process.exit_code() == 0) return process.output();
  throw std::runtime_error(format("{} {}: {}", program, process.ending(), process.output()));
}

double ask_pytorch(const std::string& script, const std::vector<std::string>& arguments) {
  return std::stod(split(trim(run_beside({"/usr/bin/env", "python3"}, script, arguments)), '\n').back());
}

}  // namespace gpuconform::benchmarks

int main(int argc, char** argv) {
  using namespace gpuconform::benchmarks;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  add_suites();  // first: it needs an idle GPU, and counts this process's own memory too
  add_generated();
  add_matmul();
  add_train();
  add_memory();
  add_scf();
  add_all_reduce();
  add_fleet();
  add_judges();
  add_like_gpus();
  benchmark::RunSpecifiedBenchmarks();
  return any_failed ? 1 : 0;
}
