// Draws products. How the sizes are drawn decides what is found: the fastest kernels take only aligned ones.
#include "reference/blas/gemm_case.hpp"

namespace gpuconform::reference {
namespace {

using G = GemmCase;

// The first rows, which most programs use, are drawn more often than all the others together.
void draw_types(Dice& dice, const Draw& draw, bool is_plain, G& g) {
  do {
    g.types_row =
        static_cast<std::uint8_t>(is_plain || dice.percent(40) ? dice.one_of({0, 1, 1, 1, 2, 2, 3, 4, 5, 6})
                                                               : dice.below(gemm_types.size()));
  } while (g.types().least_capability() > draw.capability ||
           (g.types().listing == GemmTypes::Listing::none && draw.reach == Draw::Reach::safe));
}

void draw_shape(Dice& dice, std::int64_t multiple, G& g) {
  const auto size = [&](std::int64_t most) { return draw_size(dice, most, dice.percent(90) ? multiple : 1); };
  const std::int64_t shape = dice.below(100);
  if (shape < 40) {
    g.m = size(512), g.n = size(512), g.k = size(1024);
  } else if (shape < 70) {  // a long sum
    g.m = size(256), g.n = size(256);
    g.k = rounded_up(dice.log_uniform(512, 1 << 17), multiple);
  } else if (shape < 85) {  // skinny
    g.m = size(16), g.n = size(1 << 18), g.k = size(512);
    if (dice.percent(50)) std::swap(g.m, g.n);
  } else if (shape < 92) {  // several waves of tiles
    g.m = 256 + size(4096), g.n = 256 + size(4096), g.k = size(512);
  } else {
    g.m = size(32), g.n = size(32), g.k = size(64);
    g.batch = dice.log_uniform(16, 1 << 18);
  }
  if (g.batch == 1 && dice.percent(20)) g.batch = dice.log_uniform(2, 16);
}

// An odd extent is often padded to an aligned leading dimension.
Spacing draw_spacing(Dice& dice, std::int64_t extent, std::int64_t multiple, bool is_input, const G& g) {
  Spacing spacing;
  if (dice.percent(60)) spacing.pad = rounded_up(extent, multiple) - extent;
  if (dice.percent(15)) spacing.pad += multiple * dice.log_uniform(1, 64);
  if (g.batch > 1 && dice.percent(25)) spacing.gap = multiple * dice.log_uniform(1, 64);
  if (g.batch > 1 && is_input && dice.percent(15)) spacing.gap = Spacing::shared;
  if (g.api < G::Api::pointers && dice.percent(12))
    spacing.offset = dice.one_of<std::int64_t>({1, 2, 3, 4, 8, 16});
  return spacing;
}

void draw_layout(Dice& dice, std::int64_t multiple, G& g) {
  const auto op = [&] { return static_cast<Op>(dice.below(g.types().is_complex() ? 3 : 2)); };
  const bool only_tn = g.types().is_fp8() || (g.types().a == Number::i8 && dice.percent(75));
  g.op_a = only_tn ? Op::t : op();
  g.op_b = only_tn ? Op::n : op();
  if (g.api == G::Api::lt && !only_tn && dice.percent(20)) {
    for (G::Order* order : {&g.order_a, &g.order_b, &g.order_d})
      *order = dice.percent(70) ? G::Order::row : G::Order::column;
  }
  g.a = draw_spacing(dice, g.contiguous_a() == Contiguous::columns ? g.m : g.k, multiple, true, g);
  g.b = draw_spacing(dice, g.contiguous_b() == Contiguous::columns ? g.k : g.n, multiple, true, g);
  g.d = draw_spacing(dice, g.contiguous_d() == Contiguous::columns ? g.m : g.n, multiple, false, g);
}

void draw_lt_options(Dice& dice, std::int64_t multiple, G& g) {
  if (dice.percent(30)) g.addend = dice.percent(75) ? G::Addend::separate : G::Addend::broadcast;
  if (g.addend == G::Addend::separate) g.pad_c = g.d.pad + (dice.percent(30) ? multiple * dice.below(8) : 0);
  if (!g.types().is_complex() && g.types().a != Number::i8 && dice.percent(35))
    g.epilogue_row = static_cast<std::uint8_t>(dice.below(dice.percent(50) ? 6 : epilogues.size()));
  if (dice.percent(8)) {
    g.scalars = dice.one_of({G::Scalars::vectors, G::Scalars::alpha_vector_only, G::Scalars::alpha_vector,
                             G::Scalars::alpha_vector});
    if (g.scalars != G::Scalars::alpha_vector)
      g.beta = g.scalars == G::Scalars::vectors ? Multiplier::one : Multiplier::zero;
  }
  if (g.scalars > G::Scalars::device || g.epilogue().bias >= Epilogue::Bias::sum_of_a)
    g.alpha = Multiplier::one;
  if (g.types().is_fp8()) {
    g.scales = dice.one_of({G::Scales::none, G::Scales::tensor, G::Scales::tensor, G::Scales::outer});
    if (dice.percent(30)) g.accumulation = G::Accumulation::fast;
  }
  if (dice.percent(70)) g.algorithm = G::every_algorithm;
}

// One extent, leading dimension or stride reaches beyond 32 bits, and the rest is small.
void stretch(Dice& dice, std::int64_t multiple, G& g) {
  enum class Far : std::uint8_t { extent, leading_dimension, last_column, stride, output };
  const auto kind = static_cast<Far>(dice.below(5));
  const std::int64_t far = draw_far(dice, encoding(g.types().a).bytes * (g.types().is_complex() ? 2 : 1));
  for (std::int64_t* extent : {&g.m, &g.n, &g.k}) {
    *extent = dice.percent(70) ? dice.between(1, 3) : multiple;
    if (kind == Far::last_column) *extent = draw_size(dice, 256, multiple);
  }
  std::int64_t* const extent = dice.one_of({&g.m, &g.n, &g.k});
  if (kind == Far::extent) *extent = far / dice.one_of({1, 2, 8, 16, 64, 512});
  if (kind == Far::leading_dimension) *extent = draw_size(dice, 256, multiple);
  if (kind == Far::stride) g.batch = dice.between(2, 3);
  if (kind == Far::output) {
    g.m = 16 * dice.log_uniform(1 << 10, 1 << 14);
    g.n = (far / g.m / 16 + 1) * 16;
  }
  g.k = std::min(g.k, longest_sum);
  draw_layout(dice, multiple, g);
  Spacing* const spacing = dice.one_of({&g.a, &g.b, &g.d});
  if (kind == Far::leading_dimension) spacing->pad += far / 16 * 16;
  if (kind == Far::last_column) spacing->pad += far / 1024 * 16;
  if (kind == Far::stride) spacing->gap = far;
  if (g.api != G::Api::lt && dice.percent(50)) g.interface = Interface::wide;
}

// As a framework calls it: dense, aligned, and with nothing else to it.
void draw_plain(Dice& dice, G& g) {
  draw_shape(dice, 8, g);
  g.op_a = dice.one_of({Op::n, Op::t});
  g.op_b = dice.one_of({Op::n, Op::t});
  if (dice.percent(20)) g.api = G::Api::ex;
  if (g.api == G::Api::lt) g.algorithm = G::every_algorithm;
}

void draw_anything(Dice& dice, bool is_far, G& g) {
  if (dice.percent(30))
    g.api = dice.one_of({G::Api::ex, G::Api::ex, G::Api::ex, G::Api::pointers, G::Api::grouped});
  if (g.api == G::Api::grouped) g.groups = dice.between(1, 4);
  if (g.api != G::Api::lt && dice.percent(15)) g.interface = Interface::wide;
  const std::int64_t multiple =
      encoding(g.types().a).bytes == 1 ? dice.one_of({4, 16, 16}) : dice.one_of({1, 1, 1, 2, 4, 8, 8, 8, 16});
  if (is_far) {
    stretch(dice, multiple, g);
  } else {
    draw_shape(dice, multiple, g);
    draw_layout(dice, multiple, g);
  }
  g.alpha = draw_multiplier(dice, Multiplier::one, g.types().is_complex());
  g.beta = draw_multiplier(dice, Multiplier::zero, g.types().is_complex());
  if (dice.percent(25)) g.scalars = G::Scalars::device;
  if (g.api == G::Api::lt) draw_lt_options(dice, multiple, g);
  if (is_far && g.m * g.n > largest_int / 16) g.algorithm = 0;  // each would take a second
  if (dice.percent(20)) g.workspace_kib = dice.one_of({0, 16, 1024, 4096});
  g.launch = draw_launch(dice);
}

// As a program does that overrules the heuristic.
void tune(Dice& dice, G& g) {
  if (dice.percent(7)) g.sm_count = dice.log_uniform(1, 128);
  if (!dice.percent(25)) return;
  g.splits = dice.log_uniform(2, 64);
  g.reduction = dice.one_of(
      {G::Reduction::compute, G::Reduction::compute, G::Reduction::output, G::Reduction::in_place});
}

// A kernel that is chosen for the one can fault on the other.
void align_c_with_d(G& g) {
  if (!g.has_own_c()) return;
  const std::int64_t extent = g.contiguous_d() == Contiguous::columns ? g.m : g.n;
  g.d.gap = 0;
  if (g.addend == G::Addend::separate) g.pad_c = g.pad_c / 16 * 16 + g.d.pad % 16;
  if (g.addend == G::Addend::broadcast && (extent | g.d.pad) % 16 != 0) g.addend = G::Addend::in_place;
}

bool is_quick(const G& g) {
  const auto elements = [&](std::int64_t rows, std::int64_t columns) {
    return (rows + 1) * (columns + 1) * g.batch;
  };
  return std::max({elements(g.m, g.k), elements(g.k, g.n), elements(g.m, g.n),
                   g.groups > 1 ? elements(g.m + g.n, g.m + g.n + g.k) : 0}) <= 1 << 24;
}

}  // namespace

std::string generate_gemm(const Draw& draw) {
  Dice dice(draw);
  const bool is_plain = dice.percent(30);
  G chosen;
  draw_types(dice, draw, is_plain, chosen);
  while (true) {
    G g = chosen;
    const bool is_far = !is_plain && draw.reach == Draw::Reach::all && dice.percent(3);
    is_plain ? draw_plain(dice, g) : draw_anything(dice, is_far, g);
    if (draw.reach == Draw::Reach::safe) align_c_with_d(g);
    if (draw.reach == Draw::Reach::all && g.api == G::Api::lt && !is_far) tune(dice, g);
    // Only of the classic calls does the documentation say that they take an empty output.
    if (g.api == G::Api::lt && std::min(g.m, g.n) == 0) continue;
    if (g.flaw().empty() && (is_far || is_quick(g))) return g.form().text();
  }
}

}  // namespace gpuconform::reference
