#pragma once

#include "qr/backend.hpp"
#include "qr/factor/small.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// Some columns from the diagonal down, with the rows dealt out over the ranks of a grid column.
/// Collective calls are over those ranks.
struct Panel {
  View local;  ///< Resident in `backend`.
  Axis rows;
  Backend* backend;
  Communicator* down;

  Index width() const { return local.columns; }
  Panel columns(Range range) const { return {local.column_block(range), rows, backend, down}; }
  Panel rows_from(Index first) const {
    return {local.rows_from(rows.local(first)), rows.from(first), backend, down};
  }

  /// Collective. The first `count` rows.
  Matrix gather_top(Index count) const;
  /// Overwrites this rank's share of the first rows.
  void set_top(ConstView top) const;
  /// Exchanges them with those of `top`, on and above the diagonal.
  void swap_upper(View top) const;
};

/// The panel of a resident matrix in `columns`, which this rank's grid column must hold.
inline Panel panel_at(const DistributedView& matrix, Range columns, Backend& backend) {
  const DistributedView part = matrix.block({columns.begin, matrix.rows.size}, columns);
  return {part.local, part.rows, &backend, &matrix.grid->down()};
}

/// Collective. Overwrites a panel that is no wider than tall with its Householder vectors V, ones
/// and zeros included. Every rank gets R and T.
PanelFactors factor_panel(const Panel& panel, Need need);

}  // namespace tercet::qr
