#pragma once

#include <cstdint>

namespace tercet {

struct GridShape {
  int rows = 1;
  int columns = 1;
};

/// The grid of `ranks` ranks that moves the fewest words in factoring a matrix of this size.
GridShape choose_grid(std::int64_t rows, std::int64_t columns, int ranks);

}  // namespace tercet
