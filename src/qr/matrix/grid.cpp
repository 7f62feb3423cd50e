#include "qr/matrix/grid.hpp"

#include <limits>

#include "parallel/one_rank.hpp"

namespace tercet::qr {

GridShape choose_grid(Index rows, Index columns, int ranks) {
  const auto steps = static_cast<double>(std::min(rows, columns));
  const double reflector_words = steps * (static_cast<double>(rows) - steps / 2);
  const double product_words = steps * (static_cast<double>(columns) - steps / 2);
  GridShape best{1, ranks};
  double fewest = std::numeric_limits<double>::infinity();
  for (int p = 1; p <= ranks; ++p) {
    if (ranks % p != 0) continue;
    const int q = ranks / p;
    // V is broadcast across each grid row. VᵀC is summed down each grid column, there and back.
    const double words = (q > 1 ? reflector_words / p : 0) + (p > 1 ? 2 * product_words / q : 0);
    if (words < fewest) {
      fewest = words;
      best = {p, q};
    }
  }
  return best;
}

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
