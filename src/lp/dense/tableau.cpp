#include "lp/dense/tableau.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace tercet::lp::dense {
namespace {

/// Pivots that are applied together, as one matrix product.
constexpr std::size_t panel_width = 32;
/// Entries start near one. A smaller pivot would cost more accuracy than refinement restores.
constexpr double smallest_rebuild_pivot = 1e-9;

}  // namespace

Tableau::Tableau(Index rows, std::vector<Index> first, Communicator& ranks, int threads)
    : rows_(rows),
      first_(std::move(first)),
      own_{first_[ranks.rank()], first_[ranks.rank() + 1]},
      ranks_(ranks),
      threads_(threads),
      kernels_(kernels()),
      entries_(rounded_up(rows, tile_rows), rounded_up(own_.size(), tile_columns)),
      padded_(entries_.stride()),
      scratch_(padded_, 2),
      panel_(padded_ * panel_width, 1),
      passes_(rows, threads) {
  scratch_.cleared(0);
}

int Tableau::owner(Index position) const {
  return static_cast<int>(std::ranges::upper_bound(first_, position) - first_.begin()) - 1;
}

void Tableau::assign(const std::function<void(Index, double*)>& fill) {
  passes_.each(static_cast<Index>(rounded_up(own_.size(), tile_columns)), [&](Index k) {
    double* const target = entries_.cleared(k);
    if (k < own_.size()) fill(own_.first + k, target);
  });
}

void Tableau::assign(const Tableau& other) {
  assign([&](Index position, double* target) {
    std::copy_n(other.entries_[position - own_.first], rows_, target);
  });
}

std::span<const double> Tableau::fetch_column(Index position) {
  const std::span fetched(scratch_[0], rows_);
  if (own_.contains(position)) std::copy_n(column(position), rows_, fetched.begin());
  ranks_.broadcast(fetched, owner(position));
  return fetched;
}

std::vector<double> Tableau::times(std::span<const double> x) {
  std::vector<double> product = passes_.sum(own_.size(), [&](Index k, double* sum) {
    if (x[own_.first + k] != 0) kernels_.doubles.add(x[own_.first + k], entries_[k], sum, rows_);
  });
  sum_alike(product, ranks_);
  return product;
}

void Tableau::transposed_times(std::span<const double> y, std::span<double> result) const {
  passes_.each(own_.size(), [&](Index k) {
    result[own_.first + k] = kernels_.doubles.dot(entries_[k], y.data(), rows_);
  });
}

std::vector<double> Tableau::row_squares() {
  std::vector<double> squares = passes_.sum(own_.size(), [&](Index k, double* sum) {
    kernels_.doubles.add_squares(1, entries_[k], sum, rows_);
  });
  sum_alike(squares, ranks_);
  return squares;
}

double Tableau::column_squares(Index position) const {
  const double* const entries = entries_[position - own_.first];
  return kernels_.doubles.dot(entries, entries, padded_);
}

/// A pivot in row i takes T_ij times eta from every column j, and then puts T_ij / pivot in row i.
/// The pivot's own column takes part as the unit vector of the variable that leaves.
void Tableau::prepare_eta(const double* pivot_column, Index i) {
  kernels_.doubles.add(1 / pivot_column[i], pivot_column, scratch_.cleared(1), padded_);
}

void Tableau::pivot(Pivot pivot, Edges edges, std::vector<double>& products) {
  const double* const edge = scratch_[0];
  const double* const eta = scratch_[1];
  const Index i = pivot.row;
  const double inverse = 1 / edge[i];
  const std::size_t length = rounded_up(rows_, 8);
  prepare_eta(edge, i);
  if (edges == Edges::primal) {
    products.resize(first_.back());
    passes_.each(own_.size(), [&](Index k) {
      const double factor = entries_[k][i];
      if (factor == 0) return;
      products[own_.first + k] =
          kernels_.eliminate_with_dot(factor, eta, entries_[k], edge, length);
      entries_[k][i] = factor * inverse;
    });
  } else {
    products = passes_.sum(own_.size(), [&](Index k, double* sum) {
      const double factor = entries_[k][i];
      if (factor == 0) return;
      kernels_.eliminate_with_sum(factor, eta, entries_[k], sum, length);
      entries_[k][i] = factor * inverse;
    });
    sum_alike(products, ranks_);
  }
  if (own_.contains(pivot.position)) finish_pivot_column(pivot, inverse);
}

void Tableau::finish_pivot_column(Pivot pivot, double inverse) {
  double* const target = entries_.cleared(pivot.position - own_.first);
  kernels_.doubles.add(-1, scratch_[1], target, padded_);
  target[pivot.row] = inverse;
}

/// Gauss-Jordan steps that touch only these columns.
std::vector<Tableau::Pivot> Tableau::pivot_within(std::span<const Index> positions,
                                                  std::vector<Index> free_rows) {
  std::vector<Pivot> pivots;
  for (auto next = positions.begin(); next != positions.end() && !free_rows.empty(); ++next) {
    const double* const entering = column(*next);
    const auto best =
        std::ranges::max_element(free_rows, {}, [&](Index i) { return std::abs(entering[i]); });
    if (!(std::abs(entering[*best]) >= smallest_rebuild_pivot)) continue;
    const Index i = std::exchange(*best, free_rows.back());
    free_rows.pop_back();
    const double inverse = 1 / entering[i];
    prepare_eta(entering, i);
    for (const Index position : positions) {
      if (position == *next) continue;
      const double factor = column(position)[i];
      kernels_.doubles.add(-factor, scratch_[1], column(position), padded_);
      column(position)[i] = factor * inverse;
    }
    finish_pivot_column({i, *next}, inverse);
    pivots.push_back({i, *next});
  }
  return pivots;
}

/// The pivoted columns now hold what the pivots make of their rows' unit vectors. Any other column
/// becomes those times its entries in the pivots' rows, plus its remaining entries.
void Tableau::apply_panel(std::span<const Pivot> pivots, std::span<const Index> done, int root) {
  const std::size_t depth = pivots.size();
  const std::span panel(panel_[0], padded_ * depth);
  for (std::size_t t = 0; t < depth && ranks_.rank() == root; ++t) {
    for (std::size_t i = 0; i < padded_; i += tile_rows) {
      std::copy_n(column(pivots[t].position) + i, tile_rows, &panel[i * depth + t * tile_rows]);
    }
  }
  ranks_.broadcast(panel, root);
  const auto update_tile = [&](Index tile) {
    std::array<double, panel_width * tile_columns> factors{};
    for (std::size_t c = 0; c < tile_columns; ++c) {
      const std::size_t k = tile * tile_columns + c;
      if (std::ranges::binary_search(done, own_.first + static_cast<Index>(k))) continue;
      for (std::size_t t = 0; t < depth; ++t) {
        factors[t * tile_columns + c] = std::exchange(entries_[k][pivots[t].row], 0);
      }
    }
    kernels_.add_product(panel.data(), factors.data(), depth, entries_[tile * tile_columns],
                         padded_);
  };
  passes_.each(static_cast<Index>(rounded_up(own_.size(), tile_columns) / tile_columns),
               update_tile, static_cast<Index>(depth));
}

std::vector<Tableau::Pivot> Tableau::pivot_all(std::span<const Index> positions,
                                               std::vector<Index> free_rows,
                                               const Deadline& deadline) {
  std::vector<Pivot> all;
  while (!positions.empty() && !ranks_.any(deadline.passed())) {
    const int root = owner(positions.front());
    const std::size_t available =
        std::ranges::lower_bound(positions, first_[root + 1]) - positions.begin();
    const std::span<const Index> panel = positions.first(std::min(available, panel_width));
    positions = positions.subspan(panel.size());
    std::vector<Pivot> pivots;
    if (ranks_.rank() == root) pivots = pivot_within(panel, free_rows);
    ranks_.broadcast_resizing(pivots, root);
    apply_panel(pivots, panel, root);
    for (const Pivot& pivot : pivots) std::erase(free_rows, pivot.row);
    all.insert(all.end(), pivots.begin(), pivots.end());
  }
  return all;
}

}  // namespace tercet::lp::dense
