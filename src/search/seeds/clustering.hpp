#pragma once

// Subsequence clustering, after GHOSTZ (Suzuki, Kakuta, Ishida and Akiyama, 2015). Seeds with one
// key whose flanks agree in 11 of 12 columns, and lie within `cluster_radius`, share an entry.

#include <vector>

#include "search/seeds/loose_table.hpp"

namespace tercet::search {

/// Whether, by a sample of the buckets, the seeds are redundant enough for clusters to save time.
bool clustering_wins(const LooseTable& seeds);

/// Moves each seed of `singles` that has a close neighbour into a cluster.
void cluster_seeds(LooseTable& singles, LooseTable& representatives,
                   std::vector<ClusterMember>& members, int threads);

}  // namespace tercet::search
