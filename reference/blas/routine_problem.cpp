// The operands of a BLAS routine, and its answer.
#include <map>
#include <memory>

#include "reference/blas/routine_case.hpp"
#include "reference/blas/sums.hpp"

namespace gpuconform::reference {
namespace {

using R = RoutineCase;
using Complex = std::complex<double>;
using Kind = Routine::Kind;
using Structure = Routine::Structure;
using Expected = std::function<Expectation(const Index&)>;

// Values are at most 2, so that with this many terms every sum is exact in fp32.
constexpr std::int64_t most_terms = 1 << 17;

Complex conjugated_if(bool condition, Complex value) { return condition ? std::conj(value) : value; }

// Its rows as columns, with the same values.
Array as_columns(Array array) {
  std::swap(array.rows, array.columns);
  array.values.down_columns = !array.values.down_columns;
  return array;
}

class Call {
 public:
  explicit Call(const R& call)
      : r_(call), routine_(*call.routine), alpha_(value_of(call.alpha)), beta_(value_of(call.beta)) {
    for (std::uint32_t key = 0; const char* name : {"A", "B", "C", "x", "y"}) {
      if (routine_.takes(name)) arrays_[name] = array_of(name, key);
      ++key;
    }
    if (!routine_.takes("beta")) beta_ = routine_.kind == Kind::update ? 1 : 0;
    switch (routine_.kind) {
      case Kind::product:
      case Kind::triangular:
      case Kind::solve: multiply(); break;
      case Kind::update: update(); break;
      case Kind::geam: add_matrices(); break;
      case Kind::dgmm: scale_matrix(); break;
      default: routine_.takes("result") ? reduce() : combine_vectors();
    }
  }

  [[nodiscard]] BlasProblem problem() const {
    BlasProblem problem;
    for (const auto& [name, array] : arrays_) {
      const auto expected = expected_.find(name);
      problem.add({name, array, expected == expected_.end() ? Expected() : expected->second,
                   name == "result" ? r_.scalars : BlasOperand::Home::device});
    }
    const auto add = [&](const char* name, unsigned real_flag, Complex value) {
      if (routine_.takes(name))
        problem.add({name,
                     constant(r_.number(), r_.is_complex() && !routine_.has(real_flag), value),
                     {},
                     r_.scalars});
    };
    add("alpha", Routine::real_alpha, alpha_);
    add("beta", Routine::real_beta, beta_);
    return problem;
  }

 private:
  [[nodiscard]] Array array_of(std::string_view name, std::uint32_t key) const {
    const Placement placed = placement_of(r_, name);
    Array array = laid_out({.number = r_.number(),
                            .is_complex = r_.is_complex(),
                            .values = {.kind = Values::Kind::drawn, .key = key, .most = 2}},
                           placed.extents, placed.contiguous, placed.spacing);
    if (name == "x" || name == "y") {
      array.values.down_columns = routine_.kind != Kind::update;
      array.leading = name == "x" ? r_.incx : r_.incy;
      if (array.leading < 0) array.first = std::max<std::int64_t>(array.rows - 1, 0) * array.row_step;
      array.row_step = array.leading;
    }
    if (name == (routine_.kind == Kind::update ? "C" : "A")) give_structure(array);
    return array;
  }

  void give_structure(Array& array) const {
    const bool is_band = routine_.storage == Routine::Storage::band;
    const bool is_lower = r_.uplo == R::Uplo::lower;
    if (routine_.structure != Structure::general) {
      (is_lower ? array.above : array.below) = 0;
      if (is_band) (is_lower ? array.below : array.above) = r_.k;
    } else if (is_band) {
      array.below = r_.kl;
      array.above = r_.ku;
    }
    if (is_band) {
      array.leading = array.below + array.above + 1 + r_.pad_a;
      array.first = array.above;
      array.column_step = array.leading - 1;
      array.extent = array.leading * array.columns;
    }
    if (routine_.storage == Routine::Storage::packed) {
      array.packing = is_lower ? Array::Packing::lower : Array::Packing::upper;
      array.extent = array.rows * (array.rows + 1) / 2;
    }
    if (r_.diag == R::Diag::unit) (is_lower ? array.above : array.below) = -1;
    if (routine_.structure == Structure::hermitian) array.values.diagonal = Values::Diagonal::real;
    if (routine_.kind == Kind::solve) array.values.diagonal = Values::Diagonal::invertible;
  }

  // A, or its inverse, as a whole matrix. With D its diagonal and N the rest, the inverse is 1/D - 1/D N 1/D.
  [[nodiscard]] auto whole_a() const {
    return [a = arrays_.at("A"), structure = routine_.structure, inverts = routine_.kind == Kind::solve](
               std::int64_t i, std::int64_t j) -> Complex {
      const auto diagonal = [&](std::int64_t at) { return a.has({at, at}) ? a.value({at, at}, 0) : 1; };
      if (i == j && (inverts || !a.has({i, i}))) return 1 / diagonal(i);
      if (a.has({i, j})) return complex_value(a, {i, j}) * (inverts ? -1 / (diagonal(i) * diagonal(j)) : 1);
      const bool is_mirrored = structure == Structure::symmetric || structure == Structure::hermitian;
      return is_mirrored && a.has({j, i})
                 ? conjugated_if(structure == Structure::hermitian, complex_value(a, {j, i}))
                 : 0;
    };
  }

  [[nodiscard]] Side structured_a() const {
    Array shape = arrays_.at("A");
    if (r_.trans != Op::n) std::swap(shape.rows, shape.columns);
    const bool exchanges = (r_.trans != Op::n) != (r_.side == R::Hand::right);
    return {shape, false,
            [whole = whole_a(), exchanges, conjugates = r_.trans == Op::c](std::int64_t across,
                                                                           std::int64_t along) {
              return conjugated_if(conjugates, exchanges ? whole(along, across) : whole(across, along));
            }};
  }

  // What the documentation says need not be valid holds NaN.
  void spoil_if(bool condition, const char* name) {
    if (condition) arrays_.at(name).values.kind = Values::Kind::unset;
  }

  // output = sum + beta output.
  void expect(const char* output, std::int64_t affordable, const Expected& sum) {
    Array& array = arrays_.at(output);
    array.most_judged = affordable;
    expected_[output] = [sum, before = array, beta = beta_](const Index& at) -> Expectation {
      return {sum(at).value + (beta == 0.0 ? 0 : beta * complex_value(before, at))};
    };
  }

  static void thin_for(Array& array, std::int64_t sums) {
    thin_out(array, std::max<std::int64_t>(most_terms / std::max<std::int64_t>(sums, 1), 256));
  }

  void multiply() {
    const char* const input = routine_.level == 2 ? "x" : "B";
    const char* const output = routine_.takes("y") ? "y" : (routine_.takes("C") ? "C" : input);
    Array& b = arrays_.at(input);
    b.values.down_columns = r_.side == R::Hand::left;
    b.values.period = 59;
    const Side other{b, r_.transb == Op::c};
    const bool is_plain = !routine_.is_structured();
    if (is_plain) thin_for(arrays_.at("A"), Side{arrays_.at("A")}.lines() * other.lines());
    const Side a = is_plain ? Side{arrays_.at("A"), r_.trans == Op::c} : structured_a();
    const auto sums = std::make_shared<Sums>(r_.side == R::Hand::left ? Sums(a, other) : Sums(other, a));
    expect(output, sums->affordable(),
           [sums, alpha = alpha_](const Index& at) { return Expectation{alpha * (*sums)(at)}; });
    spoil_if(output != input && beta_ == 0.0, output);
    for (const char* name : {"A", input}) spoil_if(routine_.kind != Kind::product && alpha_ == 0.0, name);
  }

  void update() {
    Array& first = arrays_.at(routine_.level == 2 ? "x" : "A");
    thin_for(first, Side{first}.lines() * Side{first}.lines());
    const char* const second_name = routine_.level == 2 ? "y" : "B";
    Array& second = routine_.takes(second_name) ? arrays_.at(second_name) : first;
    // syrkx and herkx need a product that is symmetric.
    if (routine_.structure != Structure::general && !routine_.has(Routine::twice))
      second.values = first.values;
    const bool is_hermitian = routine_.structure == Structure::hermitian;
    const auto sums_of = [&](const Array& left, const Array& right) {
      return std::make_shared<Sums>(
          Side{left, r_.trans == Op::c},
          Side{as_columns(right), (is_hermitian || routine_.has(Routine::conjugates)) && r_.trans != Op::c});
    };
    const auto sums = sums_of(first, second);
    const auto mirrored = routine_.has(Routine::twice) ? sums_of(second, first) : nullptr;
    expect("C", sums->affordable(), [sums, mirrored, is_hermitian, alpha = alpha_](const Index& at) {
      return Expectation{alpha * (*sums)(at) +
                         (mirrored ? conjugated_if(is_hermitian, alpha) * (*mirrored)(at) : 0)};
    });
    spoil_if(beta_ == 0.0, "C");
  }

  void add_matrices() {
    expected_["C"] = [r = r_, a = arrays_.at("A"), b = arrays_.at("B")](const Index& at) -> Expectation {
      return {value_of(r.alpha) * conjugated_if(r.trans == Op::c, complex_value(a, at)) +
              value_of(r.beta) * conjugated_if(r.transb == Op::c, complex_value(b, at))};
    };
    spoil_if(alpha_ == 0.0, "A");
    spoil_if(beta_ == 0.0, "B");
    spoil_if(true, "C");
  }

  void scale_matrix() {
    expected_["C"] = [side = r_.side, a = arrays_.at("A"),
                      x = arrays_.at("x")](const Index& at) -> Expectation {
      return {complex_value(a, at) * complex_value(x, {side == R::Hand::left ? at.row : at.column})};
    };
    spoil_if(true, "C");
  }

  void combine_vectors() {
    const Array x = arrays_.at("x");
    const Array y = routine_.takes("y") ? arrays_.at("y") : x;
    const auto combine = [&](const char* output, Complex of_x, Complex of_y) {
      expected_[output] = [=](const Index& at) {
        return Expectation{of_x * complex_value(x, at) + of_y * complex_value(y, at)};
      };
    };
    if (routine_.kind == Kind::axpy) combine("y", alpha_, 1);
    if (routine_.kind == Kind::scal) combine("x", alpha_, 0);
    if (routine_.kind == Kind::copy || routine_.kind == Kind::swap) combine("y", 1, 0);
    if (routine_.kind == Kind::swap) combine("x", 0, 1);
    if (routine_.kind != Kind::rot) return;
    // beta is the cosine, and alpha the sine.
    combine("x", beta_, alpha_);
    combine("y", -std::conj(alpha_), beta_);
  }

  static Expectation reduction(Kind kind, const Array& x) {
    double sum = 0;
    double extreme = kind == Kind::amin ? std::numeric_limits<double>::infinity() : -1;
    double terms = 0;
    std::int64_t place = 0;
    for_each_term(x, 0, [&](std::int64_t along) {
      const Complex value = complex_value(x, {along});
      const double magnitude = std::abs(value.real()) + std::abs(value.imag());
      sum += kind == Kind::nrm2 ? std::norm(value) : magnitude;
      terms += x.parts();
      if (kind == Kind::amin ? magnitude < extreme : magnitude > extreme)
        std::tie(extreme, place) = std::pair(magnitude, along + 1);
    });
    if (kind == Kind::asum) return {sum};
    // A scaled sum of squares may round in each step.
    if (kind == Kind::nrm2)
      return {std::sqrt(sum), std::sqrt(sum) * (terms + 8) * power_of_two(-encoding(x.number).fraction_bits)};
    return {static_cast<double>(place)};
  }

  void reduce() {
    Array& x = arrays_.at("x");
    const Kind kind = routine_.kind;
    Array& result =
        arrays_["result"] = {.number = r_.number(), .is_complex = kind == Kind::dot && r_.is_complex()};
    if (kind != Kind::amin) thin_out(x, kind == Kind::nrm2 ? 1024 : most_terms);
    if (kind == Kind::amax || kind == Kind::amin) {
      result.number = r_.interface == Interface::wide ? Number::i64 : Number::i32;
      x.values.most = 1 << 18;
    }
    if (kind != Kind::dot) {
      expected_["result"] = [kind, vector = x](const Index&) { return reduction(kind, vector); };
      return;
    }
    const auto sums =
        std::make_shared<Sums>(Side{as_columns(x), routine_.has(Routine::conjugates)}, Side{arrays_.at("y")});
    expected_["result"] = [sums](const Index& at) { return Expectation{(*sums)(at)}; };
  }

  R r_;
  const Routine& routine_;
  Complex alpha_;
  Complex beta_;
  std::map<std::string, Array> arrays_;
  std::map<std::string, Expected> expected_;
};

}  // namespace

BlasProblem problem_of(const RoutineCase& call) { return Call(call).problem(); }

}  // namespace gpuconform::reference
