#include "reference/blas/settings.hpp"

#include "support/text.hpp"

namespace gpuconform::reference {

std::complex<double> value_of(Multiplier multiplier) {
  constexpr std::array<std::complex<double>, 7> values{1, 0, -1, 2, -3, {0, 1}, {1, -2}};
  return values.at(static_cast<std::size_t>(multiplier));
}

void Spacing::add_to(Form& form, const std::string& letter) {
  form.number("offset_" + letter, Form::Role::feature, offset, 0, 0, 255);
  form.number("gap_" + letter, Form::Role::feature, gap, 0, shared, largest_extent);
  form.number("pad_" + letter, Form::Role::feature, pad, 0, 0, largest_extent);
}

Array laid_out(Array like, Extents extents, Contiguous contiguous, const Spacing& spacing) {
  const bool by_columns = contiguous == Contiguous::columns;
  like.rows = extents.rows;
  like.columns = extents.columns;
  like.members = spacing.gap == Spacing::shared ? 1 : extents.members;
  like.leading = std::max<std::int64_t>(by_columns ? like.rows : like.columns, 1) + spacing.pad;
  like.row_step = by_columns ? 1 : like.leading;
  like.column_step = by_columns ? like.leading : 1;
  const std::int64_t one = like.leading * (by_columns ? like.columns : like.rows);
  like.member_step = spacing.gap == Spacing::shared ? 0 : one + spacing.gap;
  like.extent = (like.members - 1) * like.member_step + one;
  like.misalignment = spacing.offset;
  return like;
}

Array constant(Number number, bool is_complex, std::complex<double> value) {
  return {.number = number,
          .is_complex = is_complex,
          .values = {Values::Kind::constant, value.real(), value.imag()}};
}

std::string size_flaw(Extents extents, Contiguous contiguous, const Spacing& spacing, int element_bytes) {
  constexpr double most_bytes = 0x1p35 + 0x1p30;
  if (contiguous == Contiguous::rows) std::swap(extents.rows, extents.columns);
  const double one = static_cast<double>(std::max<std::int64_t>(extents.rows, 1) + spacing.pad) *
                     static_cast<double>(extents.columns);
  const double further = spacing.gap == Spacing::shared ? 0 : static_cast<double>(extents.members - 1);
  const double bytes = (one + further * (one + static_cast<double>(spacing.gap))) * element_bytes;
  return bytes > most_bytes ? format("an operand would take {}, and the limit is {}", bytes_text(bytes),
                                     bytes_text(most_bytes))
                            : "";
}

std::int64_t draw_size(Dice& dice, std::int64_t most, std::int64_t multiple) {
  const std::int64_t size = dice.log_uniform(1, most);
  if (dice.percent(1)) return 0;
  if (dice.percent(6)) return 1;
  const std::int64_t unit =
      dice.percent(25) ? std::min<std::int64_t>(dice.one_of({16, 32, 64, 128, 256}), most) : 1;
  const std::int64_t edge = rounded_up(size, unit) + (unit > 1 ? dice.between(-1, 1) * multiple : 0);
  return std::max(rounded_up(edge, multiple), multiple);
}

Multiplier draw_multiplier(Dice& dice, Multiplier usual, bool is_complex) {
  return dice.percent(45) ? usual : static_cast<Multiplier>(dice.below(is_complex ? 7 : 5));
}

Launch draw_launch(Dice& dice) {
  return dice.percent(88) ? Launch::plain : dice.one_of({Launch::graph, Launch::beside});
}

std::int64_t draw_far(Dice& dice, int element_bytes) {
  const std::int64_t limit = std::int64_t{1} << (dice.percent(75) ? 31 : 32);
  return limit / (dice.percent(50) ? element_bytes : 1) + 16 * dice.below(64);
}

}  // namespace gpuconform::reference
