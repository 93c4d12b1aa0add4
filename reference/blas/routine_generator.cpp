// Draws calls of BLAS routines.
#include "reference/blas/routine_case.hpp"

namespace gpuconform::reference {
namespace {

using R = RoutineCase;
using Kind = Routine::Kind;

void draw_sizes(Dice& dice, R& r) {
  const int level = r.routine->level;
  const auto multiple = dice.one_of<std::int64_t>({1, 1, 1, 4, 8});
  const auto size = [&](std::int64_t most) { return draw_size(dice, most, multiple); };
  const std::int64_t usual = level == 1 ? 1 << 21 : (level == 2 ? 4096 : 1024);
  for (std::int64_t* extent : {&r.m, &r.n, &r.k}) *extent = size(usual);
  if (level > 1 && dice.percent(25)) {
    for (std::int64_t* extent : {&r.m, &r.n, &r.k}) *extent = size(level == 2 ? 16 : 64);
    *dice.one_of({&r.m, &r.n, &r.k}) = dice.log_uniform(1024, 1 << 22);
  }
  if (r.routine->storage == Routine::Storage::band) {
    r.k = r.ku = dice.log_uniform(1, std::min(r.n + 1, R::largest_structured)) - 1;
    r.kl = dice.log_uniform(1, std::min(r.m + 1, R::largest_structured)) - 1;
  }
  r.batch = dice.percent(90) ? dice.log_uniform(1, 64) : dice.log_uniform(64, 1 << 18);
  for (std::int64_t* pad : {&r.pad_a, &r.pad_b, &r.pad_c})
    *pad = dice.percent(35) ? multiple * dice.log_uniform(1, 32) : 0;
  for (std::int64_t* increment : {&r.incx, &r.incy})
    *increment = dice.percent(55) ? 1 : dice.log_uniform(1, 8) * (dice.percent(35) ? -1 : 1);
}

// One extent, leading dimension or increment reaches beyond 32 bits, and the rest is small.
void stretch(Dice& dice, R& r) {
  const std::int64_t far = draw_far(dice, r.element_bytes());
  const std::int64_t other = dice.one_of({2, 2, 3, 65});
  r.m = r.n = r.k = other;
  r.kl = r.ku = r.batch = 1;
  if (r.routine->storage == Routine::Storage::band) r.k = 1;
  if (dice.percent(60)) {
    *dice.one_of({&r.pad_a, &r.pad_b, &r.pad_c, &r.incx, &r.incy}) =
        far / (other - 1) - dice.one_of({0, 2048});
  } else {
    *dice.one_of({&r.m, &r.n, &r.k}) = far / dice.one_of({std::int64_t{1}, other, std::int64_t{64}});
    r.incx = r.incy = 1;
    std::int64_t& summed =
        r.routine->level == 2 && r.routine->kind == Kind::product ? (r.trans == Op::n ? r.n : r.m) : r.k;
    summed = std::min(summed, longest_sum);
  }
}

void draw_options(Dice& dice, R& r) {
  r.type = static_cast<R::Type>(std::string_view("sdcz").find(dice.from(r.routine->types)));
  for (Op* op : {&r.trans, &r.transb}) *op = static_cast<Op>(dice.below(r.is_complex() ? 3 : 2));
  r.uplo = static_cast<R::Uplo>(dice.below(2));
  r.side = static_cast<R::Hand>(dice.below(2));
  r.diag = static_cast<R::Diag>(dice.below(2));
  r.alpha = draw_multiplier(dice, Multiplier::one, !r.needs_real_alpha());
  r.beta = draw_multiplier(dice, Multiplier::zero, !r.needs_real_beta());
  if (dice.percent(20)) r.offset = dice.between(1, 4);
  if (dice.percent(35)) r.scalars = BlasOperand::Home::device;
  if (dice.percent(r.routine->level == 1 ? 10 : 45)) r.math = static_cast<R::Math>(dice.below(4));
  if (dice.percent(15)) r.atomics = R::Atomics::yes;
  if (dice.percent(20)) r.interface = Interface::wide;
  r.launch = draw_launch(dice);
}

bool is_quick(const R& r) {
  return std::ranges::all_of(R::array_names, [&](std::string_view name) {
    const Placement placed = placement_of(r, name);
    return !r.routine->takes(name) ||
           laid_out({}, placed.extents, placed.contiguous, placed.spacing).extent <= 1 << 24;
  });
}

// The fields that its routine does not take go back to their usual values.
R without_unused(R r) {
  R tidy = R::usual(*r.routine);
  tidy.form().read_unchecked(r.form().text());
  return tidy;
}

}  // namespace

std::string generate_routine(int level, const Draw& draw) {
  Dice dice(draw);
  // The first of each level is by far the most used, and has the most kernels behind it.
  const Routine* routine = &*std::ranges::find(routines(), level, &Routine::level);
  for (bool takes_it = dice.percent(15); !takes_it; takes_it = routine->level == level)
    routine = &dice.from(routines());
  while (true) {
    const bool is_far = draw.reach == Draw::Reach::all && dice.percent(3);
    R r = R::usual(*routine);
    draw_options(dice, r);
    draw_sizes(dice, r);
    if (is_far) stretch(dice, r);
    r = without_unused(r);
    if (r.flaw().empty() && (is_far || is_quick(r))) return r.form().text();
  }
}

}  // namespace gpuconform::reference
