#include "lp/dense/host_tableau.hpp"

#include <array>
#include <utility>

namespace tercet::lp::dense {

static_assert(padded_rows(1) == tile_rows);

HostTableau::HostTableau(Index rows, Index columns, int threads)
    : columns_(columns),
      padded_(padded_rows(rows)),
      kernels_(kernels()),
      entries_(padded_, rounded_up(columns, tile_columns)),
      eta_(padded_, 1),
      tiled_panel_(padded_ * panel_width, 1),
      passes_(static_cast<Index>(padded_), threads) {}

Index HostTableau::tiles() const {
  return static_cast<Index>(rounded_up(columns_, tile_columns) / tile_columns);
}

void HostTableau::fill(const std::function<void(Index, double*)>& write) {
  passes_.each(static_cast<Index>(rounded_up(columns_, tile_columns)), [&](Index k) {
    double* const target = entries_.cleared(k);
    if (holds(k)) write(k, target);
  });
}

void HostTableau::load(const double* source) {
  fill([&](Index k, double* target) { std::copy_n(source + k * padded_, padded_, target); });
}

void HostTableau::read_column(Index position, double* column) {
  std::copy_n(entries_[position], padded_, column);
}

void HostTableau::read_row(Index i, double* by_position) {
  for (Index k = 0; k < columns_; ++k) by_position[k] = entries_[k][i];
}

void HostTableau::multiply(const double* by_position, double* by_row) {
  const auto add = [&](Index k, double* sum) {
    if (by_position[k] != 0) kernels_.doubles.add(by_position[k], entries_[k], sum, padded_);
  };
  std::ranges::copy(passes_.sum(columns_, add), by_row);
}

void HostTableau::multiply_transposed(const double* by_row, double* by_position) {
  passes_.each(columns_, [&](Index k) {
    by_position[k] = kernels_.doubles.dot(entries_[k], by_row, padded_);
  });
}

void HostTableau::squares(Edges edges, double* sums) {
  if (edges == Edges::primal) {
    return passes_.each(columns_, [&](Index k) {
      sums[k] = kernels_.doubles.dot(entries_[k], entries_[k], padded_);
    });
  }
  const auto add = [&](Index k, double* sum) {
    kernels_.doubles.add_squares(1, entries_[k], sum, padded_);
  };
  std::ranges::copy(passes_.sum(columns_, add), sums);
}

/// A pivot in row i takes T_ij times eta from every column j, and then puts T_ij / pivot in row i.
/// The pivot's own column takes part as the unit vector of the variable that leaves.
void HostTableau::pivot(Pivot pivot, const double* edge, Edges edges, double* products) {
  const Index i = pivot.row;
  const double inverse = 1 / edge[i];
  double* const eta = eta_.cleared(0);
  kernels_.doubles.add(inverse, edge, eta, padded_);
  const auto eliminate = [&](Index tile, double* sum) {
    const auto first = static_cast<Index>(tile * tile_columns);
    ForTile<double> factors;
    for (std::size_t c = 0; c < tile_columns; ++c) factors[c] = entries_[first + c][i];
    if (factors == ForTile<double>{}) return;
    if (sum == nullptr) {
      const ForTile<double> dots =
          kernels_.eliminate_with_dot(factors, eta, entries_[first], edge, padded_);
      std::copy_n(dots.begin(), std::min<Index>(tile_columns, columns_ - first), products + first);
    } else {
      kernels_.eliminate_with_sum(factors, eta, entries_[first], sum, padded_);
    }
    for (std::size_t c = 0; c < tile_columns; ++c) entries_[first + c][i] = factors[c] * inverse;
  };
  if (edges == Edges::primal) {
    passes_.each(
        tiles(), [&](Index tile) { eliminate(tile, nullptr); }, tile_columns);
  } else {
    std::ranges::copy(passes_.sum(tiles(), eliminate, tile_columns), products);
  }
  if (!holds(pivot.position)) return;
  kernels_.doubles.add(-1, eta, entries_.cleared(pivot.position), padded_);
  entries_[pivot.position][i] = inverse;
}

/// A column becomes the panel times its entries in the pivots' rows, plus its remaining entries.
void HostTableau::pivot_panel(std::span<const Pivot> pivots, const double* panel) {
  const std::size_t depth = pivots.size();
  double* const tiled = tiled_panel_[0];
  for (std::size_t t = 0; t < depth && columns_ > 0; ++t) {
    for (std::size_t i = 0; i < padded_; i += tile_rows) {
      std::copy_n(panel + t * padded_ + i, tile_rows, tiled + i * depth + t * tile_rows);
    }
    if (holds(pivots[t].position)) entries_.cleared(pivots[t].position)[pivots[t].row] = 1;
  }
  const auto update_tile = [&](Index tile) {
    std::array<double, panel_width * tile_columns> factors{};
    for (std::size_t c = 0; c < tile_columns; ++c) {
      double* const column = entries_[tile * tile_columns + c];
      for (std::size_t t = 0; t < depth; ++t) {
        factors[t * tile_columns + c] = std::exchange(column[pivots[t].row], 0);
      }
    }
    kernels_.add_product(tiled, factors.data(), depth, entries_[tile * tile_columns], padded_);
  };
  passes_.each(tiles(), update_tile, static_cast<Index>(depth));
}

}  // namespace tercet::lp::dense
