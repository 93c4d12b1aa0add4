#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The facts of a node. An empty optional or an empty string is unknown, which is not the same as zero.
namespace gpuconform::results {

struct Driver {
  std::string version;
  std::string cuda;  // the newest CUDA release that it supports
  std::string kernel_module;
  std::string library;
  std::optional<int> init_error;  // what cuInit returned
  std::string problem;            // why CUDA could not start, in the loader's or the driver's words
  std::string nvml_problem;
  std::optional<bool> uvm_loaded;
  std::optional<int> nvswitches;
  std::optional<bool> fabric_manager_running;
  std::string kernel_module_kind;  // "open" or "proprietary"
  std::string rival_module;        // that holds a GPU in the place of nvidia, such as "nouveau"
  std::optional<bool> peermem_loaded;
  std::optional<bool> mps_running;
  std::vector<int> fatal_sxids;                        // of the NVSwitches, in the kernel's log
  std::map<std::string, std::vector<int>> other_xids;  // by PCI address, of GPUs that NVML does not describe
};

// Error counts by name, since the driver was loaded. Only their growth means anything.
using Counters = std::map<std::string, std::int64_t>;

// What changes while a node runs, and so is no part of its image.
struct GpuState {
  std::string recovery_action;  // "none", "reset", "reboot", "drain_p2p" or "drain_and_reset"
  std::optional<bool> sram_threshold_exceeded;
  std::optional<int> retired_pages;
  std::optional<int> banks_without_spare_rows;
  std::string fabric_state;                // "not_started", "in_progress", "completed" or "failed"
  std::vector<std::string> fabric_faults;  // such as "degraded_bandwidth" and "route_unhealthy"
  std::optional<std::int64_t> fabric_clique;
  std::optional<int> temperature_c;
  std::vector<std::string> slowdowns;  // "hardware", "hardware_thermal", "software_thermal" or "power_brake"
  std::optional<int> pcie_generation;  // which falls when the GPU is idle
  std::optional<bool> display_active;
  std::optional<int> graphics_processes;
  Counters counters;

  bool operator==(const GpuState&) const = default;
  [[nodiscard]] bool empty() const { return *this == GpuState(); }
};

struct Gpu {
  std::string name;
  std::string arch;
  std::string uuid;
  std::string instance_uuid;  // with MIG, of the part that CUDA shows
  std::string serial;
  std::string pci_address;
  std::string vbios;
  std::string problem;              // why NVML cannot reach it
  std::optional<int> cuda_ordinal;  // absent when CUDA does not show this GPU
  std::optional<bool> mig;
  std::optional<int> sm_count;
  std::optional<int> max_sm_clock_mhz;
  std::optional<int> max_memory_clock_mhz;
  std::optional<int> memory_bus_bits;
  std::optional<int> power_limit_w;
  std::optional<int> default_power_limit_w;
  std::optional<std::int64_t> memory_total_mib;
  std::optional<std::int64_t> memory_used_mib;
  std::optional<int> other_processes;
  std::optional<int> utilization_percent;
  std::optional<std::int64_t> ecc_uncorrectable_volatile;
  std::optional<std::int64_t> ecc_uncorrectable_lifetime;
  std::optional<bool> remap_pending;  // rows or, on older GPUs, pages
  std::optional<bool> remap_failed;
  std::optional<int> active_nvlinks;
  std::vector<int> xids;           // in the kernel's log
  std::optional<int> nvlinks;      // that exist, up or not
  std::optional<int> nvlink_mb_s;  // of the slowest that is up, one way
  std::optional<int> pcie_width;
  std::optional<int> max_pcie_width;
  std::optional<int> max_pcie_generation;  // that both the GPU and its slot support
  std::optional<bool> clocks_set;          // by the site, with nvidia-smi -ac or -lgc
  std::optional<int> application_clock_mhz;
  std::optional<int> default_application_clock_mhz;
  std::optional<bool> ecc_enabled;
  std::optional<bool> ecc_enabled_after_reset;
  std::optional<bool> persistence_mode;
  std::string compute_mode;  // "default", "exclusive_process" or "prohibited"
  std::optional<int> mig_instances;
  std::string virtualization;    // "none", "passthrough" or "vgpu"
  std::optional<bool> licensed;  // of a vGPU
  std::optional<bool> dma_buf;   // whether an RDMA adapter can reach its memory without nvidia_peermem
  std::string inforom;           // the image's version, or "corrupted"
  std::string gsp_firmware;
  GpuState state;

  // What one job can have to itself.
  [[nodiscard]] const std::string& identity() const { return instance_uuid.empty() ? uuid : instance_uuid; }
};

constexpr const char* loaded_by_us = "gpuconform";

struct Library {
  std::string name;
  std::string version;
  std::string path;
  std::string overridden_by;  // a preloaded library that takes some of its calls
  std::string loaded_by;      // `loaded_by_us` or a framework; if unknown, it is taken for the user's job
  std::string found_in;       // the folder in which the loader found it, if `path` is behind a link
};

inline std::string version_of(const std::string& name, const std::vector<Library>& libraries) {
  const auto found = std::ranges::find(libraries, name, &Library::name);
  return found == libraries.end() ? "" : found->version;
}

// A ptxas or an nvlink.
struct Compiler {
  std::string name;
  std::string version;
  std::string origin;  // "path", "toolkit", "wheel", "conda" or "triton"
  std::string path;
  std::string problem;  // why it did not tell its version, or that it hung
  std::optional<bool> chosen_by_xla;
};

struct Python {
  std::string path;
  std::string version;
  std::string prefix;
  std::vector<std::string> site_packages;
  std::string problem;

  [[nodiscard]] bool empty() const { return path.empty(); }
};

struct Framework {
  std::string name;  // as it is imported
  std::string version;
  std::string backend;  // "cuda" or "cpu"
  std::optional<int> devices;
  std::map<std::string, std::string> built_for;  // versions of "cuda", "cudnn" and so on
  std::vector<std::string> archs;
  std::optional<bool> libdevice_found;
  std::string remark;                 // what it said when it could not use the GPUs
  std::string problem;                // why it did not start
  std::string ptxas;                  // the path of the one that it was seen to run
  std::string compile_cache;          // the folder of JAX's persistent compilation cache, or "off"
  std::string compile_cache_problem;  // why it cannot be written
};

// CUDA libraries on LD_LIBRARY_PATH of a major version that this build cannot load.
struct OtherToolkit {
  int cuda_major = 0;
  std::string path;
};

struct RdmaPort {
  std::string name;            // as NCCL_IB_HCA has it: "mlx5_0:1"
  std::string state;           // "active", "down", "init" or "armed"
  std::string physical_state;  // such as "linkup", "polling" or "disabled"
  std::string link_layer;      // "infiniband" or "ethernet"
  std::optional<double> rate_gbit_s;
  std::string board;  // the adapter's model, which its siblings share
  std::string firmware;
  std::optional<bool> interface_up;  // whether the site has turned its network interface on
  Counters counters;
};

struct Host {
  std::optional<int> cores;  // that this job may use
  std::optional<std::int64_t> memory_mib;
  std::optional<int> nvidia_pci_gpus;
  std::optional<int> gpu_files;            // /dev/nvidiaN that this job may open
  std::optional<int> gpus_of_other_tasks;  // of the same job, which NVML does not list here
  std::optional<std::int64_t> shm_free_mib;
  std::optional<std::int64_t> memlock_kib;  // -1 if unlimited
  std::optional<std::vector<std::string>> rdma_devices;
  std::optional<std::vector<std::string>> interfaces;
  std::optional<bool> gpus_withheld;  // by a container or a cgroup
  std::optional<int> machine_cores;
  std::string cpu;
  std::string os;
  std::string kernel;
  std::string kernel_command_line;  // without the values that name this node's disks, addresses or secrets
  std::string glibc;
  std::string iommu;  // for the GPUs: "off", "passthrough" or "translated"
  std::optional<bool> virtual_machine;
  std::optional<bool> container;
  std::optional<bool> secure_boot;
  std::string rdma_stack;             // the version of its kernel modules, or "inbox"
  std::optional<bool> rdma_withheld;  // the node has adapters, and this job has no /dev/infiniband
  std::optional<bool> libibverbs_found;
  std::optional<bool> ib_umad_loaded;
  std::vector<RdmaPort> rdma_ports;
};

// A well-known error message that was found in pasted text.
struct ErrorMessage {
  std::string name;  // of its entry in suites/data/compatibility/messages.json
  std::string text;
};

struct Node {
  std::string hostname;
  std::string toolkit;  // the CUDA release of the libraries found at run time
  Driver driver;
  std::vector<Gpu> gpus;  // in NVML's order
  std::vector<Library> libraries;
  std::vector<OtherToolkit> other_toolkits;
  std::vector<Compiler> compilers;
  Python python;
  std::map<std::string, std::string> packages;
  std::vector<Framework> frameworks;
  std::map<std::string, std::string> environment;
  Host host;
  std::vector<std::string> pasted;  // the kinds of text that the facts were read from, if any
  std::vector<ErrorMessage> messages;
};

// 90 for "sm_90", "sm_90a", "compute_90" and "9.0".
std::optional<int> capability_of(std::string_view arch);

// Adds those that the node does not list yet.
void add_libraries(Node& node, const std::vector<Library>& loaded);

// So that nothing waits for that compiler or linker again.
void mark_as_hung(Node& node, const std::string& path);

// Any CUDA context takes more memory than this. Memory is the only sign of a process in another container.
constexpr std::int64_t idle_memory_mib = 256;

// Facts that were written by hand may say that CUDA starts, and not which GPUs it shows.
inline bool knows_visibility(const Node& node) {
  return node.driver.init_error.value_or(0) != 0 || !node.driver.problem.empty() ||
         std::ranges::any_of(node.gpus, [](const Gpu& gpu) { return gpu.cuda_ordinal.has_value(); });
}

// "GPU 0", "GPUs 0-7", or nothing.
std::string devices_text(std::span<const int> devices);

// MPS runs and libcuda is loaded, but cuInit has not answered: it waits for another user's jobs to end, or
// --busy skip did not call it. That is no fault of the node.
bool is_held_by_mps(const Driver& driver);

// Utilisation is left out: it still shows work that ended a second ago.
bool is_busy(const Gpu& gpu);

// The index of each of node.gpus.
std::vector<int> gpu_indices(const Node& node);

}  // namespace gpuconform::results
