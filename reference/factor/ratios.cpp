#include "reference/factor/ratios.hpp"

#include <memory>

#include "reference/eigh/judge.hpp"
#include "support/text.hpp"

namespace gpuconform::reference {
namespace {

using F = FactorCase;
using enum F::Routine;

// One member of the batch, before the call and after it.
class Member {
 public:
  Member(const F& call, const std::map<std::string, MatrixOperand>& matrices, const Image& before,
         const Image& after, std::int64_t index)
      : f(call),
        m(f.rows()),
        n(f.n),
        k(std::min(m, n)),
        matrices_(matrices),
        before_(before),
        after_(after),
        index_(index) {}

  [[nodiscard]] Term given(const std::string& name) const {
    return matrices_.at(name).given(before_, index_);
  }
  [[nodiscard]] Term answer(const std::string& name) const {
    return matrices_.at(name).answer(after_, index_);
  }
  [[nodiscard]] bool has_trouble() const { return f.trouble != F::Trouble::none && index_ + 1 == f.batch; }

  // The triangle that the call was told of, as a lower one.
  [[nodiscard]] Term lower(const Term& a, std::int64_t highest = 0) const {
    return part(f.upper ? adjoint(a) : a, n, n, -n, highest);
  }
  [[nodiscard]] Term input(const std::string& name = "A") const {
    const Term a = given(name);
    return f.is_cholesky() || f.is_eigh() ? lower(a) + adjoint(lower(a, -1)) : a;
  }
  // Below the least normal number, errors are absolute.
  [[nodiscard]] double size_of(const Term& a) const { return std::max(norm(a), least_normal(f.type)); }

  // `scale` is what the difference would be if nothing of the answer were right.
  [[nodiscard]] Measure ratio(const std::string& name, const Term& difference, double scale) const {
    const double unit = static_cast<double>(std::max(m, n)) * epsilon(f.type);
    const double relative = norm(difference) / scale;
    return {name,
            format("the relative error ({}) is {}, where {} is allowed{}", name, rounded(relative),
                   rounded(ratio_limit * unit), where()),
            relative,
            ratio_limit * unit,
            format("norm({}) / {:e}", difference.source, scale),
            true};
  }
  [[nodiscard]] Measure orthogonality(const Term& q) const {
    return ratio("orthogonality", adjoint(q) * q - eye(q.value.columns, q.value.columns), 1);
  }
  [[nodiscard]] Measure info(std::int64_t expected) const {
    Measure measure =
        measure_element(matrices_.at("info").operand, index_, after_, static_cast<double>(expected));
    measure.symptom = "info";
    return measure;
  }
  // A fact about one term, for which no library call gives a number.
  [[nodiscard]] Measure fact(const std::string& symptom, bool holds, const std::string& otherwise,
                             const std::string& source) const {
    return {symptom, otherwise + where(), holds ? 0.0 : 1.0, 0, format("!({})", source)};
  }

  const F& f;
  const std::int64_t m;
  const std::int64_t n;
  const std::int64_t k;

 private:
  [[nodiscard]] std::string where() const { return f.batch > 1 ? format(", in member {}", index_) : ""; }

  const std::map<std::string, MatrixOperand>& matrices_;
  const Image& before_;
  const Image& after_;
  std::int64_t index_;
};

// Nothing, if the property does not apply to this member.
using Property = std::optional<Measure> (*)(const Member&);

bool has_nan(const Member& x) { return x.has_trouble() && x.f.trouble == F::Trouble::nan; }

std::optional<Measure> nan_shows(const Member& x) {
  if (!has_nan(x)) return {};
  const Term factors = x.f.is_cholesky() ? x.lower(x.answer("A")) : x.answer("A");
  const Term info = x.answer("info");
  return x.fact("lost NaN", std::isnan(norm(factors)) || info.value(0, 0).real() > 0,
                "the NaN of the input shows neither in the factors nor in info",
                format("std::isnan(norm({})) || {}(0, 0).real() > 0", factors.source, info.source));
}

// Cholesky's method stops at the first bad minor. LU goes on, and tells the first pivot that is zero.
std::optional<Measure> info_is_right(const Member& x) {
  if (has_nan(x)) return {};
  if (x.has_trouble()) return x.info(x.f.at + 1);
  if (x.f.routine != getrf) return x.info(0);
  const Term factors = x.answer("A");
  for (std::int64_t i = 0; i < x.k; ++i) {
    if (factors.value(i, i) == 0.0) return x.info(i + 1);
  }
  return x.info(0);
}

std::optional<Measure> cholesky_residual(const Member& x) {
  if (x.has_trouble()) return {};
  const Term a = x.input();
  const Term l = x.lower(x.answer("A"));
  return x.ratio("residual", l * adjoint(l) - a, x.size_of(a));
}

std::optional<Measure> pivots_are_rows(const Member& x) {
  if (has_nan(x)) return {};
  const Term pivots = x.answer("pivots");
  const auto is_row = [&](Complex row) { return row.real() >= 1 && row.real() <= static_cast<double>(x.m); };
  return x.fact("pivots", std::ranges::all_of(pivots.value.elements, is_row),
                "a pivot is no row of the matrix", format("within({}, 1, {})", pivots.source, x.m));
}

std::optional<Measure> lu_residual(const Member& x) {
  if (has_nan(x)) return {};
  const Term a = x.input();
  const Term lu = x.answer("A");
  const Term product = (part(lu, x.m, x.k, -x.m, -1) + eye(x.m, x.k)) * part(lu, x.k, x.n, 0, x.n);
  return x.ratio("residual", product - pivoted(a, x.answer("pivots")), x.size_of(a));
}

std::optional<Measure> qr_residual(const Member& x) {
  if (has_nan(x)) return {};
  const Term a = x.input();
  return x.ratio("residual", x.answer("Q") * part(x.answer("A"), x.k, x.n, 0, x.n) - a, x.size_of(a));
}

std::optional<Measure> q_is_orthogonal(const Member& x) {
  return has_nan(x) ? std::nullopt : std::optional(x.orthogonality(x.answer("Q")));
}

std::optional<Measure> solve_residual(const Member& x) {
  Term a = x.input();
  if (x.f.trans != Op::n) a = x.f.trans == Op::c ? adjoint(a) : transposed(a);
  const Term solution = x.answer("B");
  // An infinite solution must not excuse its own residual.
  const double size = std::isfinite(norm(solution)) ? norm(solution) : 1;
  return x.ratio("residual", a * solution - x.given("B"),
                 std::max(x.size_of(a) * size, least_normal(x.f.type)));
}

std::optional<Measure> values_are_ordered(const Member& x) {
  const Term values = x.answer("W");
  const double sign = x.f.is_svd() ? -1 : 1;
  const bool holds =
      std::ranges::is_sorted(values.value.elements, {}, [&](Complex w) { return sign * w.real(); });
  return x.fact("order", holds, "the values are out of order", format("sorted({}, {})", values.source, sign));
}

// A negated value with a negated vector would have no residual.
std::optional<Measure> last_value_is_not_negative(const Member& x) {
  if (x.k == 0) return {};
  const Term values = x.answer("W");
  const double least =
      -ratio_limit * static_cast<double>(std::max(x.m, x.n)) * epsilon(x.f.type) * x.size_of(x.input());
  return x.fact("sign", !(values.value(x.k - 1, 0).real() < least), "a singular value is negative",
                format("!({}({}, 0).real() < {:e})", values.source, x.k - 1, least));
}

// By Weyl's inequality. The norm of a row is its largest element.
std::optional<Measure> values_are_right(const Member& x) {
  if (x.f.is_svd() && x.f.vectors != F::Vectors::none) return {};
  return x.ratio(x.f.is_svd() ? "singular values" : "eigenvalues",
                 transposed(x.answer("W") - x.given("expected")), x.size_of(x.input()));
}

// gesvd returns V^H, and the other drivers V.
Term right_vectors(const Member& x) { return x.f.routine == gesvd ? adjoint(x.answer("V")) : x.answer("V"); }

std::optional<Measure> u_is_orthogonal(const Member& x) {
  return x.f.vectors == F::Vectors::none ? std::nullopt : std::optional(x.orthogonality(x.answer("U")));
}

std::optional<Measure> v_is_orthogonal(const Member& x) {
  return x.f.vectors == F::Vectors::none ? std::nullopt : std::optional(x.orthogonality(right_vectors(x)));
}

std::optional<Measure> svd_residual(const Member& x) {
  if (x.f.vectors == F::Vectors::none) return {};
  const Term a = x.input();
  const Term u = part(x.answer("U"), x.m, x.k, -x.m, x.k);
  const Term v = part(right_vectors(x), x.n, x.k, -x.n, x.k);
  return x.ratio("residual", u * diagonal(x.answer("W")) * adjoint(v) - a, x.size_of(a));
}

Term eigenvectors(const Member& x) {
  return is_complex(x.f.type) ? x.answer("V") : unpacked(x.answer("V"), x.answer("W"));
}

std::optional<Measure> vectors_have_length_1(const Member& x) {
  const Term v = eigenvectors(x);
  return x.ratio("length", part(adjoint(v) * v, x.n, x.n, 0, 0) - eye(x.n, x.n), 1);
}

std::optional<Measure> geev_residual(const Member& x) {
  const Term a = x.input();
  const Term v = eigenvectors(x);
  return x.ratio("residual", a * v - v * diagonal(x.answer("W")), x.size_of(a) * norm(v));
}

// One right pair, given n times, would have no residual.
std::optional<Measure> values_sum_to_trace(const Member& x) {
  const Term a = x.input();
  const Term sum = ones(1, x.n) * (part(a, x.n, x.n, 0, 0) - diagonal(x.answer("W"))) * ones(x.n, 1);
  return x.ratio("trace", sum, x.size_of(a) * static_cast<double>(x.n));
}

std::optional<Measure> eigenvectors_are_orthogonal(const Member& x) {
  if (x.f.vectors == F::Vectors::none) return {};
  const Term v = x.answer("A");
  if (x.f.routine != sygvd) return x.orthogonality(v);
  return x.ratio("orthogonality", adjoint(v) * x.input("B") * v - eye(x.n, x.n), 1);
}

std::optional<Measure> eigh_residual(const Member& x) {
  if (x.f.vectors == F::Vectors::none) return {};
  const Term a = x.input();
  const Term v = x.answer("A");
  const Term vw = v * diagonal(x.answer("W"));
  if (x.f.routine != sygvd) return x.ratio("residual", vw * adjoint(v) - a, x.size_of(a));
  return x.ratio("residual", a * v - x.input("B") * vw, x.size_of(a) * norm(v));
}

std::vector<Property> properties_of(const F& f) {
  if (f.is_eigh())
    return {info_is_right, values_are_right, values_are_ordered, eigenvectors_are_orthogonal, eigh_residual};
  if (f.is_svd())
    return {info_is_right,   values_are_right, values_are_ordered, last_value_is_not_negative,
            u_is_orthogonal, v_is_orthogonal,  svd_residual};
  if (f.is_solve()) return {info_is_right, solve_residual};
  if (f.routine == geev) return {info_is_right, vectors_have_length_1, geev_residual, values_sum_to_trace};
  if (f.routine == geqrf) return {nan_shows, info_is_right, q_is_orthogonal, qr_residual};
  if (f.routine == getrf) return {nan_shows, pivots_are_rows, lu_residual, info_is_right};
  return {nan_shows, info_is_right, cholesky_residual};
}

}  // namespace

void add_ratios(const F& call, std::map<std::string, MatrixOperand> matrices, CallProblem& problem) {
  const auto shared = std::make_shared<const decltype(matrices)>(std::move(matrices));
  for (std::int64_t member = 0; member < call.batch; ++member) {
    for (const Property property : properties_of(call)) {
      problem.add_test([=](const Image& before, const Image& after) {
        return property(Member(call, *shared, before, after, member)).value_or(Measure());
      });
    }
  }
}

}  // namespace gpuconform::reference
