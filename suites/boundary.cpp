#include "suites/boundary.hpp"

#include "kernels/error.hpp"
#include "reference/parallel.hpp"
#include "results/symptoms.hpp"
#include "suites/check.hpp"

namespace gpuconform::suites {
namespace {

template <class Question>
std::invoke_result_t<Question, const kernels::Nvml&> ask_nvml(const Question& question) {
  try {
    static const kernels::Nvml nvml;
    return question(nvml);
  } catch (const kernels::Error&) {
    return {};  // stack.driver has said why
  }
}

void record(const kernels::Error& error, Outcome& outcome) {
  switch (error.kind()) {
    case kernels::Error::Kind::fault:
    case kernels::Error::Kind::gave_up:
      outcome.fail(results::symptom::cuda_error, error.what(), harness::breakdown_advice);
      break;
    case kernels::Error::Kind::unavailable:
      outcome.could_not_test(
          error.what(),
          "Put the CUDA libraries and NCCL on LD_LIBRARY_PATH (module load), and use a gpuconform built "
          "for this GPU and for a CUDA version that the driver supports; --version tells.");
      break;
    case kernels::Error::Kind::unsupported:
      outcome.could_not_test(error.what(),
                             "The library has no code for this size on this GPU; choose another with --set.");
      break;
    case kernels::Error::Kind::out_of_memory:
      outcome.could_not_test(
          error.what(),
          "Wait until the memory is free (nvidia-smi, df /dev/shm), or choose a smaller size with --set.");
      break;
  }
}

}  // namespace

const kernels::Device& device(const Case& c) {
  static const kernels::Device gpu(c.gpu().cuda_ordinal.value_or(-1));
  return gpu;
}

kernels::Reading read_gpu(const Case& c) {
  return ask_nvml([&](const kernels::Nvml& nvml) { return nvml.read(c.gpu().uuid); });
}

kernels::Route route_between(const Case& c, int from, int to) {
  return ask_nvml(
      [&](const kernels::Nvml& nvml) { return nvml.route(c.node.gpus.at(from), c.node.gpus.at(to)); });
}

harness::WorkerState execute(const harness::Check& check, const Case& c, Outcome& outcome) {
  reference::use_threads(c.cores);
  try {
    const bool has_context = c.has_gpu() && check.gpu_user == harness::GpuUser::worker;
    if (has_context) device(c);
    c.launcher->progress();
    check.run(c, outcome);
    if (has_context) device(c).finish();
    return harness::WorkerState::sound;
  } catch (const kernels::Error& error) {
    record(error, outcome);
    return harness::WorkerState::spoilt;
  }
}

}  // namespace gpuconform::suites
