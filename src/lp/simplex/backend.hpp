#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "lp/model.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp {

/// A row of the tableau, or a combination of rows, at the positions that this rank owns. The entry
/// of a fixed variable is zero.
struct PivotRow {
  [[nodiscard]] std::span<const Index> nonzeros() const {
    return {index.data(), static_cast<std::size_t>(count)};
  }

  std::vector<double> value;  ///< By position.
  std::vector<Index> index;   ///< If `listed`, the first `count` cover the nonzeros, once each.
  Index count = 0;
  bool listed = false;
};

/// Whose steepest-edge weights are being kept.
enum class Edges : std::uint8_t { dual, primal };

/// Whatever can produce the rows and columns of the tableau T = B^-1 N: sparse factors and the
/// matrix, a dense tableau, or a device. It keeps the matrix resident and sees only a few vectors a
/// pivot. All ranks make the same calls, so a call may communicate, and what it returns by row must
/// be the same bits on every rank. Results last until the next call of the same function.
///
/// A dual iteration calls weigh_row(), row(), column() and exchange(); a primal one column(),
/// column_weight(), row() and exchange(). Either may give up before exchange().
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Builds the tableau of the state's basis afresh. Dependent variables are exchanged for
  /// logicals, in the state too; returns whether any were.
  virtual bool factorise(State& state) = 0;

  /// Begins a run of iterations. The state's nonbasic list, or which variables are fixed, may have
  /// changed. For primal edges, sets the state's column weights.
  virtual void begin(State& state, Edges edges) = 0;

  /// This rank's positions: rank r owns Positions::share(r, ranks) of them all.
  [[nodiscard]] virtual Positions owned() const = 0;

  /// x_B = -T x_N
  virtual void compute_values(State& state) = 0;
  /// c_N - T' c_B, at the positions owned.
  virtual void compute_reduced_costs(State& state) = 0;

  /// The exact weight of a dual edge. It comes before the row, which costs more to form.
  virtual double weigh_row(Index i) = 0;
  virtual const PivotRow& row(Index i) = 0;
  virtual SparseView column(const State& state, Index position) = 0;
  /// The exact weight of the last column's primal edge.
  [[nodiscard]] virtual double column_weight() const = 0;

  /// Pivots on the last row and column; the state still has the old basis. Returns each edge's
  /// inner product with the chosen edge before the pivot: for dual edges one for each entry of the
  /// column, and for primal edges one for each position, read only where the row is not zero.
  virtual std::span<const double> exchange(const State& state, Index i, Index position,
                                           double pivot) = 0;

  /// T factors, with `factors` by position. Leaves the last row and column as they are.
  virtual SparseView combine_columns(const State& state, SparseView factors) = 0;
  /// T' factors, with `factors` by row. May overwrite the last row.
  virtual const PivotRow& combine_rows(SparseView factors) = 0;

  /// Whether it is time to factorise again. Must be the same on every rank.
  [[nodiscard]] virtual bool worn() const = 0;
  /// Asks for more accuracy in later factorisations; false if there is no more to give.
  virtual bool tighten() = 0;

  /// Work so far, in cycles by a fixed model. A race is decided by it.
  [[nodiscard]] virtual std::int64_t work() const = 0;
};

}  // namespace tercet::lp
