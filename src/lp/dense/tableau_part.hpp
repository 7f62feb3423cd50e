#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lp/model.hpp"
#include "lp/simplex/backend.hpp"

namespace tercet::lp::dense {

/// Pivots that are applied together, as one matrix product.
inline constexpr Index panel_width = 32;

/// The length of a tableau's columns, and of every vector by row. The rest is zeros.
constexpr std::size_t padded_rows(Index rows) {
  constexpr std::size_t multiple = 24;
  return (rows + multiple - 1) / multiple * multiple;
}

struct Pivot {
  Index row;
  Index position;  ///< Need not lie in the part that is told of it.
};

/// Some adjacent columns of a tableau, numbered from zero, in the memory of the CPU or of a device.
/// A call may return before it is done: its results are in place after wait(), and its arguments
/// must last until then.
class TableauPart {
 public:
  virtual ~TableauPart() = default;

  /// All columns, which lie end to end at `source`.
  virtual void load(const double* source) = 0;
  virtual void read_column(Index position, double* column) = 0;
  virtual void read_row(Index i, double* by_position) = 0;

  /// T x and T' y.
  virtual void multiply(const double* by_position, double* by_row) = 0;
  virtual void multiply_transposed(const double* by_row, double* by_position) = 0;
  /// The sum of squares of each row for dual edges, and of each column for primal ones.
  virtual void squares(Edges edges, double* sums) = 0;

  /// `edge` is the pivot's column. The same pass finds the inner products that update the
  /// steepest-edge weights: of each row with the pivot's row for dual edges, and for primal ones of
  /// each column with `edge`, wherever the pivot's row is not zero.
  virtual void pivot(Pivot pivot, const double* edge, Edges edges, double* products) = 0;

  /// Up to panel_width pivots at once. Column t of `panel` is what they make of the unit vector of
  /// pivot t's row, which is also what they leave at its position.
  virtual void pivot_panel(std::span<const Pivot> pivots, const double* panel) = 0;

  virtual void wait() = 0;
};

}  // namespace tercet::lp::dense
