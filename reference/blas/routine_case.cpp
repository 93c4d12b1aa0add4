#include "reference/blas/routine_case.hpp"

#include "support/text.hpp"

namespace gpuconform::reference {
namespace {

using R = RoutineCase;
using Kind = Routine::Kind;
using Structure = Routine::Structure;

constexpr Words<4> type_names{"s", "d", "c", "z"};
constexpr Words<2> side_names{"left", "right"};
constexpr Words<2> diag_names{"non_unit", "unit"};
constexpr Words<2> home_names{"device", "host"};
constexpr Words<4> math_names{"usual", "tf32", "emulated", "pedantic"};

R::Type first_type(const Routine& routine) {
  return static_cast<R::Type>(std::string_view("sdcz").find(routine.types.front()));
}

struct Rule {
  const char* flaw;
  bool (*is_broken)(const R&);
};

bool is_imaginary(Multiplier value) { return value >= Multiplier::i; }
bool has_one_vector(const R& r) { return r.routine->level == 1 && !r.routine->takes("y"); }
bool is_rank_k(const R& r) { return r.routine->level == 3 && r.routine->kind == Kind::update; }

bool outgrows_int(const R& r) {
  return std::ranges::any_of(R::array_names, [&](std::string_view name) {
    if (!r.routine->takes(name)) return false;
    const Placement placed = placement_of(r, name);
    return std::max({placed.extents.rows, placed.extents.columns,
                     laid_out({}, placed.extents, placed.contiguous, placed.spacing).leading}) > largest_int;
  });
}

constexpr auto rules = std::to_array<Rule>({
    {"type: the routine does not come in it",
     [](const R& r) { return r.routine->types.find(r.letter()) == std::string_view::npos; }},
    {"alpha must be real here", [](const R& r) { return is_imaginary(r.alpha) && r.needs_real_alpha(); }},
    {"beta must be real here", [](const R& r) { return is_imaginary(r.beta) && r.needs_real_beta(); }},
    {"trans, transb: c needs a complex type",
     [](const R& r) { return (r.trans == Op::c || r.transb == Op::c) && !r.is_complex(); }},
    {"trans: a symmetric update takes n or t, and a Hermitian one n or c",
     [](const R& r) {
       return is_rank_k(r) && r.trans == (r.routine->structure == Structure::hermitian ? Op::t : Op::c);
     }},
    {"incx and incy may not be 0", [](const R& r) { return r.incx == 0 || r.incy == 0; }},
    {"incx must be positive here", [](const R& r) { return r.incx < 0 && has_one_vector(r); }},
    {"a size, an increment or a leading dimension of 2^31 or more needs interface=64",
     [](const R& r) { return r.interface == Interface::narrow && outgrows_int(r); }},
    {"m, n: a band, packed, symmetric or triangular matrix is judged up to order 8192",
     [](const R& r) {
       const Extents extents = placement_of(r, r.routine->kind == Kind::update ? "C" : "A").extents;
       return r.routine->is_structured() && std::max(extents.rows, extents.columns) > R::largest_structured;
     }},
    {"n: amin is judged up to 2^22",
     [](const R& r) { return r.routine->kind == Kind::amin && r.n > 1 << 22; }},
    {"k, kl, ku: a band must be narrower than its matrix",
     [](const R& r) {
       return r.routine->storage == Routine::Storage::band &&
              (r.routine->takes("k")
                   ? r.k >= std::max<std::int64_t>(r.n, 2)
                   : r.kl >= std::max<std::int64_t>(r.m, 1) || r.ku >= std::max<std::int64_t>(r.n, 1));
     }},
    {"beta must be 1 when m or n is 0, since BLAS then leaves y alone",
     [](const R& r) {
       return r.routine->level == 2 && r.routine->takes("beta") && std::min(r.m, r.n) == 0 &&
              r.beta != Multiplier::one;
     }},
    {"math=tf32 needs type s or c, and would round a solution",
     [](const R& r) {
       return r.math == R::Math::tf32 && (r.number() != Number::f32 || r.routine->kind == Kind::solve);
     }},
    {"launch=graph needs scalars=device for a result",
     [](const R& r) {
       return r.launch == Launch::graph && r.routine->takes("result") && r.scalars == BlasOperand::Home::host;
     }},
});

}  // namespace

Placement placement_of(const RoutineCase& call, std::string_view array) {
  const Routine& routine = *call.routine;
  const auto as_stored = [](Op op) { return op == Op::n ? Contiguous::columns : Contiguous::rows; };
  const bool is_general = routine.structure == Structure::general;
  const std::int64_t m = routine.takes("m") ? call.m : call.n;
  const std::int64_t order = call.side == R::Hand::left ? m : call.n;
  // At level 2, m and n are those of A as it is stored, or of C.
  const bool x_has_m = routine.kind == Kind::dgmm ? call.side == R::Hand::left
                                                  : routine.kind == Kind::update || call.trans != Op::n;
  if (array == "x" || array == "y") {
    const std::int64_t increment = array == "x" ? call.incx : call.incy;
    return {{(array == "x") == x_has_m ? m : call.n, 1, call.batch},
            Contiguous::rows,
            {std::abs(increment) - 1, 0, call.offset}};
  }
  const Spacing spacing{array == "A" ? call.pad_a : (array == "B" ? call.pad_b : call.pad_c), 0, call.offset};
  if (array == "C") return {{m, call.n}, Contiguous::columns, spacing};
  if (routine.kind == Kind::update) return {{call.n, call.k}, as_stored(call.trans), spacing};
  if (array == "B")
    return {{is_general && routine.takes("k") ? call.k : m, call.n}, as_stored(call.transb), spacing};
  if (!is_general) return {{order, order}, Contiguous::columns, spacing};
  if (routine.level == 3) return {{m, routine.takes("k") ? call.k : call.n}, as_stored(call.trans), spacing};
  if (routine.storage == Routine::Storage::band || call.trans == Op::n)
    return {{m, call.n, call.batch}, Contiguous::columns, spacing};
  return {{call.n, m, call.batch}, Contiguous::rows, spacing};
}

// The answer of herkx must be Hermitian.
bool RoutineCase::needs_real_alpha() const {
  return !is_complex() || routine->has(Routine::real_alpha) || routine->name == "herkx";
}

bool RoutineCase::needs_real_beta() const { return !is_complex() || routine->has(Routine::real_beta); }

RoutineCase RoutineCase::usual(const Routine& of) { return {.routine = &of, .type = first_type(of)}; }

std::string RoutineCase::flaw() const {
  for (const std::string_view name : R::array_names) {
    if (!routine->takes(name)) continue;
    const Placement placed = placement_of(*this, name);
    if (auto problem = size_flaw(placed.extents, placed.contiguous, placed.spacing, element_bytes());
        !problem.empty())
      return problem;
  }
  const auto broken = std::ranges::find_if(rules, [&](const Rule& rule) { return rule.is_broken(*this); });
  return broken == rules.end() ? "" : broken->flaw;
}

Form RoutineCase::form() {
  using enum Form::Role;
  Form form(std::string(routine->name), [this] { return flaw(); });
  const auto takes = [&](std::string_view argument) { return routine->takes(argument); };
  form.choice("launch", feature, launch, launch_names);
  form.choice("atomics", feature, atomics, yes_no);
  form.choice("math", feature, math, math_names);
  form.choice("scalars", feature, scalars, home_names, BlasOperand::Home::host);
  form.choice("interface", feature, interface, interface_names);
  if (takes("batch")) form.number("batch", feature, batch, 1, 1, largest_int);
  if (takes("alpha")) form.choice("alpha", detail, alpha, multiplier_names);
  if (takes("beta")) form.choice("beta", detail, beta, multiplier_names, Multiplier::zero);
  form.number("offset", feature, offset, 0, 0, 255);
  if (takes("lda")) form.number("pad_a", feature, pad_a, 0, 0, largest_extent);
  if (takes("ldb")) form.number("pad_b", feature, pad_b, 0, 0, largest_extent);
  if (takes("ldc")) form.number("pad_c", feature, pad_c, 0, 0, largest_extent);
  if (takes("incx")) form.number("incx", feature, incx, 1, -largest_extent, largest_extent);
  if (takes("incy")) form.number("incy", feature, incy, 1, -largest_extent, largest_extent);
  if (takes("trans")) form.choice("trans", detail, trans, op_names);
  if (takes("transb")) form.choice("transb", detail, transb, op_names);
  if (takes("uplo")) form.choice("uplo", detail, uplo, uplo_names);
  if (takes("side")) form.choice("side", detail, side, side_names);
  if (takes("diag")) form.choice("diag", detail, diag, diag_names);
  form.choice("type", detail, type, type_names, first_type(*routine));
  if (takes("kl")) form.number("kl", detail, kl, 0, 0, R::largest_structured);
  if (takes("ku")) form.number("ku", detail, ku, 0, 0, R::largest_structured);
  for (const auto& [name, extent] : {std::pair("m", &m), {"n", &n}, {"k", &k}}) {
    if (takes(name)) form.number(name, size, *extent, 1, 0, largest_extent);
  }
  return form;
}

RoutineCase RoutineCase::read(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  const auto routine = std::ranges::find(routines(), words.empty() ? "" : words.front(), &Routine::name);
  if (routine == routines().end()) throw BadInput("it must start with the name of a routine");
  RoutineCase call = R::usual(*routine);
  call.form().read(text);
  return call;
}

Description describe_routine(std::string_view text) { return R::read(text).form().describe(); }

std::vector<std::string> simpler_routines(std::string_view text) { return R::read(text).form().simpler(); }

std::string ordinary_routine(std::string_view text) {
  const R call = R::read(text);
  R ordinary = R::usual(*call.routine);
  ordinary.type = call.type;
  ordinary.m = ordinary.n = 64;
  ordinary.k = 32;
  return ordinary.form().text();
}

std::string plainest_routine(std::string_view text) {
  const R call = R::read(text);
  return format("{} type={}", call.routine->name == "axpy" ? "geam m=64 n=64" : "axpy n=4096", call.letter());
}

}  // namespace gpuconform::reference
