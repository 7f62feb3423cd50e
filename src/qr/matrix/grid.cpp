#include "qr/matrix/grid.hpp"

#include "parallel/one_rank.hpp"

namespace tercet::qr {

Grid::Grid() : all_(one_rank()), down_(all_), across_(all_) {}

Grid::Grid(Communicator& ranks, GridShape shape)
    : Grid(ranks, ranks.rank() / shape.columns, ranks.rank() % shape.columns) {}

Grid::Grid(Communicator& ranks, int row, int column)
    : all_(ranks.split(0, ranks.rank())),
      down_(ranks.split(column, row)),
      across_(ranks.split(row, column)),
      ranks_by_place_(ranks.size()) {
  const std::vector<int> places = ranks.allgather_value(row * across_->size() + column);
  for (int rank = 0; rank < ranks.size(); ++rank) ranks_by_place_[places[rank]] = rank;
}

Grid Grid::transposed() const {
  Grid result = *this;
  std::swap(result.down_, result.across_);
  for (int row = 0; row < down_->size(); ++row) {
    for (int column = 0; column < across_->size(); ++column) {
      result.ranks_by_place_[column * down_->size() + row] = rank_at(row, column);
    }
  }
  return result;
}

}  // namespace tercet::qr
