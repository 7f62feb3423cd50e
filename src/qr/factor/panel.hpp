#pragma once

#include "qr/backend.hpp"
#include "qr/factor/plan.hpp"
#include "qr/factor/small.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// Some columns from the diagonal down, with the rows dealt out over the ranks of a grid column.
/// Collective calls are over those ranks.
struct Panel {
  View local;  ///< In the memory of `backend`.
  Axis rows;
  PanelBackend* backend;
  Communicator* down;
  Index widest_gram = largest_block_size;

  Index width() const { return local.columns; }
  Panel columns(Range range) const {
    return {local.column_block(range), rows, backend, down, widest_gram};
  }
  Panel rows_from(Index first) const {
    return {local.rows_from(rows.local(first)), rows.from(first), backend, down, widest_gram};
  }

  /// Collective. In the upper triangle.
  Matrix gram() const;
  /// Collective. The first `count` rows.
  Matrix gather_top(Index count) const;
  /// Overwrites this rank's share of the first rows.
  void set_top(ConstView top) const;
};

/// Calls body(panel) for some columns of a matrix, which this rank's grid column must hold.
template <class Body>
void with_panel(const DistributedView& columns, Backend& backend, const Body& body) {
  backend.with_panel(columns.local, [&](PanelBackend& operations, View local) {
    body(Panel{local, columns.rows, &operations, &columns.grid->down()});
  });
}

/// Exchanges this rank's share of a panel's first rows with `top`, on and above the diagonal.
void swap_upper(const DistributedView& panel, View top, Storage& storage);

/// Collective. Overwrites a panel that is no wider than tall with its Householder vectors V, ones
/// and zeros included. Every rank gets R and T.
PanelFactors factor_panel(const Panel& panel, Need need);

}  // namespace tercet::qr
