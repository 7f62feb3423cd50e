#include "qr/factor/plan.hpp"

#include <cmath>

#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// Whether threads should share the rows of each task rather than take tasks of their own.
bool shares_rows(Index rows, Index columns, GridShape grid, int threads) {
  // A sum down the grid needs the main thread, and tall matrices have too few blocks to go round.
  return grid.rows > 1 || threads == 1 || rows * threads >= 8 * columns / grid.columns;
}

/// Equal blocks of at most about `width` columns that fill `span`.
Index even_width(Index span, Index width) {
  const Index blocks = std::max<Index>(1, (span + width * 3 / 4) / width);
  return std::min(span, round_up(ceiling_divide(span, blocks), 8));
}

}  // namespace

Index choose_block_size(Index rows, Index columns, GridShape grid, int threads) {
  const Index diagonal = std::max<Index>(1, std::min(rows, columns));
  if (diagonal <= 32) return 32;
  if (rows >= 8 * columns) return even_width(columns, 120);
  (void)grid, (void)threads;
  return std::clamp<Index>(round_up(static_cast<Index>(1.4 * std::sqrt(diagonal)), 24), 24, 144);
}

Plan make_plan(const DistributedView& matrix, const Settings& settings) {
  const GridShape grid{matrix.rows.parts, matrix.columns.parts};
  const Index rows = matrix.rows.size;
  const Index columns = matrix.columns.size;
  Index width = settings.block_size;
  if (width == 0) {
    width = choose_block_size(rows, columns, grid, settings.threads);
    if (grid.columns > 1) width = even_width(matrix.columns.block, width);
  }
  return {matrix.grid->all().broadcast_value(width),
          shares_rows(rows, columns, grid, settings.threads) ? 1 : settings.threads,
          settings.schedule};
}

}  // namespace tercet::qr
