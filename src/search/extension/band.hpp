#pragma once

#include <algorithm>
#include <climits>
#include <span>

#include "search/alphabet.hpp"

namespace tercet::search {

/// The cells of a query against one subject whose diagonal, the subject position less the query
/// position, is from `low` to `high`.
struct Band {
  constexpr int width() const { return high - low + 1; }
  constexpr int first_row() const { return std::max(0, -high); }
  constexpr int end_row(int query_length) const {
    return std::min(query_length, static_cast<int>(subject.size()) - low);
  }

  std::span<const Residue> subject;
  std::uint32_t subject_number;
  int low;
  int high;
  int estimate = INT_MAX;  // of its score; it changes only the time that aligning it takes
};

}  // namespace tercet::search
