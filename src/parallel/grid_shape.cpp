#include "parallel/grid_shape.hpp"

#include <algorithm>
#include <utility>

namespace tercet {

GridShape choose_grid(std::int64_t rows, std::int64_t columns, int ranks) {
  const auto steps = static_cast<double>(std::min(rows, columns));
  const double reflector_words = steps * (static_cast<double>(rows) - steps / 2);
  const double product_words = steps * (static_cast<double>(columns) - steps / 2);
  // V is broadcast across each grid row. VᵀC is summed down each grid column, there and back.
  const auto cost = [&](GridShape grid) {
    const auto [p, q] = grid;
    return std::pair((q > 1 ? reflector_words / p : 0) + (p > 1 ? 2 * product_words / q : 0), p);
  };
  GridShape best{1, ranks};
  for (int side = 1; side <= ranks / side; ++side) {
    if (ranks % side != 0) continue;
    for (const GridShape grid : {GridShape{side, ranks / side}, GridShape{ranks / side, side}}) {
      if (cost(grid) < cost(best)) best = grid;
    }
  }
  return best;
}

}  // namespace tercet
