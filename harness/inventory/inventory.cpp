#include "harness/inventory/inventory.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "results/symptoms.hpp"
#include "support/network.hpp"

namespace gpuconform::harness {
namespace {

// Without persistence mode, the driver takes seconds to wake each GPU.
constexpr double step_limit_s = 15;
constexpr double wake_limit_s = 4;

// Reports get shared, so they never hold the whole environment.
constexpr std::string_view recorded_variables =
    "CUBLAS_LOGINFO_DBG CUBLAS_WORKSPACE_CONFIG CUDA_CACHE_DISABLE CUDA_CACHE_MAXSIZE CUDA_CACHE_PATH "
    "CUDA_DEVICE_MAX_CONNECTIONS CUDA_DEVICE_ORDER CUDA_DEVICE_WAITS_ON_EXCEPTION CUDA_DISABLE_PTX_JIT "
    "CUDA_FORCE_PTX_JIT CUDA_HOME CUDA_LAUNCH_BLOCKING CUDA_MODULE_LOADING "
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE CUDA_MPS_PIPE_DIRECTORY CUDA_PATH CUDA_ROOT CUDA_VISIBLE_DEVICES "
    "CUDNN_LOGINFO_DBG GLOO_SOCKET_IFNAME GPUCONFORM_CUDA JAX_COMPILATION_CACHE_DIR "
    "JAX_COMPILATION_CACHE_MAX_SIZE JAX_DEBUG_NANS JAX_DEFAULT_MATMUL_PRECISION JAX_DISABLE_JIT "
    "JAX_ENABLE_COMPILATION_CACHE JAX_ENABLE_X64 JAX_PLATFORMS JAX_PLATFORM_NAME "
    "JAX_SKIP_CUDA_CONSTRAINTS_CHECK LD_LIBRARY_PATH LD_PRELOAD NCCL_ALGO NCCL_DEBUG NCCL_IB_DISABLE "
    "NCCL_IB_HCA NCCL_NET NCCL_NVLS_ENABLE NCCL_P2P_DISABLE NCCL_P2P_LEVEL NCCL_PROTO NCCL_SHM_DISABLE "
    "NCCL_SOCKET_IFNAME NVIDIA_TF32_OVERRIDE NVIDIA_VISIBLE_DEVICES PYTORCH_NO_CUDA_MEMORY_CACHING "
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE TRITON_PTXAS_PATH XLA_FLAGS XLA_PYTHON_CLIENT_ALLOCATOR "
    "XLA_PYTHON_CLIENT_MEM_FRACTION XLA_PYTHON_CLIENT_PREALLOCATE";

int usable_cores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    cores = std::min(cores, std::ceil(quota / period));
  return std::max(static_cast<int>(cores), 1);
}

}  // namespace

bool is_recorded(const std::string& variable) {
  static const auto names = split(recorded_variables, ' ');
  return std::ranges::count(names, variable) > 0;
}

results::Node host_facts() {
  results::Node node;
  node.hostname = own_hostname();
  node.host.cores = usable_cores();
  node.host.machine_cores = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  node.host.memory_mib = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
  for (const std::string& name : split(recorded_variables, ' ')) {
    if (const char* value = std::getenv(name.c_str())) node.environment[name] = value;
  }
  return node;
}

void Inventory::collect(const std::string& python, const Variables& environment) {
  node_ = host_facts();
  node_.python.path = python;
  failures_.clear();
  for (std::size_t collector = 0; collector < application_.collectors.size(); ++collector) {
    if (application_.collectors[collector].kind != Collector::Kind::uses_gpus) run(collector, environment);
  }
}

void Inventory::collect_frameworks() {
  for (std::size_t collector = 0; collector < application_.collectors.size(); ++collector) {
    if (application_.collectors[collector].kind == Collector::Kind::uses_gpus) run(collector, {});
  }
}

bool Inventory::knows_gpus() {
  return !cancellation_.requested() &&
         std::ranges::count(failures_, results::Status::fail, &results::Result::status) == 0;
}

void Inventory::run(std::size_t collector, const Variables& environment) {
  cut_short_ = cancellation_.requested();
  if (cut_short_) return;
  Worker worker(environment);
  worker.send({.kind = Message::Kind::collect, .node = node_, .index = collector}, step_limit_s * patience_);
  if (const auto failure = follow(worker)) {
    results::Result& result =
        failures_.emplace_back(failure->after({.check = "stack.probe", .key = key_of(node_, {})}));
    result.message =
        format("while asking about {}, {}", application_.collectors[collector].subject, result.message);
    result.replay = "gpuconform doctor";
    if (result.has_symptom(results::symptom::hang) && results::is_held_by_mps(node_.driver)) {
      result.status = results::Status::error;
      result.advice =
          "MPS lets one user wait until another's jobs have ended. With --busy skip, gpuconform does not "
          "wait.";
    } else if (application_.collectors[collector].kind != Collector::Kind::vital &&
               result.status == results::Status::fail) {
      result.status = results::Status::warn;
      result.advice = "Look for a broken file or a dead file system on PATH and LD_LIBRARY_PATH.";
    }
  }
  worker.hang_up();
  cut_short_ = cancellation_.requested();
  if (cut_short_) worker.kill();
  worker.process().wait(1);
}

std::optional<WorkerFailure> Inventory::follow(Worker& worker) {
  while (!cancellation_.requested()) {
    auto event = worker.poll();
    if (auto* failure = std::get_if<WorkerFailure>(&event)) return *failure;
    const auto* message = std::get_if<Message>(&event);
    if (message == nullptr) {
      auto descriptors = worker.descriptors();
      descriptors.push_back(cancellation_.descriptor());
      wait_for_input(descriptors, 0.05);
      continue;
    }
    if (!message->node) return worker.reject("a message without facts");
    node_ = *message->node;
    add_libraries(node_, message->libraries);
    if (message->kind == Message::Kind::done) break;
    worker.expect((step_limit_s + wake_limit_s * node_.host.nvidia_pci_gpus.value_or(0)) * patience_);
  }
  return std::nullopt;
}

}  // namespace gpuconform::harness
