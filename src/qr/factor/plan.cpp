#include "qr/factor/plan.hpp"

#include <cmath>

#include "qr/factor/panel_exchange.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/kernels/scratch.hpp"

namespace tercet::qr {
namespace {

constexpr Index narrowest_block = 24;

/// Whether threads should share the rows of each task rather than take tasks of their own.
bool shares_rows(Index rows, Index columns, Index width, GridShape grid, int threads) {
  constexpr Index rows_a_thread = 1000;
  constexpr double least_flops = 1.5e6;
  if (grid.rows > 1) return true;  // Each task sums down the grid, which only the main thread can.
  const Index my_columns = columns / grid.columns;
  const bool is_tall = rows >= 4 * my_columns && rows >= rows_a_thread * threads;
  return is_tall || my_columns <= 2 * width || flops(rows, columns) < least_flops;
}

/// Equal blocks of about `width` columns that fill `span`.
Index even_width(Index span, Index width) {
  const Index blocks = std::max<Index>(1, (span + width / 2) / width);
  return std::min(span, round_up(ceiling_divide(span, blocks), 8));
}

// Narrow blocks pass over the trailing matrix too often; wide ones put too much of the work in
// panels. In sweeps the two balance near a 28th of the mean side of a rank's share.
Index fastest_width(Index rows, Index columns, GridShape grid, int threads) {
  constexpr Index shallowest_chunk = 136;
  const Index tile = kernels::tile_rows();
  const double mean_side = std::sqrt(static_cast<double>(rows) * static_cast<double>(columns) /
                                     (grid.rows * grid.columns));
  Index width = std::min({static_cast<Index>(mean_side / 28), rows / 4, Index{256},
                          kernels::cache_budget() / shallowest_chunk});
  // Each step costs several sums down a grid column.
  if (grid.rows > 1) width = std::max(width, std::min<Index>(64, rows / 4));
  // Every grid column and concurrent task should have a few blocks.
  const Index sharers = grid.columns * (shares_rows(rows, columns, 0, grid, threads) ? 1 : threads);
  if (sharers > 1) width = std::min(width, columns / (4 * sharers));
  width = round_up(std::max(narrowest_block, width - tile / 2), tile);
  const bool has_few_blocks = rows >= columns && columns > 0 && columns < 8 * width;
  return has_few_blocks ? even_width(columns, width) : width;
}

/// On a GPU a panel's time is mostly latency, so blocks are only as wide as the updates need: 128
/// columns to leave the memory's limit, more as the products grow, and most to pay for the bus.
Index width_on_cards(Index rows, Index columns, GridShape grid, double card_bytes) {
  const double share_bytes = static_cast<double>(rows) * static_cast<double>(columns) *
                             sizeof(double) / (grid.rows * grid.columns);
  const Index diagonal = std::min(rows, columns);
  if (diagonal < 12'000) return 128;
  if (diagonal < 24'000) return 256;
  return share_bytes < 0.75 * card_bytes ? 512 : largest_block_size;
}

Index preferred_width(Index rows, Index columns, GridShape grid, const Settings& settings) {
  return settings.card_bytes > 0 ? width_on_cards(rows, columns, grid, settings.card_bytes)
                                 : fastest_width(rows, columns, grid, settings.threads);
}

/// The widest block with which the broadcast buffers, the panels' R and T, and the process itself
/// add no more than a quarter to a share of over 100 MB.
Index affordable_width(Index rows, Index columns, GridShape grid) {
  constexpr Index process_words = 2'000'000;  // 16 MB with MPI.
  constexpr Index large_share = 12'500'000;
  const Index my_rows = ceiling_divide(rows, grid.rows);
  const Index my_columns = ceiling_divide(columns, grid.columns);
  if (grid.columns == 1 || my_rows * my_columns < large_share) return largest_block_size;
  const Index words_a_column =
      PanelExchange::buffer_count * my_rows + 2 * std::min(my_columns, rows) + 2000;
  return std::max(narrowest_block,
                  (my_rows * my_columns / 4 - process_words) / words_a_column / 8 * 8);
}

}  // namespace

Index choose_block_size(Index rows, Index columns, GridShape grid, const Settings& settings) {
  if (settings.block_size > 0) return settings.block_size;
  const Index width = preferred_width(rows, columns, grid, settings);
  return settings.card_bytes > 0 ? width : std::min(width, affordable_width(rows, columns, grid));
}

double flops(Index rows, Index columns) {
  const auto longer = static_cast<double>(std::max(rows, columns));
  const auto shorter = static_cast<double>(std::min(rows, columns));
  return 2 * shorter * shorter * (longer - shorter / 3);
}

Plan make_plan(const DistributedView& matrix, const Settings& settings) {
  const GridShape grid{matrix.rows.parts, matrix.columns.parts};
  const Index rows = matrix.rows.size;
  const Index columns = matrix.columns.size;
  Index width = settings.block_size;
  if (width == 0) {
    width = preferred_width(rows, columns, grid, settings);
    if (grid.columns > 1) width = even_width(matrix.columns.block, width);
  }
  Plan plan{matrix.grid->all().broadcast_value(width), 1, settings.schedule};
  if (settings.card_bytes == 0) {
    if (!shares_rows(rows, columns, width, grid, settings.threads)) plan.workers = settings.threads;
    return plan;
  }
  // One thread follows the chain of panels while two keep updates queued behind each other. The
  // host's part of a Gram panel grows with the cube of its width.
  if (grid.rows == 1) plan.workers = std::min(settings.threads, most_workers_on_cards);
  plan.widest_update = 16'384;
  plan.widest_gram = 128;
  return plan;
}

}  // namespace tercet::qr
