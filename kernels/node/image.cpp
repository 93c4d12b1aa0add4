#include "kernels/node/image.hpp"

#include <gnu/libc-version.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "kernels/node/system_files.hpp"
#include "support/text.hpp"

namespace gpuconform::kernels {
namespace {

namespace fs = std::filesystem;

// Reports get shared and compared, so only the settings that bear on speed or on devices keep their values.
constexpr std::array settings_of_interest{
    "iommu", "pci",         "nvidia", "nouveau",  "blacklist", "numa",    "huge",
    "idle",  "cstate",      "pstate", "isolcpus", "nohz",      "acpi",    "nosmt",
    "memhp", "mitigations", "cgroup", "preempt",  "init_on",   "selinux", "lockdown"};

std::string without_private_values(const std::string& command_line) {
  std::vector<std::string> kept;
  bool quoted = false;
  for (const std::string& word : split(command_line, ' ')) {
    const std::string name = word.substr(0, word.find('='));
    const auto is_in_name = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (!quoted && !word.empty())
      kept.push_back(std::ranges::any_of(settings_of_interest, is_in_name) ? word : name);
    quoted = quoted != (std::ranges::count(word, '"') % 2 == 1);
  }
  return join(kept, " ");
}

std::optional<bool> secure_boot(const fs::path& root) {
  // Four bytes of attributes, and the value.
  const fs::path variable = root / "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";
  const std::string bytes = first_line(variable);
  return bytes.size() == 5 ? std::optional(bytes.back() == 1) : std::nullopt;
}

}  // namespace

void read_image(results::Host& host, const fs::path& root) {
  host.os = value_in(root / "etc/os-release", "PRETTY_NAME");
  host.kernel = first_line(root / "proc/sys/kernel/osrelease");
  host.kernel_command_line = without_private_values(first_line(root / "proc/cmdline"));
  host.glibc = gnu_get_libc_version();
  host.cpu = value_in(root / "proc/cpuinfo", "model name");
  if (const std::string part = value_in(root / "proc/cpuinfo", "CPU part"); host.cpu.empty() && !part.empty())
    host.cpu = "Arm part " + part;
  // Only x86 tells.
  if (const std::string flags = value_in(root / "proc/cpuinfo", "flags"); !flags.empty())
    host.virtual_machine = std::ranges::count(split(flags, ' '), "hypervisor") > 0;
  if (std::ranges::any_of(
          std::array{".dockerenv", "run/.containerenv", ".singularity.d", "var/run/secrets/kubernetes.io"},
          [&](const char* sign) { return is_there(root / sign); }))
    host.container = true;
  host.secure_boot = secure_boot(root);
}

}  // namespace gpuconform::kernels
