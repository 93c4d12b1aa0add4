#include "suites/common/facts/ptxas_choice.hpp"

#include <filesystem>

#include "results/policy/stack_defects.hpp"
#include "suites/common/facts/packages.hpp"

namespace gpuconform::suites {
namespace {

using results::Compiler;

// XLA looks in its data folder, then along PATH, then in the toolkits. JAX sets that folder, whatever
// XLA_FLAGS says, to CUDA_ROOT or a wheel; a JAX that has started tells which.
int place_in_search(const Compiler& compiler, const Node& node) {
  const std::string root = variable(node, "CUDA_ROOT").value_or("");
  if (!root.empty() &&
      std::filesystem::path(compiler.path).parent_path() == std::filesystem::path(root) / "bin")
    return 0;
  if (!compiler.path.empty() &&
      std::ranges::count(node.frameworks, compiler.path, &results::Framework::ptxas) > 0)
    return 1;
  const auto jax = jax_version(node);
  const bool wheel_leads = root.empty() && !(jax && *jax < compatibility().jax.wheel_beats_path_from);
  if (root.empty() && !xla_data_folder(node).empty() &&
      std::filesystem::path(compiler.path).parent_path() == xla_data_folder(node) / "bin")
    return 4;
  if (compiler.origin == "wheel")
    return wheel_leads ? (compiler.path.find("/cu13/") == std::string::npos ? 3 : 2) : 7;
  if (compiler.origin == "path") return 5;
  return compiler.origin == "toolkit" ? 6 : (compiler.origin == "conda" ? 8 : 9);
}

bool is_refused(const Compiler& compiler) {
  const auto version = Version::parse(compiler.version);
  const JaxCompatibility& jax = compatibility().jax;
  return !compiler.problem.empty() ||
         (version && (*version < jax.oldest_ptxas || std::ranges::count(jax.skipped_ptxas, *version) > 0));
}

bool miscompiles(const Case& c, const Version& ptxas) {
  const std::array alone{results::Library{"ptxas", ptxas.text()}};
  return std::ranges::any_of(stack_defects(compatibility().defects, alone, c.node, concerned_gpus(c)),
                             [](const results::StackDefect& found) {
                               return found.defect->notice == results::Defect::Notice::warn;
                             });
}

bool is_sound(const Case& c, const Version& ptxas) {
  return !miscompiles(c, ptxas) &&
         std::ranges::all_of(capabilities(c), [&](int gpu) { return can_target(ptxas, gpu); });
}

// Within the CUDA major version in use where that can be: the newest that fits the driver, else the oldest.
std::optional<Version> best_ptxas(const Case& c, const Version& current) {
  const auto driver = driver_cuda(c.node);
  const auto fits = [&](const Release& release) { return driver && release.cuda <= *driver; };
  std::vector<Release> sound;
  std::ranges::copy_if(compatibility().releases, std::back_inserter(sound), [&](const Release& release) {
    const bool is_obsolete = release.cuda.major() < 12 && !(driver && driver->major() < 12);
    return release.ptxas && !is_obsolete && is_sound(c, *release.ptxas);
  });
  if (sound.empty()) return std::nullopt;
  return std::ranges::max(sound, {},
                          [&](const Release& release) {
                            const bool loads = !driver || release.cuda.major() <= driver->major();
                            return std::tuple(loads, -std::abs(release.cuda.major() - current.major()),
                                              fits(release),
                                              fits(release) ? release.driver : -release.driver);
                          })
      .ptxas;
}

std::string how_to_get(const Case& c, const Compiler& current, const Version& best) {
  std::string pin = format("pip install {}=={}", wheel_name("ptxas", best.major()), best.text());
  const auto version = Version::parse(current.version);
  const int place = place_in_search(current, c.node);
  if (place == 0) return "unset CUDA_ROOT; " + pin;
  if (current.origin == "wheel") {
    const bool other_wheel =
        version && wheel_name("ptxas", version->major()) != wheel_name("ptxas", best.major());
    return other_wheel ? format("pip uninstall {}; {}", wheel_name("ptxas", version->major()), pin) : pin;
  }
  if (place == 4) return pin;
  for (const Compiler& other : c.node.compilers) {
    const auto theirs = Version::parse(other.version);
    if (other.name != "ptxas" || other.origin == "triton" || is_refused(other) || !theirs ||
        theirs->major() != best.major() || theirs->release() > best.release() || !is_sound(c, *theirs))
      continue;
    return format("export PATH={}:\"$PATH\"",
                  shell_quoted(std::filesystem::path(other.path).parent_path().string()));
  }
  // Only XLA would look in the wheel.
  const auto installed = packages(c.node);
  const bool has_xla = installed.empty() || jax_version(c.node) || installed.contains("tensorflow");
  return has_xla ? pin : format("Load CUDA {}, with ptxas {}.", best.release().text(), best.text());
}

}  // namespace

std::filesystem::path xla_data_folder(const Node& node) {
  constexpr std::string_view flag = "--xla_gpu_cuda_data_dir=";
  for (const std::string& word : split(variable(node, "XLA_FLAGS").value_or(""), ' ')) {
    if (word.starts_with(flag)) return word.substr(flag.size());
  }
  return {};
}

const Compiler* xla_choice(const Node& node, std::string_view name) {
  const auto is_candidate = [&](const Compiler& compiler) {
    return compiler.name == name && compiler.origin != "triton";
  };
  const auto order = [&](const Compiler& compiler) {
    return std::tuple(!is_candidate(compiler), is_refused(compiler), place_in_search(compiler, node));
  };
  const auto first = std::ranges::min_element(node.compilers, {}, order);
  return first == node.compilers.end() || !is_candidate(*first) ? nullptr : &*first;
}

void mark_xla_choices(Node& node) {
  for (Compiler& compiler : node.compilers)
    compiler.chosen_by_xla = &compiler == xla_choice(node, compiler.name);
}

bool is_best_kept(const Case& c, const Compiler& current) {
  const auto version = Version::parse(current.version);
  const auto driver = driver_cuda(c.node);
  return current.origin == "wheel" && version && driver && version->major() == driver->major() &&
         is_sound(c, *version) && jax_version(c.node) >= compatibility().jax.newer_ptxas_is_harmless_from;
}

std::string ptxas_advice(const Case& c, const Compiler& current) {
  const Version version = Version::parse(current.version).value_or(Version());
  const auto best = best_ptxas(c, version);
  if (!best) return "No one ptxas knows all these GPUs: choose GPUs of one kind with CUDA_VISIBLE_DEVICES.";
  const auto driver = driver_cuda(c.node);
  if (!driver || best->release() <= *driver) return how_to_get(c, current, *best);
  if (best->major() > driver->major())
    return format("These GPUs need ptxas {}, and that needs {}.", best->release().text(), driver_for(*best));
  const bool keep = version.major() == best->major() && is_sound(c, version);
  if (driver->major() < 12)
    return format("Load CUDA {} if it knows these GPUs, or ask for {}.", driver->text(), driver_for(*best));
  return format(
      "{}: every ptxas that fits this driver miscompiles for these GPUs or does not know them, and right "
      "answers come first. Then ask for {}.",
      keep ? "Keep this ptxas" : how_to_get(c, current, *best), driver_for(keep ? version : *best));
}

}  // namespace gpuconform::suites
