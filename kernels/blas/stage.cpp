#include "kernels/blas/stage.hpp"

#include <cstring>

#include "kernels/blas/arrays.hpp"
#include "kernels/blas/cublaslt.hpp"
#include "kernels/calls/interpreter.hpp"

namespace gpuconform::kernels {
namespace {

using reference::BlasOperand;
using reference::BlasProblem;
using Home = BlasOperand::Home;

constexpr std::size_t usual_bytes = 1 << 30;
constexpr std::size_t answer_bytes = 32 << 20;
constexpr std::size_t host_bytes = 1 << 16;
constexpr auto no_stray = ~0ULL;
const Performance too_large{.refusal = "it needs too much of the GPU's free memory"};

std::vector<std::string> traits_of(const cublasLtMatmulAlgo_t& algorithm) {
  std::vector traits{"kernel=" + std::to_string(setting_of(algorithm, CUBLASLT_ALGO_CONFIG_ID))};
  if (const std::int32_t splits = setting_of(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
      splits != 0 && splits != 1)
    traits.emplace_back("split");
  return traits;
}

}  // namespace

struct Stage::Parts {
  explicit Parts(const Device& gpu)
      : device(gpu),
        context(gpu.context()),
        memory(context, std::min(usual_bytes, gpu.free_bytes() / 4)),
        workspace(context, Script::workspace_bytes),
        answer(context, answer_bytes),
        stray(context, sizeof no_stray),
        host(host_bytes),
        download(answer_bytes),
        other_stream(own("cudaStreamCreate", cudaStreamCreate, cudaStreamDestroy)) {
    context.handle<Cublas>();  // so that no case has to wait for the library
    context.handle<CublasLt>();
  }

  const Device& device;
  Context& context;
  Buffer memory;
  Buffer workspace;
  Buffer answer;
  Buffer stray;
  PinnedBuffer host;
  PinnedBuffer download;
  Owned<cudaStream_t, cudaError_t> other_stream;
};

class Stage::Run {
 public:
  Run(Parts& parts, const Script& script, const BlasProblem& problem, std::byte* memory)
      : parts_(parts), context_(parts.context), script_(script), problem_(problem), memory_(memory) {
    interpreter_.bind("handle", context_.handle<Cublas>());
    interpreter_.bind("lt", context_.handle<CublasLt>());
    interpreter_.bind("stream", context_.stream());
    interpreter_.bind("workspace", parts.workspace.as());
    interpreter_.bind("results", results_.data());
    interpreter_.bind("checked", &checked_);
    for (const BlasOperand& operand : problem.operands()) interpreter_.bind(operand.name, address(operand));
    for (const Script::Pointers& pointers : script.pointers) upload(pointers);
  }

  // Throws Interpreter::Failure.
  void perform(Performance& performance) {
    for (const Step& step : script_.setup) interpreter_.take(step);
    const int end = script_.has_algorithms
                        ? std::min(script_.end_algorithm, static_cast<int>(interpreter_.value("found")))
                        : 1;
    if (script_.first_algorithm >= end) throw Interpreter::Failure{"cuBLASLt offers no such algorithm"};
    RUNTIME_CALL(cudaMemsetAsync, memory_, reference::poison, problem_.bytes(Home::device),
                 context_.stream());
    for (const BlasOperand& operand : problem_.operands()) {
      if (!operand.expected) fill_operand(operand);
    }
    for (int index = script_.first_algorithm; index < end; ++index) {
      try {
        performance.answers.push_back(answer_by(index));
      } catch (const Interpreter::Failure& failure) {
        // The heuristic does not see all of a call, so an algorithm that it offers may still refuse.
        if (!failure.is_refusal || (index + 1 == end && performance.answers.empty())) throw;
      }
    }
    performance.stray = first_stray();
  }

 private:
  [[nodiscard]] std::byte* address(const BlasOperand& operand) const {
    return (operand.home == Home::host ? parts_.host.bytes().data() : memory_) + operand.start;
  }

  void upload(const Script::Pointers& pointers) {
    std::vector<std::byte*> addresses;
    for (const std::string& name : pointers.operands) {
      const BlasOperand& operand = *problem_.find(name);
      for (std::int64_t member = 0; member < pointers.members; ++member)
        addresses.push_back(address(operand) +
                            member * operand.array.member_step * operand.array.element_bytes());
    }
    interpreter_.bind(pointers.name, tables_.emplace_back(context_, addresses).as());
  }

  void fill_operand(const BlasOperand& operand) const {
    fill(context_, operand.array, address(operand));
    if (operand.home == Home::host) context_.wait();
  }

  void call_in_graph() {
    cudaGraph_t captured = nullptr;
    std::optional<Interpreter::Failure> failure;
    RUNTIME_CALL(cudaStreamBeginCapture, context_.stream(), cudaStreamCaptureModeRelaxed);
    try {
      interpreter_.call(script_.call);
    } catch (const Interpreter::Failure& thrown) {
      failure = thrown;
    }
    const cudaError_t status = cudaStreamEndCapture(context_.stream(), &captured);
    const Owned<cudaGraph_t, cudaError_t> graph(captured, cudaGraphDestroy);
    if (status == cudaErrorStreamCaptureInvalidated && cudaGetLastError() == status)
      throw Interpreter::Failure{script_.call.function + " cannot be captured in a graph"};
    check(status, "cudaStreamEndCapture");
    if (failure) throw Interpreter::Failure(*failure);
    const auto instance =
        own("cudaGraphInstantiate", cudaGraphInstantiateWithFlags, cudaGraphExecDestroy, captured, 0ULL);
    RUNTIME_CALL(cudaGraphLaunch, instance.get(), context_.stream());
    context_.wait();
  }

  Performance::Answer answer_by(int index) {
    Performance::Answer answer;
    interpreter_.bind(Script::algorithm, &results_.at(index).algo);
    for (const Statement& statement : script_.before_call) interpreter_.call(statement);
    if (script_.has_algorithms) answer.chosen = traits_of(results_.at(index).algo);
    parts_.workspace.fill(reference::poison);
    for (const BlasOperand& operand : problem_.operands()) {
      if (operand.expected) fill_operand(operand);
    }
    if (script_.launch == reference::Launch::beside) {
      context_.wait();
      occupy(context_, parts_.other_stream.get());
    }
    script_.launch == reference::Launch::graph ? call_in_graph() : interpreter_.call(script_.call);

    const auto bytes = parts_.download.bytes().first(static_cast<std::size_t>(problem_.answer_bytes()));
    RUNTIME_CALL(cudaMemsetAsync, parts_.answer.as(), 0, bytes.size(), context_.stream());
    for (std::byte* next = parts_.answer.as(); const BlasOperand& operand : problem_.operands()) {
      if (operand.expected) gather(context_, operand.array, address(operand), next);
      next += BlasProblem::answer_bytes(operand);
    }
    parts_.answer.download(bytes);
    if (!last_bytes_ || std::memcmp(last_bytes_->data(), bytes.data(), bytes.size()) != 0)
      last_bytes_ = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
    answer.bytes = last_bytes_;
    return answer;
  }

  [[nodiscard]] std::optional<std::int64_t> first_stray() const {
    for (const BlasOperand& operand : problem_.operands()) {
      if (operand.home == Home::device)
        erase(context_, operand.array, address(operand), operand.expected ? Erase::all : Erase::unchanged);
    }
    parts_.stray.fill(0xff);
    find_stray(context_, memory_, problem_.bytes(Home::device), parts_.stray.as<unsigned long long>());
    const auto first = parts_.stray.to_vector<unsigned long long>().front();
    return first == no_stray ? std::nullopt : std::optional(static_cast<std::int64_t>(first));
  }

  Parts& parts_;
  Context& context_;
  const Script& script_;
  const BlasProblem& problem_;
  std::byte* memory_;
  std::array<cublasLtMatmulHeuristicResult_t, reference::GemmCase::most_algorithms> results_{};
  cublasLtMatmulHeuristicResult_t checked_{};
  std::vector<Buffer> tables_;
  std::shared_ptr<const std::vector<std::byte>> last_bytes_;
  Interpreter interpreter_;
};

Stage::Stage(const Device& device) : parts_(std::make_unique<Parts>(device)) {}

Stage::~Stage() = default;

Performance Stage::perform(const Script& script, const BlasProblem& problem) {
  const auto bytes = static_cast<std::size_t>(problem.bytes(Home::device));
  std::optional<Buffer> large;
  try {
    // cuBLAS may want some of its own, as for an emulation.
    if (bytes > parts_->memory.size() && bytes > parts_->device.free_bytes() / 4 * 3) return too_large;
    if (bytes > parts_->memory.size()) large.emplace(parts_->context, bytes);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::out_of_memory || cudaGetLastError() != cudaErrorMemoryAllocation) throw;
    return too_large;
  }
  Performance performance;
  try {
    Run(*parts_, script, problem, large ? large->as() : parts_->memory.as()).perform(performance);
  } catch (const Interpreter::Failure& failure) {
    (failure.is_refusal ? performance.refusal : performance.error) = failure.message;
  }
  parts_->device.finish();
  return performance;
}

}  // namespace gpuconform::kernels
