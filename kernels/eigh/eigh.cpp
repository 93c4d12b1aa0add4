#include "kernels/eigh/eigh.hpp"

#include <sys/resource.h>

#include <limits>

#include "kernels/eigh/solver.hpp"

namespace gpuconform::kernels {

using reference::Complex;
using reference::ComplexMatrix;
using reference::Eigenproblem;

namespace {

long preemptions() {
  rusage usage{};
  return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

template <class Real>
std::vector<Real> packed(std::span<const Eigenproblem> problems, ComplexMatrix Eigenproblem::* which,
                         Triangle triangle) {
  constexpr double garbage = std::numeric_limits<double>::quiet_NaN();
  const std::int64_t n = (problems.front().*which).rows;
  const std::int64_t parts = is_complex(problems.front().element) ? 2 : 1;
  std::vector<Real> numbers(problems.size() * static_cast<std::size_t>(n * n * parts));
  reference::for_each_column(n, std::ssize(problems) * n, [&](std::int64_t column) {
    const ComplexMatrix& matrix = problems[column / n].*which;
    for (std::int64_t i = 0, j = column % n; i < n; ++i) {
      const Complex z =
          (triangle == Triangle::lower ? i >= j : i <= j) ? matrix(i, j) : Complex(garbage, garbage);
      numbers[(column * n + i) * parts] = static_cast<Real>(z.real());
      if (parts == 2) numbers[(column * n + i) * parts + 1] = static_cast<Real>(z.imag());
    }
  });
  return numbers;
}

template <class Real>
EighRun solve(Context& context, const EighMethod& method, std::span<const Eigenproblem> problems) {
  const Eigenproblem& first = problems.front();
  const std::int64_t n = first.a.rows;
  const Buffer a(context, packed<Real>(problems, &Eigenproblem::a, method.triangle));
  const Buffer b(context, packed<Real>(problems, &Eigenproblem::b, method.triangle));
  const Buffer values(context, problems.size() * static_cast<std::size_t>(n) * sizeof(Real));
  const Buffer info(context, problems.size() * sizeof(int));
  const Eigensolver::Arrays arrays{a.as(), values.as(), info.as<int>(),
                                   first.is_generalized() ? b.as() : nullptr};

  Eigensolver solver(context, method, first.element, n, std::ssize(problems));
  solver.prepare(arrays);
  const Timer timer(context);
  const long earlier = preemptions();
  timer.time([&] { solver.solve(arrays); });
  const bool preempted = preemptions() != earlier;

  EighRun run{.seconds = timer.seconds(), .preempted = preempted};
  const bool with_vectors = method.wanted == reference::Wanted::vectors;
  const auto w = values.to_vector<Real>();
  const auto v = with_vectors ? a.to_vector<Real>() : std::vector<Real>();
  for (std::int64_t member = 0; const int status : info.to_vector<int>()) {
    reference::Eigenanswer& answer = run.answers.emplace_back();
    answer.info = status;
    answer.values.assign(w.begin() + member * n, w.begin() + (member + 1) * n);
    if (with_vectors) {
      answer.vectors = ComplexMatrix::from(n, n, [&](auto i, auto j) {
        const std::int64_t index = (member * n + j) * n + i;
        return is_complex(first.element) ? Complex(v[2 * index], v[2 * index + 1]) : Complex(v[index]);
      });
    }
    ++member;
  }
  return run;
}

}  // namespace

EighRun eigh(const Device& device, const EighMethod& method, std::span<const Eigenproblem> problems) {
  return (is_single(problems.front().element) ? solve<float> : solve<double>)(device.context(), method,
                                                                              problems);
}

}  // namespace gpuconform::kernels
