#include "suites/jit/compilers.hpp"

#include "kernels/error.hpp"
#include "reference/digest.hpp"
#include "reference/random.hpp"
#include "suites/common/facts/queries.hpp"
#include "suites/common/speed/compile_time.hpp"
#include "support/hash.hpp"
#include "support/stopwatch.hpp"
#include "support/temporary.hpp"
#include "support/ticker.hpp"

namespace gpuconform::suites {
namespace {

using kernels::Optimisation;
using reference::Kernel;

// A compiler shows no progress, so this keeps the watchdog off it for as long as it is allowed.
std::jthread keep_watchdog_alive(const Case& c) {
  return every(1, [&c, clock = Stopwatch()] {
    if (clock.seconds() < longest_compile_s) c.channel->progress();
  });
}

Compiler in_process(const Case& c, std::string name, const std::string& version,
                    const std::function<std::string(const Kernel&, Optimisation)>& compile) {
  Compiler compiler{std::move(name), Version::parse(version).value_or(Version())};
  compiler.compile = [&c, compile, title = compiler.title(),
                      knows_gpu =
                          !Version::parse(version) || can_target(compiler.version, target_capability(c))](
                         const Kernel& kernel, Optimisation level) {
    if (!knows_gpu) throw Refusal(format("{} does not know sm_{}", title, target_capability(c)));
    const std::jthread ticking = keep_watchdog_alive(c);
    return compile(kernel, level);
  };
  return compiler;
}

}  // namespace

harness::Parameter arch_parameter() {
  return harness::integer("arch", 90, 50, 999, "the compute capability to compile for when there is no GPU");
}

int target_capability(const Case& c) {
  return c.has_gpu() ? capability_of(c.gpu().arch).value() : static_cast<int>(c.integer("arch"));
}

Compiler nvrtc(const Case& c) {
  return in_process(c, "NVRTC", kernels::nvrtc_release(), [&c](const Kernel& kernel, Optimisation level) {
    if (std::ranges::count(kernels::nvrtc_architectures(), target_capability(c)) == 0)
      throw Refusal(format("NVRTC does not know sm_{}, only {}", target_capability(c),
                           join(kernels::nvrtc_architectures(), ", ")));
    return kernels::compile_with_nvrtc(kernel.cuda, target_capability(c), level).cubin;
  });
}

Compiler nvjitlink(const Case& c) {
  return in_process(c, "nvJitLink", kernels::nvjitlink_release(),
                    [&c](const Kernel& kernel, Optimisation level) {
                      return kernels::link_with_nvjitlink(kernel.ptx, target_capability(c), level);
                    });
}

results::Component Compiler::component() const {
  return {name.starts_with("the ") ? name : lower_case(name), version.text()};
}

// A driver compiles for every GPU that it drives, even one that the toolkit of its release has dropped.
Compiler driver_jit(const Case& c) {
  return {"the driver's JIT", Version::parse(c.node.driver.cuda).value_or(Version()), "",
          [&c](const Kernel& kernel, Optimisation level) {
            const std::jthread ticking = keep_watchdog_alive(c);
            return kernels::link_with_driver(device(c), kernel.ptx, level);
          }};
}

std::vector<Compiler> every_ptxas(const Case& c, const std::vector<std::string>& options) {
  std::vector<Compiler> all;
  for (const results::Compiler& found : c.node.compilers) {
    const auto version = Version::parse(found.version);
    if (found.name != "ptxas" || !version) continue;
    const auto compile = [&c, options, path = found.path](const Kernel& kernel, Optimisation level) {
      auto arguments = options;
      arguments.emplace_back(level == Optimisation::none ? "-O0" : "-O3");
      return run_tool(c, path, arguments, kernel.ptx);
    };
    all.insert(found.chosen_by_xla == true ? all.begin() : all.end(),
               {"ptxas", *version, found.path, compile});
  }
  if (all.empty()) throw Refusal("no ptxas that works is on PATH, in CUDA_HOME or in /usr/local/cuda");
  // Copies of one release, such as a wrapper and what it starts, are tried once.
  for (auto kept = all.begin(); kept != all.end(); ++kept)
    all.erase(std::remove_if(kept + 1, all.end(),
                             [&](const Compiler& other) { return other.version == kept->version; }),
              all.end());
  return all;
}

std::vector<Compiler> compilers_of_variant(const Case& c) {
  if (c.variant() == "ptxas") return every_ptxas(c);
  return {c.variant() == "nvrtc" ? nvrtc(c) : (c.variant() == "driver" ? driver_jit(c) : nvjitlink(c))};
}

void require_loadable(const Case& c, const Compiler& maker) {
  if (const auto driver = driver_cuda(c.node); driver && maker.version.major() > driver->major())
    throw Refusal(
        format("the driver supports CUDA {}, and cannot load what {} makes", driver->text(), maker.title()));
}

std::string run_tool(const Case& c, const std::string& path, std::vector<std::string> options,
                     const std::string& input) {
  for (const results::Compiler& known : c.node.compilers) {
    if (known.path == path && !known.problem.empty()) throw Hang(format("{} {}", path, known.problem));
  }
  const MemoryFile source(input);
  const MemoryFile output;
  std::string source_path = source.path();
  // nvlink tells the kind of a file by its name.
  std::optional<TemporaryFolder> names;
  if (reference::is_cubin(input)) {
    source_path = names.emplace().subfolder("in") / "kernel.cubin";
    std::filesystem::create_symlink(source.path(), source_path);
  }
  options.insert(options.begin(),
                 {path, format("-arch=sm_{}", target_capability(c)), "-o", output.path(), source_path});
  Process process({options});
  const double limit_s = longest_compile_s * c.patience;
  for (const Stopwatch clock; !process.wait(0.1); c.channel->progress()) {
    if (clock.seconds() <= limit_s) continue;
    c.channel->report_hung_tool(path);
    throw Hang(format("{} did not end within {}", path, seconds_text(limit_s)));
  }
  if (process.exit_code() != 0)
    throw Refusal(format("{} {}: {}", path, process.ending(), trim(process.output()).substr(0, 300)));
  return output.read();
}

void verify(const Case& c, const Compiler& maker, const Kernel& kernel, const std::string& image,
            const std::string& how, Outcome& outcome) {
  c.channel->progress();
  if (!reference::is_cubin(image))
    return outcome.fail("no cubin", format("{} wrote no cubin", maker.title()), "", Cause::library);
  if (!c.has_gpu()) return;
  require_loadable(c, maker);
  judge(c, maker, kernel, kernels::run_kernel(device(c), image, kernel), how, outcome);
}

void judge(const Case& c, const Compiler& maker, const Kernel& kernel,
           const std::vector<std::uint32_t>& outputs, const std::string& how, Outcome& outcome) {
  const std::string source = format("from {}{}", maker.title(), how);
  outcome.add(judge_once(c, format("{} {} {}", source, hash_of(kernel.ptx), c.seed), digest_of(outputs),
                         [&](Outcome& found) {
                           const auto wrong = kernel.wrong_outputs(outputs);
                           if (found.at_most("wrong_outputs", static_cast<double>(wrong.size()), 0,
                                             wrong.empty() ? "" : format("{}: {}", source, wrong.front())))
                             return;
                           found.suspect(maker.component());
                           found.suspect({"ptxas", maker.version.text()});
                         }));
}

Compiled compile(const Case& c, const Compiler& compiler, const Kernel& kernel, Optimisation level,
                 std::int64_t occasion) {
  const std::string key =
      format("{} {} {} sm_{} {} {} {}", c.id, compiler.title(), compiler.path, target_capability(c),
             static_cast<int>(level), hash_of(kernel.ptx), occasion);
  // The time, or for a refusal nothing; a newline; and the image or the refusal's words.
  const std::string text = once_on_node(c, key, [&] {
    try {
      const Stopwatch clock;
      const std::string image = compiler.compile(kernel, level);
      return format("{}\n", clock.seconds()) + image;
    } catch (const Refusal& refusal) {
      return format("\n{}", refusal.what());
    }
  });
  const std::size_t end = text.find('\n');
  if (end == 0) throw Refusal(text.substr(1));
  return {text.substr(end + 1), std::stod(text.substr(0, end))};
}

Optimisation level_of(const Request& request) {
  return request.route.empty() ? Optimisation::full : Optimisation::none;
}

std::vector<Route> unoptimised(const Request& /*request*/) { return {{"at -O0"}}; }

Kernel program(const Case& c, reference::Shape shape, std::int64_t steps, std::int64_t number) {
  const std::uint64_t stream = reference::digest(std::as_bytes(std::span(c.id)));
  return reference::Program(shape, steps, reference::Random(c.seed, stream).bits(number)).kernel();
}

}  // namespace gpuconform::suites
