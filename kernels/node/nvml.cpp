#include "kernels/node/nvml.hpp"

#include <algorithm>
#include <array>

#include "kernels/node/hardware.hpp"
#include "kernels/node/nvml_calls.hpp"
#include "kernels/runtime/status.hpp"

namespace gpuconform::kernels {
namespace {

void check(nvmlReturn_t status, Call call) {
  if (status == NVML_SUCCESS) return;
  throw_error(Error::Kind::unavailable, call, LIBRARY_FUNCTION(nvml, nvmlErrorString)(status), status);
}

std::optional<int> watts(std::optional<int> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000) : std::nullopt;
}

std::optional<int> process_count(auto function, nvmlDevice_t device) {
  // The entries are never read, and have grown between drivers, so there is room for more than are asked for.
  constexpr unsigned most = 256;
  std::vector<nvmlProcessInfo_t> processes(std::size_t{2} * most);
  unsigned count = most;
  const nvmlReturn_t status = function(device, &count, processes.data());
  return status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE ? std::optional<int>(count)
                                                                          : std::nullopt;
}

std::string address_of(const nvmlPciInfo_t& pci) { return normal_pci_address(pci.busIdLegacy); }

struct Links {
  int direct = 0;
  int to_switches = 0;
  std::optional<double> gb_s;
};

Links links_of(nvmlDevice_t device, const results::Gpu& peer) {
  Links links;
  const std::vector<bool> up = nvlink_states(device);
  if (const auto mb_s = nvlink_mb_s(device, up)) links.gb_s = 1e-3 * *mb_s;
  for (unsigned link = 0; link < up.size(); ++link) {
    if (!up[link]) continue;
    if (ask<int, nvmlIntNvLinkDeviceType_t>(NVML(nvmlDeviceGetNvLinkRemoteDeviceType), device, link) ==
        NVML_NVLINK_DEVICE_TYPE_SWITCH) {
      ++links.to_switches;
    } else if (const auto pci =
                   ask<nvmlPciInfo_t, nvmlPciInfo_t>(NVML(nvmlDeviceGetNvLinkRemotePciInfo), device, link)) {
      links.direct += address_of(*pci) == peer.pci_address ? 1 : 0;
    }
  }
  return links;
}

void describe_use(nvmlDevice_t device, results::Gpu& gpu) {
  gpu.other_processes = process_count(NVML(nvmlDeviceGetComputeRunningProcesses), device);
  gpu.state.graphics_processes = process_count(NVML(nvmlDeviceGetGraphicsRunningProcesses), device);
  // Version 2 leaves out what the driver itself reserves.
  if (nvmlMemory_v2_t memory{nvmlMemory_v2};
      NVML(nvmlDeviceGetMemoryInfo_v2)(device, &memory) == NVML_SUCCESS) {
    gpu.memory_total_mib = memory.total >> 20;
    // Memory that is a NUMA node, as on a GH200, stays in use after its process has gone.
    if (!ask<int>(NVML_AS(nvmlReturn_t(*)(nvmlDevice_t, unsigned*), nvmlDeviceGetNumaNodeId), device))
      gpu.memory_used_mib = memory.used >> 20;
  }
}

void describe(nvmlDevice_t device, results::Gpu& gpu) {
  std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> uuid{};
  LIBRARY_CALL(nvml, nvmlDeviceGetUUID, device, uuid.data(), static_cast<unsigned>(uuid.size()));
  gpu.uuid = uuid.data();
  gpu.name = ask_text(NVML(nvmlDeviceGetName), device);
  gpu.serial = ask_text(NVML(nvmlDeviceGetSerial), device);
  gpu.vbios = ask_text(NVML(nvmlDeviceGetVbiosVersion), device);
  if (const auto pci = ask<nvmlPciInfo_t, nvmlPciInfo_t>(NVML(nvmlDeviceGetPciInfo), device)) {
    gpu.pci_address = address_of(*pci);
  }
  if (int major = 0, minor = 0;
      NVML(nvmlDeviceGetCudaComputeCapability)(device, &major, &minor) == NVML_SUCCESS) {
    gpu.arch = "sm_" + std::to_string(10 * major + minor);
  }
  if (unsigned current = 0, pending = 0;
      NVML(nvmlDeviceGetMigMode)(device, &current, &pending) == NVML_SUCCESS) {
    gpu.mig = current == NVML_DEVICE_MIG_ENABLE;
  }
  gpu.max_sm_clock_mhz = ask<int>(NVML(nvmlDeviceGetMaxClockInfo), device, NVML_CLOCK_SM);
  gpu.max_memory_clock_mhz = ask<int>(NVML(nvmlDeviceGetMaxClockInfo), device, NVML_CLOCK_MEM);
  gpu.power_limit_w = watts(ask<int>(NVML(nvmlDeviceGetEnforcedPowerLimit), device));
  gpu.default_power_limit_w = watts(ask<int>(NVML(nvmlDeviceGetPowerManagementDefaultLimit), device));
  if (const auto use =
          ask<nvmlUtilization_t, nvmlUtilization_t>(NVML(nvmlDeviceGetUtilizationRates), device)) {
    gpu.utilization_percent = use->gpu;
  }
  describe_health(device, gpu);
  // With MIG this would count the neighbours' instances, which do not make ours busy.
  if (gpu.mig != true) describe_use(device, gpu);
}

std::optional<nvmlDevice_t> device_of(const std::string& uuid) {
  return ask<nvmlDevice_t, nvmlDevice_t>(NVML(nvmlDeviceGetHandleByUUID), uuid.c_str());
}

}  // namespace

Nvml::Nvml() {
  NVML(nvmlShutdown);  // found now, so that the destructor cannot throw
  LIBRARY_CALL(nvml, nvmlInit_v2);
}

Nvml::~Nvml() { NVML(nvmlShutdown)(); }  // NOLINT(bugprone-exception-escape)

// These need the library initialised, which the object stands for.
// NOLINTBEGIN(readability-convert-member-functions-to-static)
std::string Nvml::driver_version() const { return ask_text(NVML(nvmlSystemGetDriverVersion)); }

std::vector<results::Gpu> Nvml::gpus() const {
  unsigned count = 0;
  LIBRARY_CALL(nvml, nvmlDeviceGetCount_v2, &count);
  std::vector<results::Gpu> gpus(count);
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t device{};
    const nvmlReturn_t status = NVML(nvmlDeviceGetHandleByIndex_v2)(index, &device);
    if (status == NVML_ERROR_NO_PERMISSION) continue;  // another job's: there, but not ours to see
    try {
      check(status, "nvmlDeviceGetHandleByIndex");
      describe(device, gpus[index]);
    } catch (const Error& error) {
      gpus[index].problem = error.what();
    }
  }
  return gpus;
}

void Nvml::describe_instance(results::Gpu& gpu) const {
  // CUDA tells only the bytes of the UUID.
  if (const auto instance = device_of("MIG" + gpu.instance_uuid.substr(3))) describe_use(*instance, gpu);
}

results::Counters Nvml::counters(const results::Gpu& gpu) const {
  const auto device = device_of(gpu.uuid);
  return device ? error_counters(*device, gpu.active_nvlinks > 0 ? gpu.nvlinks.value_or(0) : 0)
                : results::Counters();
}

Reading Nvml::read(const std::string& uuid) const {
  nvmlDevice_t device = device_of(uuid).value_or(nullptr);
  if (device == nullptr) return {};
  const auto milliwatts = ask<double>(NVML(nvmlDeviceGetPowerUsage), device);
  return {ask<int>(NVML(nvmlDeviceGetClockInfo), device, NVML_CLOCK_SM),
          ask<int>(NVML(nvmlDeviceGetClockInfo), device, NVML_CLOCK_MEM),
          ask<int>(NVML(nvmlDeviceGetTemperature), device, NVML_TEMPERATURE_GPU),
          milliwatts ? std::optional(*milliwatts / 1000) : std::nullopt,
          ask<std::uint64_t, unsigned long long>(NVML(nvmlDeviceGetCurrentClocksThrottleReasons), device),
          ecc_count(device, NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC),
          ecc_count(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC),
          process_count(NVML(nvmlDeviceGetComputeRunningProcesses), device),
          ask<int>(NVML(nvmlDeviceGetCurrPcieLinkGeneration), device),
          ask<int>(NVML(nvmlDeviceGetCurrPcieLinkWidth), device),
          ask<int>(NVML(nvmlDeviceGetMaxPcieLinkGeneration), device),
          ask<int>(NVML(nvmlDeviceGetMaxPcieLinkWidth), device)};
}

Interconnect Nvml::interconnect(const results::Gpu& from, const results::Gpu& to) const {
  const auto source = device_of(from.uuid);
  const auto target = device_of(to.uuid);
  if (!source || !target) return {};
  const Links out = links_of(*source, to);
  const int switched = std::min(out.to_switches, links_of(*target, from).to_switches);
  Interconnect interconnect{out.direct + switched, switched > 0, out.gb_s};
  // The levels are 10 apart, from one board to two sockets.
  constexpr std::array paths{"PIX", "PIX", "PXB", "PHB", "NODE", "SYS"};
  if (const auto level = ask<std::size_t, nvmlGpuTopologyLevel_t>(NVML(nvmlDeviceGetTopologyCommonAncestor),
                                                                  *source, *target)) {
    interconnect.pcie_path = paths.at(std::min(*level / 10, paths.size() - 1));
  }
  const auto lesser = [&](auto function) {
    return std::min(ask<int>(function, *source), ask<int>(function, *target));
  };
  interconnect.pcie_generation = lesser(NVML(nvmlDeviceGetMaxPcieLinkGeneration));
  interconnect.pcie_width = lesser(NVML(nvmlDeviceGetMaxPcieLinkWidth));
  return interconnect;
}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace gpuconform::kernels
