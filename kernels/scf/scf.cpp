#include "kernels/scf/scf.hpp"

#include <deque>
#include <numeric>

#include "kernels/blas/gemm.hpp"
#include "kernels/eigh/solver.hpp"
#include "kernels/scf/elementwise.hpp"

namespace gpuconform::kernels {
namespace {

using reference::ScfProblem;

template <class T>
class TypedLoop : public ScfLoop {
 public:
  TypedLoop(Context& context, const ScfProblem& problem, reference::Element element, Solver solver)
      : context_(context),
        n_(static_cast<int>(problem.n)),
        batch_(static_cast<int>(problem.batch)),
        steps_(problem.steps),
        kernels_{context, problem.loop == reference::Loop::accumulating, n_, batch_},
        workspace_(context),
        solver_(context, workspace_, {solver}, element, problem.n, problem.batch),
        start_(constant(problem.start)) {
    const T* input = constant(problem.inputs);
    for (const reference::Layer& layer : problem.layers) {
      const auto width = static_cast<int>(layer.weights.rows);
      const bool is_last = &layer == &problem.layers.back();
      layers_.push_back({static_cast<int>(layer.weights.columns), width, constant(layer.weights),
                         constant(layer.bias), input, &scratch(width * columns()),
                         is_last ? nullptr : array(width * columns()), array(width * columns()),
                         &scratch(std::ssize(layer.weights.elements) + width)});
      input = layers_.back().outputs;
    }
    solver_.prepare(solver_arrays(0));
    context.handle<Cublas>();
  }

  double run() override {
    for (const Buffer& buffer : scratch_) buffer.fill(reference::poison);
    status_.fill(reference::poison);
    timer_.time([&] {
      network_forward();
      loop_forward();
      loop_backward();
      network_backward();
    });
    return timer_.seconds();
  }

  [[nodiscard]] reference::ScfAnswer answer() const override {
    const auto losses = fetch(losses_);
    reference::ScfAnswer answer{std::accumulate(losses.begin(), losses.end(), 0.0) / batch_,
                                {},
                                by_step(densities_),
                                by_step(adjoints_)};
    if (layers_.empty()) answer.gradient = fetch(gradient_);
    for (const Layer& layer : layers_)
      std::ranges::copy(fetch(*layer.gradient), std::back_inserter(answer.gradient));
    return answer;
  }

  [[nodiscard]] std::vector<int> solver_status() const override { return status_.to_vector<int>(); }

 private:
  struct Layer {
    int inputs;
    int width;
    const T* weights;
    const T* bias;
    const T* input;
    const Buffer* sums;
    T* outputs;
    T* adjoint;
    const Buffer* gradient;  // by the weights, then by the bias
  };

  // One n x n matrix for each member.
  template <class U>
  [[nodiscard]] MatrixView<U> square(U* first) const {
    return {first, n_, static_cast<long long>(n_) * n_};
  }

  void network_forward() {
    for (const Layer& layer : layers_) {
      T* sums = layer.sums->template as<T>();
      gemm<T>(context_, {layer.width, n_ * batch_, layer.inputs}, 1, {layer.weights, layer.width},
              {layer.input, layer.inputs}, {sums, layer.width});
      kernels_.activate(layer.width, layer.bias, sums, layer.outputs);
    }
  }

  void loop_forward() {
    kernels_.begin(start_, layers_.empty() ? nullptr : layers_.back().sums->template as<T>(), h_, f_,
                   vectors_);
    for (std::int64_t step = 0; step < steps_; ++step) {
      solver_.solve(solver_arrays(step));
      const auto occupied = square<const T>(vectors_ + step * size());
      gemm<T>(context_, {n_, n_, n_ / 2, batch_}, 2, occupied, occupied.transposed(), square(density(step)));
      kernels_.advance(h_, density(step), f_, step + 1 < steps_ ? vectors_ + (step + 1) * size() : nullptr);
    }
    kernels_.finish(f_, density(steps_ - 1), losses_.as<T>(), gradient_.as<T>());
  }

  void loop_backward() {
    const int filled = n_ / 2;
    const int unfilled = n_ - filled;
    const T* by_f = density(steps_ - 1);
    for (std::int64_t step = steps_ - 1; step >= 0; --step) {
      const auto occupied = square<const T>(vectors_ + step * size());
      const auto empty = square(occupied.data + std::int64_t{filled} * n_);
      kernels_.by_density(density(step), by_f, step + 1 == steps_ ? f_ : nullptr, first_);
      gemm<T>(context_, {n_, filled, n_, batch_}, 1, square<const T>(first_), occupied, square(second_));
      gemm<T>(context_, {unfilled, filled, n_, batch_}, 1, empty.transposed(), square<const T>(second_),
              square(first_));
      kernels_.divide_by_gaps(levels_ + step * columns(), first_);
      gemm<T>(context_, {n_, filled, unfilled, batch_}, 1, empty, square<const T>(first_), square(second_));
      gemm<T>(context_, {n_, n_, filled, batch_}, 1, square<const T>(second_), occupied.transposed(),
              square(first_));
      T* adjoint = adjoints_.as<T>() + step * size();
      kernels_.gather(first_, gradient_.as<T>(), adjoint);
      by_f = adjoint;
    }
    kernels_.average(gradient_.as<T>(), layers_.empty() ? nullptr : layers_.back().adjoint);
  }

  void network_backward() {
    for (std::size_t l = layers_.size(); l-- > 0;) {
      const Layer& layer = layers_[l];
      const MatrixView<const T> adjoint{layer.adjoint, layer.width};
      T* gradient = layer.gradient->template as<T>();
      gemm<T>(context_, {layer.width, layer.inputs, n_ * batch_}, 1, adjoint,
              {layer.input, layer.inputs, 0, CUBLAS_OP_T}, {gradient, layer.width});
      kernels_.sum_columns(layer.width, layer.adjoint, gradient + std::int64_t{layer.width} * layer.inputs);
      if (l == 0) break;
      const Layer& below = layers_[l - 1];
      gemm<T>(context_, {layer.inputs, n_ * batch_, layer.width}, 1,
              {layer.weights, layer.width, 0, CUBLAS_OP_T}, adjoint, {below.adjoint, below.width});
      kernels_.through_gelu(below.width, below.sums->template as<T>(), below.adjoint);
    }
  }

  [[nodiscard]] std::int64_t columns() const { return std::int64_t{n_} * batch_; }
  [[nodiscard]] std::int64_t size() const { return n_ * columns(); }
  [[nodiscard]] T* density(std::int64_t step) const { return densities_.as<T>() + step * size(); }
  [[nodiscard]] Eigensolver::Arrays solver_arrays(std::int64_t step) const {
    return {vectors_ + step * size(), levels_ + step * columns(), status_.as<int>() + step * batch_};
  }

  const T* constant(const reference::Matrix& matrix) {
    return constants_.emplace_back(context_, std::vector<T>(matrix.elements.begin(), matrix.elements.end()))
        .template as<T>();
  }
  const Buffer& scratch(std::int64_t count) {
    return scratch_.emplace_back(context_, static_cast<std::size_t>(count) * sizeof(T));
  }
  T* array(std::int64_t count) { return scratch(count).template as<T>(); }

  static std::vector<double> fetch(const Buffer& buffer) {
    const auto numbers = buffer.to_vector<T>();
    return {numbers.begin(), numbers.end()};
  }
  [[nodiscard]] std::vector<std::vector<double>> by_step(const Buffer& buffer) const {
    const auto all = fetch(buffer);
    std::vector<std::vector<double>> steps;
    for (auto first = all.begin(); first != all.end(); first += size())
      steps.emplace_back(first, first + size());
    return steps;
  }

  Context& context_;
  int n_;
  int batch_;
  std::int64_t steps_;
  Elementwise<T> kernels_;
  ReusedBuffer workspace_;
  Eigensolver solver_;
  Timer timer_{context_};
  std::deque<Buffer> constants_;
  std::deque<Buffer> scratch_;
  Buffer status_{context_, static_cast<std::size_t>(steps_* batch_) * sizeof(int)};
  const T* start_;
  T* h_ = array(size());
  T* f_ = array(size());
  T* first_ = array(size());
  T* second_ = array(size());
  T* vectors_ = array(steps_ * size());
  T* levels_ = array(steps_ * columns());
  const Buffer& densities_ = scratch(steps_ * size());
  const Buffer& adjoints_ = scratch(steps_ * size());
  const Buffer& gradient_ = scratch(size());
  const Buffer& losses_ = scratch(batch_);
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<ScfLoop> ScfLoop::make(const Device& device, const ScfProblem& problem,
                                       reference::Element element, Solver solver) {
  if (is_single(element))
    return std::make_unique<TypedLoop<float>>(device.context(), problem, element, solver);
  return std::make_unique<TypedLoop<double>>(device.context(), problem, element, solver);
}

}  // namespace gpuconform::kernels
