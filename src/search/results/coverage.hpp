#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tercet::search {

/// How many ranges, added best first, lie over each of a query's evenly spaced points.
class Coverage {
 public:
  struct Standing {
    /// Among the best `limit` somewhere. Dropping the others changes no later range's standing,
    /// so lists can be thinned in any order and still merge to the same result.
    constexpr bool anywhere() const { return open_points > 0; }
    /// Among the best `limit` over at least half of its length.
    constexpr bool mostly() const { return 2 * open_points >= points; }

    std::size_t open_points;
    std::size_t points;
  };

  Coverage(std::size_t length, std::size_t spacing, std::size_t limit)
      : depths_(length / spacing + 1), spacing_(spacing), limit_(limit) {}

  Standing add(std::size_t begin, std::size_t end) {
    return add_to(depths_.data(), begin / spacing_, (end - 1) / spacing_, limit_);
  }

  /// add() for the points from `first` to `last` of depths that the caller keeps.
  static constexpr Standing add_to(std::uint32_t* depths, std::size_t first, std::size_t last,
                                   std::size_t limit) {
    std::size_t open = 0;
    for (std::size_t point = first; point <= last; ++point) open += depths[point]++ < limit ? 1 : 0;
    return {open, last - first + 1};
  }

 private:
  std::vector<std::uint32_t> depths_;
  std::size_t spacing_;
  std::size_t limit_;
};

}  // namespace tercet::search
