#pragma once

#include <functional>
#include <optional>

#include "kernels/jit/jit.hpp"
#include "suites/common/facts/queries.hpp"

// The node's compilers behind one interface.
namespace gpuconform::suites {

// A compiler or a linker that would not do its work, which is a matter of the environment and not of the
// node.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One that hung or does not start, which says nothing about its input.
struct Hang : Refusal {
  using Refusal::Refusal;
};

struct Compiler {
  std::string name;  // "ptxas"
  Version version;
  std::string path;
  // Returns what the driver can load. Throws Refusal.
  std::function<std::string(const reference::Kernel&, kernels::Optimisation)> compile;

  [[nodiscard]] std::string title() const { return name + ' ' + version.text(); }
  // Named as in the defect database.
  [[nodiscard]] results::Component component() const;
};

harness::Parameter arch_parameter();
// The GPU's compute capability, or without a GPU the one that the parameter names.
int target_capability(const Case& c);

Compiler nvrtc(const Case& c);
Compiler nvjitlink(const Case& c);
Compiler driver_jit(const Case& c);
// XLA's choice first. Throws Refusal if there is none that works.
std::vector<Compiler> every_ptxas(const Case& c, const std::vector<std::string>& options = {});
// Those that the check's variant names: "nvrtc", "ptxas", "nvjitlink" or "driver".
std::vector<Compiler> compilers_of_variant(const Case& c);
// Throws Refusal if the driver is too old for what it makes.
void require_loadable(const Case& c, const Compiler& maker);

// Runs a ptxas or an nvlink on one input, and returns its output. Throws Refusal.
std::string run_tool(const Case& c, const std::string& path, std::vector<std::string> options,
                     const std::string& input);

// Runs the compiled kernel, if there is a GPU, and compares it with the CPU. Throws Refusal if the driver is
// too old for it.
void verify(const Case& c, const Compiler& maker, const reference::Kernel& kernel, const std::string& image,
            const std::string& how, Outcome& outcome);

// Each compiler has its release's ptxas in it, so that is a suspect too.
void judge(const Case& c, const Compiler& maker, const reference::Kernel& kernel,
           const std::vector<std::uint32_t>& outputs, const std::string& how, Outcome& outcome);

struct Compiled {
  std::string image;
  double seconds = 0;
};
// Once for all the GPUs of one architecture on this node. `occasion` tells the compilations of one kernel
// apart.
Compiled compile(const Case& c, const Compiler& compiler, const reference::Kernel& kernel,
                 kernels::Optimisation level, std::int64_t occasion = 0);

// The level that the route names, or else the full one.
kernels::Optimisation level_of(const Request& request);
std::vector<Route> unoptimised(const Request& request);

// It depends on the seed, the check's id and `number` alone, so a replay compiles the same.
reference::Kernel program(const Case& c, reference::Shape shape, std::int64_t steps, std::int64_t number = 0);

// Turns a Refusal into "could not test".
template <void (*run)(const Case&, Outcome&)>
void unless_refused(const Case& c, Outcome& outcome) {
  try {
    run(c, outcome);
  } catch (const Refusal& refusal) {
    outcome.could_not_test(refusal.what(),
                           "gpuconform doctor   # says which compiler would do; or pass --skip " +
                               std::string(results::base_of(c.id)));
  }
}

}  // namespace gpuconform::suites
