#pragma once

#include <algorithm>
#include <vector>

#include "core/page_buffer.hpp"
#include "core/parallel_for.hpp"
#include "search/seeds/seed_index.hpp"

namespace tercet::search {

struct [[gnu::packed]] LooseEntry {
  std::uint64_t flanks : 48;
  std::uint32_t word;
};
static_assert(sizeof(LooseEntry) == entry_bytes);

/// A seed table under construction: its buckets hold whole entries, not yet planes.
struct LooseTable {
  /// Makes room for the entries that `starts` counts.
  void allocate() { storage = PageBuffer(starts.back() * entry_bytes + table_padding); }

  std::span<LooseEntry> entries() const { return storage.as<LooseEntry>(); }
  std::span<LooseEntry> bucket(std::uint32_t key) const {
    return entries().subspan(starts[key], starts[key + 1] - starts[key]);
  }

  std::vector<std::uint32_t> starts;
  PageBuffer storage;
};

/// Consecutive keys are worked on together, in this many ranges.
inline constexpr std::uint32_t keys_a_range = 1024;
inline constexpr std::uint32_t key_ranges =
    (seed_shape.key_count + keys_a_range - 1) / keys_a_range;

constexpr std::uint32_t end_of_key_range(std::size_t range) {
  return std::min<std::uint32_t>((range + 1) * keys_a_range, seed_shape.key_count);
}

}  // namespace tercet::search
