#include <set>

#include "suites/stack/rule.hpp"

namespace gpuconform::suites {
namespace {

// Numbers from cuda.h.
constexpr int no_device = 100;
constexpr int invalid_device = 101;

constexpr const char* lost_gpu_advice =
    "Look for Xid 79 or RmInitAdapter in dmesg, and restart the node. If the GPU stays away, have it "
    "reseated or replaced.";

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; }

// NVML can tell of GPUs that are on no bus only through the Windows driver.
bool is_under_wsl(const Node& node) {
  return has(lower_case(node.host.kernel), "microsoft") ||
         (node.host.nvidia_pci_gpus == 0 && !node.gpus.empty() && node.driver.kernel_module.empty());
}

std::string missing_module_advice(const Node& node) {
  if (!node.driver.rival_module.empty())
    return format(
        "The module {0} holds the GPUs: add 'blacklist {0}' to /etc/modprobe.d, make the initramfs again and "
        "restart.",
        node.driver.rival_module);
  return format(
      "The kernel module is not loaded, as happens after a kernel update. Install the running kernel's "
      "headers, then: sudo dkms autoinstall && sudo modprobe nvidia{}",
      node.host.secure_boot == true ? "   # Secure Boot is on, so the module must be signed" : "");
}

std::string advice_for(const Node& node) {
  const results::Driver& driver = node.driver;
  if (driver.kernel_module.empty() &&
      (has(driver.nvml_problem, "Not Loaded") ||
       (!driver.library.empty() && node.gpus.empty() && node.host.nvidia_pci_gpus > 0)))
    return missing_module_advice(node);
  switch (driver.init_error.value_or(-1)) {
    case -1:
      return driver.kernel_module.empty() ? "Install the NVIDIA driver."
                                          : "Put the folder of the driver's libcuda.so.1 on LD_LIBRARY_PATH; "
                                            "for a container, apptainer --nv or the capability 'compute'.";
    case 999:
      return "After a suspend: sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm. Else see dmesg | grep -i "
             "nvrm.";
    default:
      return "See nvidia-smi and dmesg | grep -i nvrm, and whether the modules nvidia and nvidia_uvm are "
             "loaded.";
  }
}

// No GPU can be used. That fails the node only if it has GPUs that nobody is hiding.
void explain_absence(const results::Node& node, Outcome& outcome) {
  const results::Driver& driver = node.driver;
  const auto hardware = std::max<std::size_t>(node.gpus.size(), node.host.nvidia_pci_gpus.value_or(0));
  const auto chosen = node.environment.find("CUDA_VISIBLE_DEVICES");
  const bool sees_none = driver.init_error == no_device || driver.init_error == invalid_device;
  const bool nvml_reaches_one =
      std::ranges::any_of(node.gpus, [](const auto& gpu) { return !gpu.uuid.empty(); });
  const std::string given = variable(node, "NVIDIA_VISIBLE_DEVICES").value_or("");
  if (results::is_held_by_mps(driver)) {
    outcome.could_not_test(driver.problem, "Run it when that user's jobs have ended, or as that user.");
  } else if (is_under_wsl(node) && !driver.library.empty() && !has(driver.library, "/wsl/")) {
    outcome.could_not_test(
        format("under WSL only the Windows driver's libcuda works, but {} is loaded", driver.library),
        "export LD_LIBRARY_PATH=/usr/lib/wsl/lib:\"$LD_LIBRARY_PATH\"   # and remove the Linux driver's "
        "packages");
  } else if (node.host.gpus_withheld == true && has(driver.nvml_problem, "Unknown Error") && !given.empty() &&
             given != "void" && given != "none") {
    outcome.could_not_test("this container was given GPUs, and may no longer open them",
                           advice_on("Failed to initialize NVML: Unknown Error") +
                               " The usual cause is a systemctl daemon-reload on the host.");
  } else if (hardware == 0 && !node.host.nvidia_pci_gpus &&
             driver.init_error.value_or(no_device) != no_device) {
    outcome.could_not_test(format("CUDA cannot start: cuInit gave error {}", *driver.init_error),
                           advice_for(node));
  } else if (hardware == 0) {
    outcome.could_not_test("this machine has no NVIDIA GPU",
                           "Run it on a GPU node, or give the job or the container a GPU.");
  } else if (node.host.gpus_withheld.value_or(false) && !nvml_reaches_one) {
    outcome.could_not_test("the node's GPUs are withheld from this job or container",
                           "Ask for GPUs: srun --gpus, docker run --gpus, apptainer --nv.");
  } else if (sees_none && chosen != node.environment.end() && !node.gpus.empty()) {
    outcome.could_not_test(format("CUDA_VISIBLE_DEVICES={} hides every GPU", shell_quoted(chosen->second)),
                           "unset CUDA_VISIBLE_DEVICES, or ask the scheduler for GPUs.");
  } else if (sees_none &&
             std::ranges::any_of(node.gpus, [](const auto& gpu) { return gpu.mig.value_or(false); })) {
    outcome.could_not_test("MIG is on, and no instance is visible",
                           "Name an instance from nvidia-smi -L in CUDA_VISIBLE_DEVICES.");
  } else {
    outcome.fail("no start",
                 format("the node has {}, but CUDA cannot start: {}", counted(hardware, "NVIDIA GPU"),
                        driver.problem.empty() ? format("cuInit gave error {}", driver.init_error.value_or(0))
                                               : driver.problem),
                 advice_for(node));
  }
}

// How many GPUs CUDA_VISIBLE_DEVICES asks for, if it names only GPUs that NVML reaches, each once. Else 0.
std::size_t promised_gpus(const results::Node& node) {
  const auto chosen = node.environment.find("CUDA_VISIBLE_DEVICES");
  if (chosen == node.environment.end()) return 0;
  std::vector<std::string> uuids;
  for (const results::Gpu& gpu : node.gpus) {
    if (gpu.mig.value_or(false)) return 0;
    if (!gpu.uuid.empty()) uuids.push_back(gpu.uuid);
  }
  std::set<std::size_t> named;
  const auto words = split(chosen->second, ',');
  for (std::size_t index = 0; index < uuids.size(); ++index) {
    if (std::ranges::count(words, std::to_string(index)) + std::ranges::count(words, uuids[index]) > 0)
      named.insert(index);
  }
  return named.size() == words.size() ? named.size() : 0;
}

// These come first, since they are why CUDA may not start.
void name_lost_gpus(const Node& node, Outcome& outcome) {
  for (int index = 0; const results::Gpu& gpu : node.gpus) {
    if (!gpu.problem.empty()) {
      outcome.concerns(index);
      outcome.fail("lost gpu",
                   format("GPU {}{} does not answer: {}{}", index,
                          gpu.pci_address.empty() ? "" : " at " + gpu.pci_address, gpu.problem,
                          gpu.xids.empty() ? "" : "; the kernel log has Xid " + join(gpu.xids, ", ")),
                   lost_gpu_advice, Cause::gpu);
    }
    ++index;
  }
}

void judge(const Case& c, Outcome& outcome) {
  const results::Node& node = c.node;
  name_lost_gpus(node, outcome);
  if (!results::knows_visibility(node)) {
    outcome.skip("it is not known which GPUs CUDA shows");
    return;
  }
  const auto visible =
      std::ranges::count_if(node.gpus, [](const auto& gpu) { return gpu.cuda_ordinal.has_value(); });
  if (visible == 0) {
    explain_absence(node, outcome);
  } else if (!node.driver.problem.empty()) {
    outcome.fail("no start", node.driver.problem, advice_for(node));
  }
  // The daemon's own CUDA_VISIBLE_DEVICES chooses the GPUs of all its clients.
  const bool under_mps =
      node.driver.mps_running == true || node.environment.contains("CUDA_MPS_PIPE_DIRECTORY");
  const bool chosen = under_mps || node.environment.contains("CUDA_VISIBLE_DEVICES");
  const bool some_hidden =
      chosen || std::ranges::any_of(node.gpus, [](const auto& gpu) { return gpu.mig.value_or(false); });
  for (int index = 0; const results::Gpu& gpu : node.gpus) {
    const bool unseen = visible > 0 && !gpu.cuda_ordinal && gpu.problem.empty();
    if (unseen && under_mps && !gpu.uuid.empty() && !node.environment.contains("CUDA_VISIBLE_DEVICES")) {
      outcome.concerns(index);
      outcome.warn("untested gpu", format("GPU {} is not tested: MPS runs, and CUDA does not show it", index),
                   "Give the MPS daemon that GPU too, or test the node without MPS.", Cause::environment);
    } else if (unseen && !gpu.uuid.empty() && !some_hidden) {
      outcome.concerns(index);
      outcome.fail("lost gpu", format("NVML lists GPU {}, but CUDA does not", index), lost_gpu_advice,
                   Cause::gpu);
    } else if (unseen && some_hidden && !chosen) {
      outcome.concerns(index);
      outcome.warn("untested gpu",
                   format("GPU {} is not tested: MIG is on in this node, and CUDA does not show it", index),
                   "Name it or its instance from nvidia-smi -L in CUDA_VISIBLE_DEVICES, or turn MIG off.");
    }
    ++index;
  }
  if (const std::size_t promised = promised_gpus(node);
      visible > 0 && !under_mps && static_cast<std::size_t>(visible) < promised) {
    outcome.fail("lost gpu",
                 format("CUDA_VISIBLE_DEVICES names {} that NVML lists, but CUDA shows {}",
                        counted(promised, "GPU"), visible),
                 lost_gpu_advice);
  }
  if (const int present = std::min(node.host.gpu_files.value_or(0), node.host.nvidia_pci_gpus.value_or(0));
      visible > 0 && node.driver.nvml_problem.empty() && present > std::ssize(node.gpus)) {
    outcome.warn(
        "lost gpu",
        format("{} have device files, but the driver lists {}", counted(present, "GPU"), node.gpus.size()),
        "dmesg | grep -e RmInitAdapter -e Xid   # --expect-gpus makes this a failure");
  }
  if (visible > 0 && !node.driver.nvml_problem.empty()) {
    outcome.warn(
        "no nvml", format("NVML does not start, so the GPUs' state is unknown: {}", node.driver.nvml_problem),
        "Make the driver's libnvidia-ml.so.1 loadable; in a container, add the capability 'utility'.");
  }
  outcome.pass(format("CUDA {} shows {}", node.driver.cuda, counted(visible, "GPU")));
}

const Registration registration(
    rule("stack.driver", Cause::host,
         "The driver starts, and reaches every GPU that is not hidden on purpose.", judge,
         {"stack.stub_driver", "stack.driver_mismatch", "stack.fabric_manager", "stack.uvm",
          "stack.visible_devices", "stack.mig"}));

}  // namespace
}  // namespace gpuconform::suites
