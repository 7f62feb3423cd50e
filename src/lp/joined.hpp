#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/huge_pages.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

/// Every rank's part, end to end.
template <class T>
struct Joined {
  [[nodiscard]] std::span<const T> of(int rank) const {
    return std::span(all).subspan(first[rank], first[rank + 1] - first[rank]);
  }

  std::vector<T> all;
  std::vector<std::size_t> first;
};

/// Collective. The number of its collectives depends on the parts' size, not on their number.
template <class T>
Joined<T> join_parts(const std::vector<T>& mine, Communicator& ranks) {
  constexpr std::size_t bytes_a_round = 16 << 20;
  const std::vector<std::size_t> sizes = ranks.allgather_value(mine.size());
  Joined<T> joined{{}, std::vector<std::size_t>(sizes.size() + 1)};
  std::partial_sum(sizes.begin(), sizes.end(), joined.first.begin() + 1);
  reserve_huge(joined.all, joined.first.back());
  joined.all.resize(joined.first.back());
  const std::size_t longest = std::ranges::max(sizes);
  std::vector<T> piece(std::min(longest, 1 + bytes_a_round / sizeof(T) / sizes.size()));
  for (std::size_t done = 0; done < longest; done += piece.size()) {
    const auto left = [&](int rank) {
      return std::clamp(sizes[rank], done, done + piece.size()) - done;
    };
    if (done < mine.size()) std::copy_n(&mine[done], left(ranks.rank()), piece.begin());
    const std::vector<T> pieces = ranks.allgather<T>(piece);
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (left(rank) == 0) continue;
      std::copy_n(&pieces[rank * piece.size()], left(rank), &joined.all[joined.first[rank] + done]);
    }
  }
  return joined;
}

}  // namespace tercet::lp
