#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/factor/lines.hpp"
#include "lp/model.hpp"
#include "lp/simplex/backend.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp {

/// This rank's nonbasic columns N, less the fixed ones, and every product with them. They are kept
/// by row, in one block of positions for each thread, so a product reads only the rows that it
/// needs.
class PricingColumns {
 public:
  PricingColumns(const SparseMatrix& matrix, int threads) : matrix_(matrix), threads_(threads) {}

  /// The columns of variables below `first_variable` are priced elsewhere, and count as zero here.
  void load(const State& state, Positions owned, Index first_variable);

  /// Follows the exchange that the state is about to make.
  void exchange(const State& state, Index row, Index position);

  /// row = N' factors
  void multiply(SparseView factors, PivotRow& row);

  /// products = N' factors, everywhere.
  void multiply(SparseView factors, std::span<double> products) {
    multiply_all(factors, entries_in(factors), products);
  }

  /// products = N' factors, at least where `row` is not zero.
  void multiply_on(const State& state, const PivotRow& row, SparseView factors,
                   std::span<double> products);

  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct [[gnu::packed]] Entry {
    Index offset;  ///< Of its position, within the block.
    double value;
  };
  struct Block {
    Positions positions;
    Lines<Entry> rows;
  };

  [[nodiscard]] bool holds(const State& state, Index variable) const {
    return variable >= first_variable_ && !state.is_fixed(variable);
  }
  void load_block(const State& state, Block& block);
  [[nodiscard]] std::int64_t entries_in(SparseView factors) const;
  void multiply_all(SparseView factors, std::int64_t entries, std::span<double> result);
  void multiply_listing(SparseView factors, PivotRow& row) const;

  const SparseMatrix& matrix_;
  int threads_;
  Positions owned_;
  Index first_variable_ = 0;
  std::vector<Block> blocks_;
  std::vector<double> by_row_;  ///< All zero between calls.
  std::int64_t work_ = 0;
};

}  // namespace tercet::lp
