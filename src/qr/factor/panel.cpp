// A panel is factored through its Gram matrix, with one reduction a pass, wherever its measured
// conditioning makes that as accurate as Householder's method. Otherwise it is split in two, as in
// Elmroth and Gustavson's recursive QR, down to single columns if need be.

#include "qr/factor/panel.hpp"

#include <cmath>
#include <utility>

#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

constexpr int most_passes = 3;  // For scale, for condition, and one to spare.

constexpr Index widest_unblocked = 32;

/// Whether a panel is narrow, all here, and of no more than this many entries.
bool is_within(const Panel& panel, Index entries) {
  return panel.rows.parts == 1 && panel.width() <= widest_unblocked &&
         panel.rows.size * panel.width() <= entries;
}

Verdict judge(ConstView gram, Matrix& r) {
  for (Index j = 0; j < gram.columns; ++j) {
    if (!is_in_range(gram(j, j))) return Verdict::out_of_range;
  }
  std::optional<Matrix> factor = cholesky(gram);
  if (!factor) return Verdict::dependent;
  r = std::move(*factor);
  return verdict_on(skewness(r));
}

/// The first rank does all the small work, since ranks that rounded differently would disagree.
void share_factors(const Panel& panel, PanelFactors& factors) {
  broadcast(*panel.down, factors.r, panel.width(), panel.width());
  broadcast(*panel.down, factors.t_transposed, panel.width(), panel.width());
}

PanelFactors factor_gathered(const Panel& panel, Need need) {
  PanelFactors factors;
  if (panel.rows.parts == 1) {
    panel.backend->edit(panel.local, [&](View whole) { factors = factor_unblocked(whole, need); });
    return factors;
  }
  Matrix whole = panel.gather_top(panel.rows.size);
  if (panel.down->is_root()) factors = factor_unblocked(whole, need);
  broadcast(*panel.down, whole, panel.rows.size, panel.width());
  share_factors(panel, factors);
  panel.set_top(whole);
  return factors;
}

PanelFactors factor_nearly_orthogonal(const Panel& panel, Matrix r, Need need) {
  const Index width = panel.width();
  const Matrix top = panel.gather_top(width);
  Reconstruction parts;
  if (panel.down->is_root()) parts = reconstruct(top, std::move(r));
  broadcast(*panel.down, parts.u, width, width);
  broadcast(*panel.down, parts.v_top, width, width);
  panel.backend->solve_right(panel.rows_from(width).local, parts.u);
  panel.set_top(parts.v_top);
  PanelFactors factors;  // A card is still substituting while the host finds T.
  if (panel.down->is_root()) factors.t_transposed = transposed_t(parts, need);
  factors.r = std::move(parts.r);
  share_factors(panel, factors);
  return factors;
}

/// The lower left block of Tᵀ for two block reflectors in turn: -T₂ᵀ (V₂ᵀ V₁) T₁ᵀ.
void couple(const Panel& panel, Index middle, View t_transposed) {
  const Range left{0, middle};
  const Range right{middle, panel.width()};
  const View below = panel.rows_from(middle).local;
  Matrix cross = panel.backend->cross_product(below.column_block(right), below.column_block(left));
  sum_over(*panel.down, cross);
  Matrix product(right.size(), left.size());
  kernels::add_product(1, cross, t_transposed.block(left, left), product);
  kernels::add_product(-1, t_transposed.block(right, right), product,
                       t_transposed.block(right, left), kernels::Shape::lower);
}

PanelFactors factor_tall(const Panel& panel, const Matrix& gram, Need need, int passes_left);
PanelFactors factor_by_passes(const Panel& panel, Need need, int passes_left);

/// The panel's Gram matrix, if it is known, holds that of the left half.
PanelFactors factor_halves(const Panel& panel, Need need, ConstView gram = {}) {
  const Index width = panel.width();
  const Range left{0, width > 16 ? round_up(width / 2, 8) : width / 2};
  const Range right{left.end, width};
  PanelFactors whole{Matrix(width, width), Matrix(width, width)};
  const auto place = [&](const PanelFactors& half, Range range) {
    copy(half.r, whole.r.view().block(range, range));
    copy(half.t_transposed, whole.t_transposed.view().block(range, range));
  };

  const Panel later = panel.columns(right);
  place(gram.empty() ? factor_panel(panel.columns(left), Need::whole_t)
                     : factor_tall(panel.columns(left), Matrix(gram.block(left, left)),
                                   Need::whole_t, most_passes),
        left);
  panel.backend->reflect({panel.columns(left).local, whole.t_transposed.view().block(left, left)},
                         Apply::q_transposed, later.local, *panel.down, {});
  copy(later.gather_top(left.end), whole.r.view().block(left, right));
  later.set_top(Matrix(left.size(), right.size()));
  place(factor_panel(later.rows_from(left.end), need), right);
  if (need == Need::whole_t) couple(panel, left.end, whole.t_transposed);
  return whole;
}

/// For columns that are all zero, H = I. For one that is not finite, NaN passes through.
PanelFactors factor_degenerate(const Panel& panel, double value) {
  PanelFactors factors{Matrix(panel.width(), panel.width()), Matrix(panel.width(), panel.width())};
  factors.r(0, 0) = factors.t_transposed(0, 0) = value;
  panel.set_top(Matrix::identity(panel.width()));
  return factors;
}

/// The panel is X = A U⁻¹, and X = Q R gives A = Q (R U).
PanelFactors factor_divided(const Panel& panel, const Matrix& upper, Need need, int passes_left) {
  PanelFactors factors = factor_by_passes(panel, need, passes_left - 1);
  Matrix r(panel.width(), panel.width());
  kernels::add_product(1, factors.r, upper, r);
  factors.r = std::move(r);
  return factors;
}

PanelFactors factor_preconditioned(const Panel& panel, const Matrix& upper, Need need,
                                   int passes_left) {
  panel.backend->solve_right(panel.local, upper);
  return factor_divided(panel, upper, need, passes_left);
}

PanelFactors factor_out_of_range(const Panel& panel, Need need, int passes_left) {
  Matrix largest = panel.backend->column_magnitudes(panel.local);
  panel.down->allreduce(largest.values(), Reduction::max);
  const auto [least, most] = std::ranges::minmax(largest.values());
  if (most == 0) return factor_degenerate(panel, 0);
  if (least == 0 || std::isinf(most) || passes_left == 0) {
    return panel.width() > 1 ? factor_halves(panel, need) : factor_degenerate(panel, std::nan(""));
  }
  Matrix scales(panel.width(), panel.width());
  for (Index j = 0; j < panel.width(); ++j) {
    scales(j, j) = std::ldexp(1, std::clamp(std::ilogb(largest(j, 0)), -1000, 1000));
  }
  return factor_preconditioned(panel, scales, need, passes_left);
}

PanelFactors factor_tall(const Panel& panel, const Matrix& gram, Need need, int passes_left) {
  Matrix r;
  const Verdict verdict =
      panel.down->broadcast_value(panel.down->is_root() ? judge(gram, r) : Verdict{});
  if (verdict == Verdict::nearly_orthogonal) {
    return factor_nearly_orthogonal(panel, std::move(r), need);
  }
  constexpr Index quicker_than_a_second_pass = 48'000;
  if (is_within(panel, quicker_than_a_second_pass)) return factor_gathered(panel, need);
  if (verdict == Verdict::out_of_range) return factor_out_of_range(panel, need, passes_left);
  if (verdict == Verdict::dependent || passes_left == 0) return factor_halves(panel, need, gram);
  broadcast(*panel.down, r, panel.width(), panel.width());
  return factor_preconditioned(panel, r, need, passes_left);
}

bool takes_whole_passes(const Panel& panel) {
  return panel.rows.parts == 1 && panel.width() <= panel.backend->widest_pass();
}

PanelFactors factor_by_passes(const Panel& panel, Need need, int passes_left) {
  if (!takes_whole_passes(panel) || passes_left == 0) {
    return factor_tall(panel, panel.gram(), need, passes_left);
  }
  auto [verdict, factors] = panel.backend->make_pass(panel.local);
  if (verdict == Verdict::nearly_orthogonal) return std::move(factors);
  if (verdict == Verdict::independent) return factor_divided(panel, factors.r, need, passes_left);
  return verdict == Verdict::dependent ? factor_halves(panel, need)
                                       : factor_out_of_range(panel, need, passes_left);
}

}  // namespace

Matrix Panel::gram() const {
  Matrix sum = backend->gram(local);
  sum_over(*down, sum);
  return sum;
}

Matrix Panel::gather_top(Index count) const {
  Matrix mine(rows.local(count), width());
  backend->read(local.row_block({0, mine.rows()}), mine);
  if (rows.parts == 1) return mine;
  return all_rows(mine, rows.slice({0, count}), *down);
}

void Panel::set_top(ConstView top) const {
  rows.for_my_runs({0, top.rows}, [&](Range run, Range local_run) {
    backend->write(top.row_block(run), local.row_block(local_run));
  });
}

void swap_upper(const DistributedView& panel, View top, Storage& storage) {
  panel.rows.for_my_runs({0, top.rows}, [&](Range run, Range local_run) {
    storage.edit(panel.local.row_block(local_run), [&](View mine) {
      for (Index j = run.begin; j < top.columns; ++j) {
        std::swap_ranges(&top(run.begin, j), &top(std::min(j + 1, run.end), j), &mine(0, j));
      }
    });
  });
}

PanelFactors factor_panel(const Panel& panel, Need need) {
  constexpr Index quicker_than_one_pass = 12'000;
  if (is_within(panel, quicker_than_one_pass)) return factor_gathered(panel, need);
  if (panel.width() > panel.widest_gram) return factor_halves(panel, need);
  // Short panels are rarely near orthogonal, and their small matrices cost as much as the rest.
  const bool is_short = panel.rows.size < std::max<Index>(128, 5 * panel.width());
  if (!is_short || takes_whole_passes(panel)) return factor_by_passes(panel, need, most_passes);
  return panel.width() <= widest_unblocked ? factor_gathered(panel, need)
                                           : factor_halves(panel, need);
}

}  // namespace tercet::qr
