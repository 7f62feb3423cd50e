#pragma once

#include <memory>

#include "parallel/communicator.hpp"
#include "parallel/grid_shape.hpp"
#include "qr/matrix/view.hpp"

namespace tercet::qr {

/// Ranks arranged in rows and columns. Copies share their communicators.
class Grid {
 public:
  /// One rank, with no MPI.
  Grid();
  /// Collective. Fills the grid row by row.
  Grid(Communicator& ranks, GridShape shape);
  /// Collective. Puts this rank at the given place.
  Grid(Communicator& ranks, int row, int column);

  Communicator& all() const { return *all_; }
  /// The ranks in this one's grid column, which hold the other rows of its matrix columns.
  Communicator& down() const { return *down_; }
  /// The ranks in this one's grid row, which hold the other columns of its matrix rows.
  Communicator& across() const { return *across_; }

  /// The rank in all() at a place in the grid.
  int rank_at(int row, int column) const { return ranks_by_place_[row * across_->size() + column]; }
  Grid transposed() const;

 private:
  std::shared_ptr<Communicator> all_;
  std::shared_ptr<Communicator> down_;
  std::shared_ptr<Communicator> across_;
  std::vector<int> ranks_by_place_{0};
};

/// Collective. Replaces a matrix by its sum over the ranks.
inline void sum_over(Communicator& ranks, Matrix& matrix) {
  if (ranks.size() > 1) ranks.allreduce(matrix.values(), Reduction::sum);
}

/// Collective. Gives every rank the root's matrix, of a size that all know.
inline void broadcast(Communicator& ranks, Matrix& matrix, Index rows, Index columns,
                      int root = 0) {
  if (ranks.rank() != root) matrix = Matrix(rows, columns);
  if (ranks.size() > 1) ranks.broadcast(matrix.values(), root);
}

}  // namespace tercet::qr
