#pragma once

#include <span>
#include <vector>

#include "search/seeds/loose_table.hpp"

namespace tercet::search {

enum class Clustering { never, where_it_wins, always };

/// The entries, their keys while they are sorted, and the threads' copies of ranges.
inline constexpr std::size_t building_bytes_a_residue = entry_bytes + 3;

/// A chunk's index, built in memory. Its bytes do not depend on the threads.
class BuiltIndex {
 public:
  /// `residues` has padding at both ends and between sequences; `starts` gives where each sequence
  /// begins, and where one more would.
  BuiltIndex(std::span<const Residue> residues, std::span<const std::uint32_t> starts,
             Clustering clustering, int threads);

  SeedIndex view() const;

 private:
  LooseTable singles_;
  LooseTable representatives_;
  std::vector<ClusterMember> members_;
};

}  // namespace tercet::search
