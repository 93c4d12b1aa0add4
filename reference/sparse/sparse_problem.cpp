// The inputs are whole numbers, so that every sum is exact in the compute type, in any order.
#include <map>

#include "reference/sparse/structure.hpp"

namespace gpuconform::reference {
namespace {

using S = SparseCase;
using enum S::Routine;
using Numbers = std::vector<Complex>;

constexpr Complex gap = CallProblem::gap;

// A batch of matrices, as the call is given it.
struct Dense {
  Array layout;
  Numbers values;

  Complex& operator()(std::int64_t i, std::int64_t j, std::int64_t member = 0) {
    return values[layout.offset({i, j, member})];
  }
  Complex under(Op op, std::int64_t i, std::int64_t j, std::int64_t member = 0) {
    if (op == Op::n) return (*this)(i, j, member);
    return op == Op::c ? std::conj((*this)(j, i, member)) : (*this)(j, i, member);
  }
};

struct Sparse {
  Extents extents;
  S::Storage storage;
  Structure structure;
  Numbers values;

  // Calls `visit(row, column, member, value)` for each entry of op(A).
  void for_each(Op op, const auto& visit) const {
    const std::int64_t slots = std::ssize(structure.slots);
    for (std::int64_t e = 0; e < std::ssize(values); ++e) {
      if (const std::optional<Place>& at = structure.slots[e % slots])
        visit(op == Op::n ? at->row : at->column, op == Op::n ? at->column : at->row, e / slots,
              op == Op::c ? std::conj(values[e]) : values[e]);
    }
  }
};

// Those of one element of a real output that is narrower than the compute type.
struct Terms {
  double count = 0;
  double size = 0;

  void add(Complex term) {
    count += term == 0.0 ? 0 : 1;
    size += std::abs(term.real());
  }

  // Rounded sums miss what the compute type promises. Where atomics add three terms or more, they do so in
  // some tries only, which would look like a fault of the GPU. The other elements show the defect each time.
  [[nodiscard]] CallProblem::Leeway leeway(Number output, bool has_one_order) const {
    const double u = unit_roundoff(output);
    return {size * u <= 1 ? 0 : std::expm1(2 * count * u) * size, count > 2 && !has_one_order};
  }
};

// The entries of each row or column may come in any order.
auto ranks_by_index(const CallOperand& indices, const Sparse& matrix) {
  std::vector<std::int64_t> lines;
  matrix.for_each(Op::n, [&](auto i, auto j, auto, Complex) {
    lines.push_back(matrix.storage == S::Storage::csc ? j : i);
  });
  return [indices, lines = std::move(lines)](const Image& after) {
    std::vector<std::tuple<std::int64_t, double, std::int64_t>> entries;
    for (std::int64_t e = 0; e < indices.count; ++e)
      entries.emplace_back(lines[e], indices.get(after, e).real(), e);
    std::ranges::sort(entries);
    std::vector<std::int64_t> ranks(entries.size());
    for (std::int64_t rank = 0; const auto& [line, index, e] : entries) ranks[e] = rank++;
    return ranks;
  };
}

class Builder {
 public:
  explicit Builder(const S& call) : s_(call), types_(call.type()), alpha_(value_of(call.alpha)) {
    problem_.repeats_its_bits = call.group() == S::Group::conversions;
    problem_.add_input({"alpha", types_.compute, 1, s_.scalars}, {alpha_});
    problem_.add_input({"beta", types_.compute, 1, s_.scalars}, {value_of(s_.beta)});
  }

  CallProblem build() && {
    switch (s_.routine) {
      case spmv:
      case spmm: multiply_dense(); break;
      case sddmm: sample_product(); break;
      case spgemm: multiply_sparse(); break;
      case spsv:
      case spsm: solve(); break;
      case to_dense:
      case to_sparse: convert_dense(); break;
      case csr2csc:
      case csr2coo:
      case coo2csr: convert_sparse(); break;
    }
    return std::move(problem_);
  }

 private:
  enum class Role : std::uint8_t { input, output };

  // The largest input for which no sum of the case can be rounded or overflow.
  [[nodiscard]] std::int64_t most() const {
    const Encoding compute = encoding(types_.compute.number);
    const double exact = types_.c.number == Number::f16 ? 0x1p16 - 64 : std::ldexp(1, compute.fraction_bits);
    const auto terms = static_cast<double>(s_.group() == S::Group::solves ? s_.m + 4 : s_.k + 1);
    // Each part of a complex product has two terms, and alpha and beta have a 1-norm of 3 at most.
    const double of_sums = std::sqrt(exact / (3 * types_.compute.parts() * terms));
    const double of_type = std::ldexp(1, encoding(types_.a.number).fraction_bits) - 1;
    const double small = types_.c.number == Number::bf16 ? 1 : 3;  // so that it holds most partial sums
    const double wanted = s_.inputs == S::Entries::full ? 0x1p24 : small;
    return static_cast<std::int64_t>(std::max(1.0, std::min({of_sums, of_type, wanted})));
  }

  // Never 0. Prime periods keep a reproducer short, and still show a misplaced tile.
  [[nodiscard]] Complex drawn(DataType type, std::uint64_t key, const Index& at) const {
    if (s_.inputs == S::Entries::ones) return 1;
    const auto part = [&](std::uint64_t which) {
      const std::uint64_t bits =
          mix(((key * 64 + at.member % 59) * 64 + at.row % 61) * 256 + at.column % 67 + 128 * which);
      // Positive values cannot cancel, which would leave the pattern of a sparse product open.
      return static_cast<double>(bits / 2 % most_ + 1) * (bits % 2 == 0 || s_.routine == spgemm ? 1 : -1);
    };
    return {part(0), type.is_complex ? part(1) : 0};
  }

  [[nodiscard]] Dense dense(Extents extents, Op op, Contiguous order, const auto& element) const {
    if (op != Op::n) std::swap(extents.rows, extents.columns);
    Dense made{laid_out({}, extents, order, {s_.pad})};
    made.values.assign(static_cast<std::size_t>(made.layout.extent), gap);
    for (std::int64_t e = 0; e < made.layout.count(); ++e) {
      const Index at = made.layout.index(e);
      made(at.row, at.column, at.member) = element(at);
    }
    return made;
  }
  [[nodiscard]] Dense drawn_dense(Extents extents, Op op, Contiguous order, DataType type, int key) const {
    return dense(extents, op, order, [&](const Index& at) { return drawn(type, key, at); });
  }
  [[nodiscard]] Dense zeros(Extents extents, Op op, Contiguous order) const {
    return dense(extents, op, order, [](const Index&) { return 0; });
  }

  [[nodiscard]] Sparse sparse(const std::vector<Place>& places, Extents extents, S::Storage storage,
                              const auto& element) const {
    Sparse made{extents, storage, structure_of(places, extents, storage, s_.block)};
    for (std::int64_t member = 0; member < extents.members; ++member) {
      for (const std::optional<Place>& at : made.structure.slots)
        made.values.push_back(at ? element(Index{at->row, at->column, member}) : Complex());
    }
    return made;
  }
  [[nodiscard]] Sparse drawn_sparse(Extents extents, S::Storage storage, DataType type, int key) const {
    return sparse(places_of(s_, extents, key), extents, storage,
                  [&](const Index& at) { return drawn(type, key, at); });
  }

  void put(const std::string& name, DataType type, Numbers values, Role role) {
    if (role == Role::input) return static_cast<void>(problem_.add_input({name, type}, values, s_.offset));
    const CallOperand output = problem_.add({name, type, std::ssize(values)}, s_.offset);
    problem_.expect(output, std::move(values));
  }

  void put(const std::string& name, DataType type, const Dense& matrix, Role role) {
    put(name, type, matrix.values, role);
    problem_.sizes.insert({{name + "_rows", matrix.layout.rows},
                           {name + "_columns", matrix.layout.columns},
                           {name + "_leading", matrix.layout.leading},
                           {name + "_stride", matrix.layout.member_step}});
  }

  void put_indices(const std::string& name, const std::vector<std::int64_t>& indices, std::int64_t copies,
                   Role role) {
    Numbers values;
    for (std::int64_t e = 0; e < copies * std::ssize(indices); ++e)
      values.emplace_back(indices[e % std::ssize(indices)] + s_.base);
    put(name, {s_.indices == Interface::wide ? Number::i64 : Number::i32}, std::move(values), role);
  }

  // The members of a batch have one pattern, but only the offsets of csr can be shared.
  void put(const std::string& name, DataType type, const Sparse& matrix, Role role) {
    const Structure& structure = matrix.structure;
    const std::int64_t members = matrix.extents.members;
    const std::int64_t rows = matrix.extents.rows;
    const std::int64_t entries = std::ranges::count_if(structure.indices, [](auto j) { return j >= 0; });
    if (role == Role::output && (s_.routine == spgemm || s_.routine == to_sparse))
      problem_.expect(problem_.add({"nnz", {Number::i64}, 1, Home::host}), {static_cast<double>(entries)});
    put_indices(name + "_offsets", structure.offsets, matrix.storage == S::Storage::coo ? members : 1, role);
    put_indices(name + "_indices", structure.indices, members, role);
    put(name, type, matrix.values, role);
    problem_.sizes.insert({{name + "_rows", rows},
                           {name + "_columns", matrix.extents.columns},
                           {name + "_block_rows", rows / s_.block},
                           {name + "_block_columns", matrix.extents.columns / s_.block},
                           {name + "_nnz", entries},
                           {name + "_slots", std::ssize(structure.slots)},
                           {name + "_width", rows == 0 ? 0 : std::ssize(structure.slots) / rows}});
  }

  [[nodiscard]] Numbers scaled_by_beta(Numbers values) const {
    for (Complex& value : values) value = std::isnan(value.real()) ? gap : value * value_of(s_.beta);
    return values;
  }

  void multiply_dense() {
    const Sparse a = drawn_sparse(s_.sparse_extents(), s_.storage, types_.a, 1);
    Dense b = drawn_dense({s_.k, s_.n, s_.batch}, s_.op_b, s_.order_b, types_.b, 2);
    Dense c = drawn_dense({s_.m, s_.n, s_.batch}, Op::n, s_.order_c, types_.c, 3);
    put("A", types_.a, a, Role::input);
    put("B", types_.b, b, Role::input);
    put("C", types_.c, c, Role::input);
    c.values = scaled_by_beta(std::move(c.values));
    std::vector<Terms> terms(types_.c == types_.compute ? 0 : c.values.size());
    for (std::size_t e = 0; e < terms.size(); ++e) terms[e].add(c.values[e]);
    a.for_each(s_.op_a, [&](auto i, auto l, auto member, Complex value) {
      value *= alpha_;
      for (std::int64_t j = 0; j < s_.n; ++j) {
        const Complex term = value * b.under(s_.op_b, l, j, member);
        const std::int64_t e = c.layout.offset({i, j, member});
        c.values[e] += term;
        if (!terms.empty()) terms[e].add(term);
      }
    });
    problem_.expect(problem_.operand("C"), std::move(c.values));
    auto& leeway = problem_.expected_of("C").leeway;
    for (const Terms& of_one : terms) leeway.push_back(of_one.leeway(types_.c.number, s_.is_deterministic()));
  }

  void sample_product() {
    Dense a = drawn_dense({s_.m, s_.k}, s_.op_a, s_.order_c, types_.a, 1);
    Dense b = drawn_dense({s_.k, s_.n}, s_.op_b, s_.order_b, types_.b, 2);
    const Sparse c = drawn_sparse(s_.sparse_extents(), s_.storage, types_.c, 3);
    put("A", types_.a, a, Role::input);
    put("B", types_.b, b, Role::input);
    put("C", types_.c, c, Role::input);
    Numbers expected = scaled_by_beta(c.values);
    for (std::size_t e = 0; e < expected.size(); ++e) {
      const Place at = c.structure.slots[e].value();
      for (std::int64_t l = 0; l < s_.k; ++l)
        expected[e] += alpha_ * a.under(s_.op_a, at.row, l) * b.under(s_.op_b, l, at.column);
    }
    problem_.expect(problem_.operand("C"), std::move(expected));
  }

  void multiply_sparse() {
    const Sparse a = drawn_sparse({s_.m, s_.k}, s_.storage, types_.a, 1);
    const Sparse b = drawn_sparse({s_.k, s_.n}, s_.storage, types_.b, 2);
    std::map<Place, Complex> sums;
    a.for_each(Op::n, [&](auto i, auto l, auto, Complex value) {
      for (std::int64_t e = b.structure.offsets[l]; e < b.structure.offsets[l + 1]; ++e)
        sums[{i, b.structure.indices[e]}] += alpha_ * value * b.values[e];
    });
    std::vector<Place> places;
    for (const auto& [place, sum] : sums) places.push_back(place);
    put("A", types_.a, a, Role::input);
    put("B", types_.b, b, Role::input);
    put("C", types_.c,
        sparse(places, {s_.m, s_.n}, s_.storage, [&](const Index& at) { return sums[{at.row, at.column}]; }),
        Role::output);
  }

  // B is made from the solution, and the diagonal has powers of two, so substitution is exact.
  void solve() {
    const Sparse a =
        sparse(places_of(s_, s_.sparse_extents(), 1), s_.sparse_extents(), s_.storage,
               [&](const Index& at) -> Complex {
                 if (at.row != at.column) return drawn(types_.a, 1, at);
                 return s_.inputs == S::Entries::ones ? 1 : std::array{2, -1, 1, -4}.at(at.row % 4);
               });
    Dense x = drawn_dense({s_.m, s_.n}, Op::n, s_.order_c, types_.c, 2);
    Dense b = zeros({s_.m, s_.n}, s_.op_b, s_.order_b);
    const auto add_row = [&](std::int64_t i, std::int64_t l, std::int64_t /*member*/, Complex value) {
      for (std::int64_t j = 0; j < s_.n; ++j) (s_.op_b == Op::n ? b(i, j) : b(j, i)) += value * x(l, j);
    };
    a.for_each(s_.op_a, add_row);
    for (std::int64_t i = 0; s_.unit_diagonal && i < s_.m; ++i) add_row(i, i, 0, 1);
    for (Complex& value : x.values) value = std::isnan(value.real()) ? gap : value * alpha_;
    put("A", types_.a, a, Role::input);
    put("B", types_.b, b, Role::input);
    put("C", types_.c, x, Role::output);
  }

  void convert_dense() {
    const bool from_sparse = s_.routine == to_dense;
    const Sparse a = drawn_sparse(s_.sparse_extents(), s_.storage, types_.a, 1);
    Dense b = zeros({s_.m, s_.n}, Op::n, from_sparse ? s_.order_c : s_.order_b);
    a.for_each(Op::n, [&](auto i, auto j, auto, Complex value) { b(i, j) = value; });
    put(from_sparse ? "A" : "C", types_.a, a, from_sparse ? Role::input : Role::output);
    put(from_sparse ? "C" : "B", types_.a, b, from_sparse ? Role::output : Role::input);
    if (from_sparse) return;
    const auto ranks = ranks_by_index(problem_.operand("C_indices"), a);
    for (const char* name : {"C_indices", "C"}) problem_.expected_of(name).ranks = ranks;
  }

  void convert_sparse() {
    using enum S::Storage;
    const S::Storage target = s_.routine == csr2csc ? csc : (s_.routine == csr2coo ? coo : csr);
    const Sparse c = drawn_sparse(s_.sparse_extents(), target, types_.a, 1);
    put("A", types_.a, drawn_sparse(s_.sparse_extents(), s_.storage, types_.a, 1), Role::input);
    if (s_.routine == csr2csc) return put("C", types_.a, c, Role::output);
    put_indices("C_offsets", c.structure.offsets, 1, Role::output);
  }

  const S& s_;
  SparseTypes types_;
  Complex alpha_;
  std::uint64_t most_ = most();
  CallProblem problem_;
};

}  // namespace

CallProblem problem_of(const S& call) { return Builder(call).build(); }

}  // namespace gpuconform::reference
