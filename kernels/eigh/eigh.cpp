#include "kernels/eigh/eigh.hpp"

#include <limits>

#include "kernels/eigh/solver.hpp"
#include "kernels/runtime/element.hpp"

namespace gpuconform::kernels {

using reference::Complex;
using reference::ComplexMatrix;
using reference::Eigenproblem;

namespace {

template <class T>
std::vector<T> packed(std::span<const Eigenproblem> problems, ComplexMatrix Eigenproblem::* which,
                      Triangle triangle) {
  constexpr double garbage = std::numeric_limits<double>::quiet_NaN();
  const std::int64_t n = (problems.front().*which).rows;
  return pack<T>(n, std::ssize(problems) * n, [&](std::int64_t i, std::int64_t column) {
    const std::int64_t j = column % n;
    return (triangle == Triangle::lower ? i >= j : i <= j) ? (problems[column / n].*which)(i, j)
                                                           : Complex(garbage, garbage);
  });
}

template <class T>
std::vector<T> first_of(const Buffer& buffer, std::int64_t count) {
  std::vector<T> content(static_cast<std::size_t>(count));
  buffer.download(std::as_writable_bytes(std::span(content)));
  return content;
}

}  // namespace

struct EighStream::Memory {
  explicit Memory(const Context& context)
      : a(context), b(context), values(context), info(context), workspace(context) {}

  ReusedBuffer a;
  ReusedBuffer b;
  ReusedBuffer values;
  ReusedBuffer info;
  ReusedBuffer workspace;
};

EighStream::EighStream(const Device& device)
    : device_(&device), memory_(std::make_unique<Memory>(device.context())) {}

EighStream::~EighStream() = default;

EighRun EighStream::solve(const EighMethod& method, std::span<const Eigenproblem> problems) {
  const Eigenproblem& first = problems.front();
  const std::int64_t n = first.a.rows;
  const std::int64_t members = std::ssize(problems);
  return with_type(first.element, [&]<class T>(T /*tag*/) {
    const auto upload = [&](ReusedBuffer& memory, auto which) -> const Buffer& {
      return memory.holding(packed<T>(problems, which, method.triangle));
    };
    const Buffer& a = upload(memory_->a, &Eigenproblem::a);
    const Buffer& values =
        memory_->values.poisoned(static_cast<std::size_t>(members * n) * sizeof(RealOf<T>));
    const Buffer& info = memory_->info.poisoned(problems.size() * sizeof(int));
    const Eigensolver::Arrays arrays{
        a.as(), values.as(), info.as<int>(),
        first.is_generalized() ? upload(memory_->b, &Eigenproblem::b).as() : nullptr};

    Eigensolver solver(device_->context(), memory_->workspace, method, first.element, n, members);
    solver.prepare(arrays);
    const Timer timer(device_->context());

    timer.time([&] { solver.solve(arrays); });

    EighRun run{.seconds = timer.seconds()};
    const bool with_vectors = method.jobz == reference::Jobz::vectors;
    const auto w = first_of<RealOf<T>>(values, members * n);
    const auto v = with_vectors ? first_of<T>(a, members * n * n) : std::vector<T>();
    for (std::int64_t member = 0; const int status : first_of<int>(info, members)) {
      reference::EighResult& answer = run.answers.emplace_back();
      answer.info = status;
      answer.values.assign(w.begin() + member * n, w.begin() + (member + 1) * n);
      if (with_vectors) answer.vectors = unpack(v.data() + member * n * n, n, n);
      ++member;
    }
    return run;
  });
}

}  // namespace gpuconform::kernels
