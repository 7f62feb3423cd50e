#pragma once

// The passes over a dense tableau; for tableau.cu only.

#include "cuda/lp/columns.hpp"
#include "lp/dense/tableau_part.hpp"

namespace tercet::lp::device {

using dense::panel_width;
using dense::Pivot;
using Doubles = Columns<double>;
using Pair = Pack<double>;

/// Copies out row `pivot.row` and, if it is here, column `pivot.position`.
static __global__ void copy_cross(Doubles tableau, Pivot pivot, double* row, Pair* column) {
  const auto k = static_cast<Index>(gpu::thread_in_grid());
  if (k < tableau.count) row[k] = tableau.column(k)[pivot.row];
  if (k < tableau.packs && pivot.position >= 0 && pivot.position < tableau.count) {
    column[k] = tableau.packed(pivot.position)[k];
  }
}

/// With no `other`, each column's product with itself.
static __global__ void multiply_columns(Doubles tableau, const Pair* other, double* products) {
  const auto k = static_cast<Index>(gpu::warp_in_grid());
  if (k >= tableau.count) return;
  const Pair* const column = tableau.packed(k);
  const double product = warp_dot(column, other != nullptr ? other : column, tableau.packs);
  if (gpu::lane() == 0) products[k] = product;
}

/// With no `factors`, each row's product with itself.
static __global__ void multiply_rows(Doubles tableau, const double* factors, double* band_sums) {
  const auto p = static_cast<Index>(gpu::thread_in_grid());
  if (p >= tableau.packs) return;
  const Band band = own_band(tableau.count);
  Pair sum{};
#pragma unroll 4
  for (Index k = band.first; k < band.last; ++k) {
    const Pair entries = tableau.packed(k)[p];
    for (int n = 0; n < Pair::size; ++n) {
      sum.at[n] += entries.at[n] * (factors != nullptr ? factors[k] : entries.at[n]);
    }
  }
  own_band_sum(band_sums, tableau.packs) = sum;
}

/// A pivot, with copies of its row and column, since the pass overwrites both.
struct Elimination {
  /// Pack p of column k after the pivot, from what it was, the same pack of the edge and the
  /// column's entry in the pivot's row. The pivot's own column takes part as a unit vector.
  __device__ Pair applied(Pair entries, Index p, Index k, const Pair& of_edge,
                          double factor) const {
    if (k == pivot.position) entries = {};
    const double scaled = (k == pivot.position ? 1 : factor) * inverse;
    entries.add(-scaled, of_edge);
    for (int n = 0; n < Pair::size; ++n) {
      if (p * Pair::size + n == pivot.row) entries.at[n] = scaled;
    }
    return entries;
  }

  Pivot pivot;
  double inverse;
  const double* row;
  const Pair* edge;
};

/// Also gives each row's product with the pivot's row.
static __global__ void pivot_by_rows(Doubles tableau, Elimination step, double* band_sums) {
  const auto p = static_cast<Index>(gpu::thread_in_grid());
  if (p >= tableau.packs) return;
  const Band band = own_band(tableau.count);
  const Pair of_edge = step.edge[p];
  Pair sum{};
  for (Index first = band.first; first < band.last; first += loads_in_flight) {
    Pair entries[loads_in_flight] = {};
    double factors[loads_in_flight] = {};
    for (int n = 0; n < loads_in_flight && first + n < band.last; ++n) {
      entries[n] = tableau.packed(first + n)[p];
      factors[n] = step.row[first + n];
    }
    for (int n = 0; n < loads_in_flight && first + n < band.last; ++n) {
      sum.add(factors[n], entries[n]);
      tableau.packed(first + n)[p] = step.applied(entries[n], p, first + n, of_edge, factors[n]);
    }
  }
  own_band_sum(band_sums, tableau.packs) = sum;
}

/// Also gives each column's product with the pivot's column.
static __global__ void pivot_by_columns(Doubles tableau, Elimination step, double* products) {
  const auto k = static_cast<Index>(gpu::warp_in_grid());
  if (k >= tableau.count) return;
  Pair* const column = tableau.packed(k);
  const double factor = step.row[k];
  const Index packs = factor != 0 ? tableau.packs : 0;
  double sum = 0;
  for (Index first = gpu::lane(); first < packs; first += loads_in_flight * gpu::warp_size) {
    const auto pack = [=](int n) { return first + n * gpu::warp_size; };
    Pair entries[loads_in_flight] = {};
    Pair of_edge[loads_in_flight] = {};
    for (int n = 0; n < loads_in_flight && pack(n) < packs; ++n) {
      entries[n] = column[pack(n)];
      of_edge[n] = step.edge[pack(n)];
    }
    for (int n = 0; n < loads_in_flight && pack(n) < packs; ++n) {
      sum += entries[n].dot(of_edge[n]);
      column[pack(n)] = step.applied(entries[n], pack(n), k, of_edge[n], factor);
    }
  }
  sum = gpu::warp_reduce(sum, std::plus<double>());
  if (gpu::lane() == 0) products[k] = sum;
}

/// Each entry of the panel that a thread loads serves this many columns.
inline constexpr int panel_block_columns = 8;
inline constexpr unsigned panel_block_threads = panel_block_columns * panel_width;

/// A block takes whole columns, so no other writes the entries in the pivots' rows that it reads.
static __global__ void pivot_on_panel(Doubles tableau, const Pivot* pivots, Doubles panel) {
  __shared__ double factors[panel_width][panel_block_columns];
  __shared__ bool is_pivoted[panel_block_columns];
  const auto first = static_cast<Index>(blockIdx.x) * panel_block_columns;
  const Index own = first + gpu::warp_in_block();
  const bool has_pivot = gpu::lane() < panel.count && own < tableau.count;
  const Pivot pivot = has_pivot ? pivots[gpu::lane()] : Pivot{0, -1};
  const bool own_is_pivoted = __any_sync(gpu::all_lanes, pivot.position == own) != 0;
  double factor = pivot.position == own ? 1 : 0;
  if (has_pivot && !own_is_pivoted) {
    factor = tableau.column(own)[pivot.row];
    tableau.column(own)[pivot.row] = 0;
  }
  factors[gpu::lane()][gpu::warp_in_block()] = factor;
  if (gpu::lane() == 0) is_pivoted[gpu::warp_in_block()] = own_is_pivoted;
  __syncthreads();

  for (auto p = static_cast<Index>(threadIdx.x); p < tableau.packs; p += panel_block_threads) {
    Pair sums[panel_block_columns] = {};
    for (int c = 0; c < panel_block_columns; ++c) {
      if (first + c < tableau.count && !is_pivoted[c]) sums[c] = tableau.packed(first + c)[p];
    }
#pragma unroll 4
    for (Index t = 0; t < panel.count; ++t) {
      const Pair entries = panel.packed(t)[p];
      for (int c = 0; c < panel_block_columns; ++c) sums[c].add(factors[t][c], entries);
    }
    for (int c = 0; c < panel_block_columns; ++c) {
      if (first + c < tableau.count) tableau.packed(first + c)[p] = sums[c];
    }
  }
}

}  // namespace tercet::lp::device
