// The collectors, on file trees and on the mock driver.

#include <filesystem>

#include "kernels/node/hardware.hpp"
#include "kernels/node/image.hpp"
#include "kernels/node/kernel_log.hpp"
#include "kernels/node/rdma.hpp"
#include "suites/common/facts/library_search.hpp"
#include "suites/health/growth.hpp"
#include "testing/diagnosis.hpp"
#include "testing/matchers.hpp"

namespace gpuconform::suites {
namespace {

using results::Node;
using results::Status;
using testing::Diagnosis;
using testing::Scratch;
using testing::Session;
using Names = std::vector<std::string>;

// No Python and no compiler is on its PATH, and the rules about this machine's own files are left out.
Session on_mock(const std::string& command, const std::string& faults, const char* driver = "mock_drivers") {
  return {testing::program(),
          command + " --format json",
          {{"LD_LIBRARY_PATH", testing::in_build(format("testing/{}", driver))},
           {"PATH", "/nowhere"},
           {"VIRTUAL_ENV", ""},
           {"CONDA_PREFIX", ""},
           {"MOCK_GPUS", "8"},
           {"MOCK_FAULTS", faults}}};
}

Names findings_on_gpus(const Diagnosis& found) {
  Names ids = found.findings();
  std::erase_if(ids, [&](const std::string& id) { return found[id].devices.empty(); });
  return ids;
}

TEST_CASE("A sound GPU raises nothing, whatever its driver leaves out") {
  const std::string state =
      GENERATE("", "unsupported", "asleep", "flicker", "later_action", "locked", "desktop", "numa");
  const char* driver = GENERATE("mock_drivers", "old_mock_drivers");
  const Diagnosis found(on_mock("doctor", state, driver));
  CAPTURE(state, driver, found.words());
  REQUIRE(found.report.node.gpus.size() == 8);
  CHECK(findings_on_gpus(found).empty());
  CHECK(found.report.node.gpus[1].problem.empty());
  if (state != "unsupported") CHECK(found.report.node.gpus[1].clocks_set == (state == "locked"));
}

TEST_CASE("Only another user's MPS server behind our own daemon is spared") {
  const Scratch root;
  const auto add = [&](int pid, const std::string& program, int user) {
    root.write(format("proc/{}/comm", pid), "nvidia-cuda-mps\n");
    root.write(format("proc/{}/cmdline", pid), "/usr/bin/nvidia-cuda-mps-" + program);
    root.write(format("proc/{}/status", pid), format("Name:\tx\nUid:\t{0}\t{0}\n", user));
  };
  const auto pipes = root.write("pipes/control", "").parent_path();
  add(7, "control", 0);
  CHECK_FALSE(kernels::mps_serves_another(root.path(), pipes, 1000));
  add(8, "server", 1000);
  CHECK_FALSE(kernels::mps_serves_another(root.path(), pipes, 1000));
  CHECK(kernels::mps_serves_another(root.path(), pipes, 0));
  CHECK_FALSE(kernels::mps_serves_another(root.path(), root.path() / "other pipes", 0));
}

// In a namespace of processes of its own, so that no other test sees the server.
TEST_CASE("A node whose MPS serves another user is not tested, and is not failed") {
  const auto [busy, words] =
      GENERATE(table<std::string, std::string>({{"skip", "stack.driver: another user's MPS server"},
                                                {"test --patience 0.1", "MPS lets one user wait"}}));
  const Scratch folder;
  folder.write("control", "");
  std::filesystem::copy_file("/bin/sleep", folder.path() / "nvidia-cuda-mps-server");
  permissions(folder.path(), std::filesystem::perms::all);
  const auto script = folder.write_program("node", format(R"(#!/bin/sh
unshare --pid --fork --mount-proc setpriv --reuid=65534 true || exit 77
exec unshare --pid --fork --mount-proc sh -c 'setpriv --reuid=65534 "$CUDA_MPS_PIPE_DIRECTORY/nvidia-cuda-mps-server" 600 &
  until grep -qs nvidia /proc/$!/comm; do sleep 0.1; done; "$0" run --suite smoke --busy {}' "$1"
)",
                                                          busy));
  Session node(script, shell_quoted(testing::program()),
               {{"LD_LIBRARY_PATH", testing::in_build("testing/mock_drivers")},
                {"CUDA_MPS_PIPE_DIRECTORY", folder.path()},
                {"MOCK_GPUS", "2"},
                {"MOCK_FAULTS", "queued"}});
  if (node.exit_code() == 77) SKIP("only root can start a process as another user");
  CHECK_THAT(node.out(), mentions(words));
  CHECK(node.exit_code() == 2);
}

TEST_CASE("Each fault that the driver tells is found on its GPU, and by one rule") {
  const auto [fault, rule, status, words] = GENERATE(table<std::string, std::string, Status, std::string>({
      {"reset", "stack.gpu_health", Status::fail, "--gpu-reset --id=1"},
      {"retired", "stack.gpu_health", Status::fail, "63 pages"},
      {"no_spares", "stack.gpu_health", Status::warn, "spare rows"},
      {"sram", "stack.gpu_health", Status::fail, "SRAM"},
      {"unregistered", "stack.fabric", Status::fail, "not joined"},
      {"bad_route", "stack.fabric", Status::fail, "route_unhealthy"},
      {"degraded", "stack.fabric", Status::warn, "degraded_bandwidth"},
      {"other_clique", "stack.fabric", Status::warn, "clique 3"},
      {"link_down", "stack.nvlink", Status::fail, "17 of 18"},
      {"slow_link", "stack.nvlink", Status::warn, "13281 MB/s"},
      {"capped", "stack.power_limit", Status::warn, "--power-limit=700"},
      {"brake", "stack.throttling", Status::fail, "power brake"},
      {"hot", "stack.throttling", Status::warn, "idle, at 91 C"},
      {"narrow", "stack.pcie", Status::warn, "8 PCIe lanes"},
      {"old_slot", "stack.pcie", Status::warn, "PCIe 3"},
      {"old_vbios", "stack.firmware", Status::warn, "96.00.30.00.01"},
      {"inforom", "stack.firmware", Status::warn, "InfoROM"},
      {"ecc_off", "stack.gpu_modes", Status::warn, "--ecc-config=1"},
      {"unlicensed", "stack.gpu_modes", Status::warn, "licence"},
      {"busy_instance", "stack.gpu_busy", Status::warn, "1024 MiB"},
      {"lost", "stack.driver", Status::fail, "reseated"},
  }));
  const Diagnosis found(on_mock("doctor", fault));
  CAPTURE(fault, found.words());
  const bool needs_recent_header = fault == "sram" || rule == "stack.fabric";
  if (needs_recent_header && found["stack.fabric"].status == Status::skip)
    SKIP("nvml.h is too old for the mock");
  CHECK(findings_on_gpus(found) == Names{rule});
  CHECK(found[rule].status == status);
  CHECK(found[rule].devices == std::vector{1});
  CHECK_THAT(found.words(), mentions(words));
}

TEST_CASE("MIG without an instance is the cause of the GPU that CUDA does not show") {
  const Diagnosis found(on_mock("doctor", "empty_mig"));
  CHECK_THAT(found["stack.mig"].advice, mentions("-i 1 -mig 0"));
  CHECK(found["stack.driver"].caused_by == "stack.mig");
}

TEST_CASE("A counter is judged by its growth during the run, and not by its total") {
  const std::string fault = GENERATE("", "replays", "crc_errors", "corrections");
  const Diagnosis found(on_mock("run --check health.counters", fault));
  std::vector<int> warned;
  int judged = 0;
  for (const results::Result& result : found.report.results) {
    if (result.check != "health.counters") continue;
    judged += result.status == Status::pass || result.status == Status::warn ? 1 : 0;
    if (result.status == Status::warn) warned.push_back(result.devices.at(0));
  }
  CAPTURE(fault, found.words());
  CHECK(judged == 8);
  CHECK(warned == (fault.empty() ? std::vector<int>{} : std::vector{1}));
}

TEST_CASE("One new uncorrectable error fails, a flap warns, and a counter that was reset is nothing") {
  const auto [name, after, status] =
      GENERATE(table<std::string, int, Status>({{"ecc_uncorrectable", 8, Status::fail},
                                                {"link_downed", 8, Status::warn},
                                                {"pcie_replays", 170, Status::pass},
                                                {"link_downed", 0, Status::pass}}));
  Outcome outcome;
  outcome.pass("");
  CHECK(judge_growth("it", {{name, 7}}, {{name, after}}, outcome) == 1);
  CHECK(outcome.result().status == status);
}

void write_port(const Scratch& root, const std::string& adapter, const char* state, int flaps) {
  const std::string folder = "sys/class/infiniband/" + adapter;
  root.write(folder + "/board_id", "MT_0000000838\n");
  root.write(folder + "/fw_ver", "28.39.1002\n");
  root.write(folder + "/device/net/ib0/flags", "0x1003\n");
  root.write(folder + "/ports/1/state", state);
  root.write(folder + "/ports/1/phys_state", "5: LinkUp\n");
  root.write(folder + "/ports/1/link_layer", "InfiniBand\n");
  root.write(folder + "/ports/1/rate", "400 Gb/sec (4X NDR)\n");
  root.write(folder + "/ports/1/counters/link_downed", format("{}\n", flaps));
  root.write(folder + "/ports/1/counters/symbol_error", "N/A (no PMA)\n");
}

TEST_CASE("RDMA ports are read from sysfs, also in a container that cannot use them") {
  const Scratch root;
  write_port(root, "mlx5_0", "4: ACTIVE\n", 2);
  write_port(root, "mlx5_1", "1: DOWN\n", 0);
  results::Host before;
  kernels::read_rdma(before, root.path());
  REQUIRE(before.rdma_ports.size() == 2);
  const results::RdmaPort& port = before.rdma_ports.front();
  CHECK(format("{} {} {} {} {}", port.name, port.state, port.physical_state, port.link_layer,
               port.firmware) == "mlx5_0:1 active linkup infiniband 28.39.1002");
  CHECK(port.rate_gbit_s == 400);
  CHECK(port.interface_up == true);
  CHECK(port.counters == results::Counters{{"link_downed", 2}});
  CHECK_FALSE(before.rdma_ports.back().rate_gbit_s.has_value());
  CHECK(before.rdma_withheld == true);
  CHECK(before.rdma_devices == Names{});

  root.write("dev/infiniband/uverbs0", "");
  const auto [state, flaps, words] = GENERATE(table<const char*, int, std::string>(
      {{"4: ACTIVE\n", 3, "mlx5_0:1 has had 1 link flap"}, {"1: DOWN\n", 3, "mlx5_0:1 has gone down"}}));
  write_port(root, "mlx5_0", state, flaps);
  results::Host after;
  kernels::read_rdma(after, root.path());
  CHECK(after.rdma_devices == Names{"mlx5_0", "mlx5_1"});
  Outcome outcome;
  judge_growth(before, after, outcome);
  CHECK_THAT(outcome.result().message, mentions(words));
}

TEST_CASE("The image is recorded without what names this node or is secret") {
  const Scratch root;
  root.write("etc/os-release", "NAME=\"Rocky Linux\"\nPRETTY_NAME=\"Rocky Linux 8.10 (Green Obsidian)\"\n");
  root.write("proc/sys/kernel/osrelease", "4.18.0-553.el8_10.x86_64\n");
  root.write("proc/cmdline",
             "root=UUID=12ab ro iommu=pt token=\"top secret\" ip=10.0.0.7 pci=realloc=off "
             "nosmt=force smtp_password=x\n");
  root.write("proc/cpuinfo",
             "model\t\t: 143\nmodel name\t: Intel(R) Xeon(R) Platinum 8480C\nflags\t\t: fpu hypervisor\n");
  root.write("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
             std::string("\6\0\0\0\1", 5));
  results::Host host;
  kernels::read_image(host, root.path());
  CHECK(host.os == "Rocky Linux 8.10 (Green Obsidian)");
  CHECK(host.kernel == "4.18.0-553.el8_10.x86_64");
  CHECK(host.kernel_command_line == "root ro iommu=pt token ip pci=realloc=off nosmt=force smtp_password");
  CHECK(host.cpu == "Intel(R) Xeon(R) Platinum 8480C");
  CHECK(host.virtual_machine == true);
  CHECK(host.secure_boot == true);

  results::Host unknown;
  kernels::read_image(unknown, root.path() / "nothing");
  CHECK((unknown.os.empty() && !unknown.virtual_machine && !unknown.secure_boot));
}

TEST_CASE("The bus tells the IOMMU's mode, a rival module, errors, and where a lost GPU is") {
  const Scratch root;
  const std::string device = "sys/bus/pci/devices/0000:5e:00.0/";
  root.write(device + "vendor", "0x10de\n");
  root.write(device + "class", "0x030200\n");
  root.write(device + "iommu_group/type", "DMA-FQ\n");
  root.write("sys/bus/pci/devices/0000:9a:00.0/vendor", "0x10de\n");
  root.write("sys/bus/pci/devices/0000:9a:00.0/class", "0x030200\n");
  root.write("sys/bus/pci/devices/0000:9a:00.0/iommu_group/type", "identity\n");
  root.write(device + "aer_dev_correctable", "RxErr 2\nBadTLP 5\nTOTAL_ERR_COR 7\n");
  std::filesystem::create_symlink("../nouveau", root.path() / device / "driver");
  root.write("sys/module/nvidia/version", "580.1\n");
  root.write("proc/driver/nvidia/version",
             "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.1\n");
  root.write("proc/17/comm", "nvidia-cuda-mps\n");
  for (const char* address : {"0000:3b:00.0", "0000:5e:00.0"})
    root.write(format("proc/driver/nvidia/gpus/{}/information", address), "");
  Node node{.gpus = {{.pci_address = "0000:3b:00.0"}, {.problem = "GPU is lost"}}};
  kernels::read_hardware(node, root.path());
  kernels::locate_lost_gpus(node, root.path());
  kernels::add_bus_errors(node.gpus[1], root.path());
  CHECK(node.host.iommu == "translated");
  CHECK(node.driver.rival_module == "nouveau");
  CHECK(node.driver.kernel_module_kind == "open");
  CHECK(node.driver.mps_running == true);
  CHECK(node.gpus[1].pci_address == "0000:5e:00.0");
  CHECK(node.gpus[1].state.counters == results::Counters{{"aer_correctable", 7}});

  Node in_container{.gpus = {{.problem = "GPU is lost"}}};
  kernels::locate_lost_gpus(in_container, root.path());
  CHECK(in_container.gpus[0].pci_address.empty());
}

TEST_CASE("Xids go to the GPU at that address, unless they are over or harmless") {
  Node node{.gpus = {{.pci_address = "0000:3b:00.0"}, {.pci_address = "0000:5e:00.0"}}};
  kernels::add_xids(node,
                    "4,9,1,-;NVRM: Xid (PCI:0000:5E:00): 79, pid=1, fell off\nNVRM: loading\n"
                    "NVRM: Xid (PCI:0000:5e:00): 79, again\n"
                    "NVRM: Xid (PCI:0000:5e:00 GPU-I:05): 94, Contained\n"
                    "NVRM: Xid (PCI:0000:3b:00): 145, RLW_RXPIPE Nonfatal XC0 i0 Link 02\n"
                    "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 "
                    "(GPU Reset Required)\n"
                    "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x1 (GPU Reset "
                    "Required) to 0x0 (None)\n"
                    "NVRM: Xid (PCI:0000:db:00): 48, DBE\n"
                    "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32\n"
                    "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 12\n");
  CHECK(node.gpus[0].xids.empty());
  CHECK(node.gpus[1].xids == std::vector{79, 94});
  CHECK(node.driver.other_xids == decltype(node.driver.other_xids){{"0000:db:00.0", {48}}});
  CHECK(node.driver.fatal_sxids == std::vector{20034});
}

TEST_CASE("Without an active environment the python3 on PATH is examined, with TensorFlow and JAX's cache") {
  const Scratch site;
  site.write("jax/__init__.py", "raise ImportError('version `GLIBCXX_3.4.30\\' not found')");
  site.write("tensorflow/__init__.py",
             "import types\n__version__ = '2.18.0'\nconfig = "
             "types.SimpleNamespace(list_physical_devices=lambda kind: [])\n");
  const Diagnosis found(Session(testing::program(), "doctor --format json",
                                {{"PYTHONPATH", site.path()},
                                 {"VIRTUAL_ENV", ""},
                                 {"CONDA_PREFIX", ""},
                                 {"JAX_COMPILATION_CACHE_DIR", site.write("a file", "") / "cache"}}));
  CHECK(found.report.node.frameworks.back().name == "tensorflow");
  CHECK(found.report.node.frameworks.back().backend == "cpu");
  CHECK_THAT(found["stack.jax_cache"].message, mentions("cannot be written"));
  CHECK_THAT(found["stack.framework_import"].advice, mentions("libstdcxx"));
}

TEST_CASE("A framework that does not start is known to get the toolkit's library before the wheel's") {
  const Scratch root;
  root.write("site-packages/nvidia/nvjitlink/lib/libnvJitLink.so.12", "");
  const auto own = root.write("site-packages/nvidia/cublas/lib/libcublas.so.12", "");
  const auto toolkits = root.write("cuda/libnvJitLink.so.12.1.105", "");
  std::filesystem::create_symlink(toolkits, root.path() / "cuda/libnvJitLink.so.12");
  const Node node{.python = {.site_packages = {root.path() / "site-packages"}},
                  .packages = {{"nvidia-nvjitlink-cu12", "12.4.127"}, {"nvidia-cublas-cu12", "12.4.5.8"}},
                  .environment = {{"LD_LIBRARY_PATH", ":/nowhere:" + toolkits.parent_path().string()}}};
  const auto libraries = libraries_to_be_loaded(node, "torch");
  REQUIRE(libraries.size() == 2);
  CHECK(libraries[0].path == own);
  CHECK(libraries[1].version == "12.1.105");
  CHECK(libraries[1].path == canonical(toolkits));
}

}  // namespace
}  // namespace gpuconform::suites
