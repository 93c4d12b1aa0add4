#include "kernels/node/hardware.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "kernels/node/rdma.hpp"
#include "kernels/node/system_files.hpp"
#include "support/text.hpp"

namespace gpuconform::kernels {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& entry : entries_of(folder)) names.push_back(entry.filename());
  return names;
}

// One that is passed through to a virtual machine is not this node's to test.
bool is_nvidia_gpu(const fs::path& device) {
  return first_line(device / "vendor") == "0x10de" && first_line(device / "class").starts_with("0x03") &&
         link_name(device / "driver") != "vfio-pci";
}

// With the kernel module loaded: a container has no device files of GPUs, and a cgroup forbids opening them.
void count_gpu_files(results::Host& host, const fs::path& root) {
  bool any = false;
  host.gpu_files = 0;
  for (const std::string& name : names_in(root / "dev")) {
    if (!name.starts_with("nvidia") || name.size() == 6 ||
        name.find_first_not_of("0123456789", 6) != std::string::npos)
      continue;
    any = true;
    // A cgroup's rules apply to this test too, and unlike opening the device it does not wake the GPU.
    if (faccessat(AT_FDCWD, (root / "dev" / name).c_str(), R_OK | W_OK, AT_EACCESS) == 0) ++*host.gpu_files;
  }
  host.gpus_withheld = host.gpu_files == 0 && (any || !is_there(root / "dev/nvidiactl"));
}

std::string iommu_mode(const fs::path& device) {
  if (!is_there(device / "iommu_group")) return "off";
  const std::string type = first_line(device / "iommu_group/type");
  if (type == "identity") return "passthrough";
  return type.starts_with("DMA") ? "translated" : "";
}

void read_bus(results::Node& node, const fs::path& root) {
  auto devices = entries_of(root / "sys/bus/pci/devices");
  if (devices.empty()) return;
  std::erase_if(devices, [](const fs::path& device) { return !is_nvidia_gpu(device); });
  node.host.nvidia_pci_gpus = static_cast<int>(devices.size());
  node.driver.rival_module.clear();
  for (const fs::path& device : devices) {
    if (node.host.iommu != "translated") node.host.iommu = iommu_mode(device);  // one such GPU is enough
    if (const std::string module = link_name(device / "driver"); !module.empty() && module != "nvidia")
      node.driver.rival_module = module;
  }
}

void read_daemons(results::Driver& driver, const fs::path& root) {
  for (const fs::path& process : entries_of(root / "proc")) {
    const std::string name = first_line(process / "comm");
    if (name.starts_with("nv-fabricman")) driver.fabric_manager_running = true;
    if (name.starts_with("nvidia-cuda-mps")) driver.mps_running = true;
  }
}

}  // namespace

bool mps_serves_another(const fs::path& root, const fs::path& pipe_folder, unsigned user) {
  if (!is_there(pipe_folder / "control")) return false;
  return std::ranges::any_of(entries_of(root / "proc"), [&](const fs::path& process) {
    // Its comm is cut short to that of the daemon.
    if (!first_line(process / "comm").starts_with("nvidia-cuda-mps") ||
        first_line(process / "cmdline").find("mps-server") == std::string::npos)
      return false;
    std::ifstream status(process / "status");
    for (std::string word; status >> word && word != "Uid:";) {
    }
    unsigned owner = user;
    return status >> owner && owner != user;
  });
}

void read_hardware(results::Node& node, const fs::path& root) {
  results::Driver& driver = node.driver;
  read_bus(node, root);
  read_daemons(driver, root);
  driver.kernel_module = first_line(root / "sys/module/nvidia/version");
  if (driver.kernel_module.empty()) return;
  if (const std::string banner = first_line(root / "proc/driver/nvidia/version"); !banner.empty())
    driver.kernel_module_kind = banner.find("Open Kernel") == std::string::npos ? "proprietary" : "open";
  count_gpu_files(node.host, root);
  driver.uvm_loaded = is_there(root / "sys/module/nvidia_uvm");
  driver.peermem_loaded =
      is_there(root / "sys/module/nvidia_peermem") || is_there(root / "sys/module/nv_peer_mem");
  driver.nvswitches = static_cast<int>(entries_of(root / "proc/driver/nvidia-nvswitch/devices").size());
  if (driver.nvswitches > 0 && !driver.fabric_manager_running) driver.fabric_manager_running = false;
}

void locate_lost_gpus(results::Node& node, const fs::path& root) {
  // NVML counts in the order of the addresses, but only the GPUs that this job has.
  const auto addresses = names_in(root / "proc/driver/nvidia/gpus");
  if (addresses.size() != node.gpus.size()) return;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (!node.gpus[index].pci_address.empty() && node.gpus[index].pci_address != addresses[index]) return;
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (!node.gpus[index].problem.empty()) node.gpus[index].pci_address = addresses[index];
  }
}

void add_bus_errors(results::Gpu& gpu, const fs::path& root) {
  if (gpu.pci_address.empty()) return;
  const fs::path device = root / "sys/bus/pci/devices" / gpu.pci_address;
  for (const auto& [kind, total] : {std::pair{"correctable", "TOTAL_ERR_COR"},
                                    {"nonfatal", "TOTAL_ERR_NONFATAL"},
                                    {"fatal", "TOTAL_ERR_FATAL"}}) {
    if (const std::string count = value_in(device / format("aer_dev_{}", kind), total); !count.empty())
      gpu.state.counters[format("aer_{}", kind)] = std::strtoll(count.c_str(), nullptr, 10);
  }
}

void read_host(results::Host& host, const fs::path& root) {
  std::error_code unknown;
  const auto shm = fs::space(root / "dev/shm", unknown);
  if (!unknown) host.shm_free_mib = shm.available >> 20;
  if (rlimit locked{}; getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
    host.memlock_kib =
        locked.rlim_cur == RLIM_INFINITY ? -1 : static_cast<std::int64_t>(locked.rlim_cur >> 10);
  if (!is_there(root / "sys/class/net")) return;
  host.interfaces = names_in(root / "sys/class/net");
  read_rdma(host, root);
}

std::string normal_pci_address(std::string address) {
  // nvidia-smi gives the domain eight digits.
  if (address.find(':') == 8 && address.starts_with("0000")) address.erase(0, 4);
  return lower_case(address);
}

std::vector<results::OtherToolkit> find_other_toolkits(const std::string& search_path, int cuda_major) {
  constexpr int oldest = 10;
  std::vector<results::OtherToolkit> others;
  std::istringstream folders(search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto holds = [&](int major) {
      return std::ranges::any_of(
          std::array{"libcublas.so.", "libcudart.so.", "libnvrtc.so."},
          [&](const char* name) { return is_there(fs::path(folder) / (name + std::to_string(major))); });
    };
    if (holds(cuda_major)) break;  // the user's own job would stop looking here too
    for (int major = oldest; major < cuda_major + 5; ++major) {
      if (holds(major)) others.push_back({major, folder});
    }
  }
  return others;
}

}  // namespace gpuconform::kernels
