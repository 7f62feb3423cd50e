#include "search/cpu/band_chooser.hpp"

#include <algorithm>
#include <tuple>

#include "search/results/coverage.hpp"

namespace tercet::search {
namespace {

/// A lower target limit aligns as many subjects as this one, so it reports the same best hit.
constexpr std::size_t least_targets_considered = 25;
/// About what a tile's best stretch scores by chance.
constexpr int chance_score = 20;

bool comes_before(const Diagonal& first, const Diagonal& second) {
  const auto rank = [](const Diagonal& diagonal) {
    return std::uint64_t{diagonal.subject} << 16 | (UINT16_MAX - diagonal.score);
  };
  if (rank(first) != rank(second)) return rank(first) < rank(second);
  return std::tie(first.tile, first.offset) < std::tie(second.tile, second.offset);
}

}  // namespace

BandChooser::BandChooser(int max_targets, const Scoring& scoring)
    : scoring_(scoring), max_targets_(max_targets) {}

std::span<Band> BandChooser::choose(std::vector<Diagonal>& diagonals, const Segment& segment,
                                    const ExtensionRule& rule, const Chunk& chunk) {
  const std::size_t targets = std::max<std::size_t>(max_targets_, least_targets_considered);
  most_chains_ = max_targets_ == 0 ? UINT32_MAX : targets * rule.aligned_percent / 100;
  margin_ = rule.band_margin;
  least_estimate_ = segment.least_score * rule.estimate_percent / 100;
  tile_scores_.assign(segment.tiles(), 0);
  chains_.clear();
  std::ranges::sort(diagonals, [](const Diagonal& first, const Diagonal& second) {
    return comes_before(first, second);
  });
  for (auto first = diagonals.begin(), end = first; first != diagonals.end(); first = end) {
    while (end != diagonals.end() && end->subject == first->subject) ++end;
    chain_subject({first, end}, segment);
  }
  keep_best_chains(segment);

  bands_.clear();
  for (const Chain& chain : chains_) {
    bands_.push_back(
        {chunk.sequence(chain.subject), chain.subject, chain.low - margin_, chain.high + margin_});
  }
  return bands_;
}

/// `diagonals` are best first. A long query may hold several copies of one subject's gene.
void BandChooser::chain_subject(std::span<Diagonal> diagonals, const Segment& segment) {
  do {
    const Diagonal& best = diagonals.front();
    Chain chain{best.score, best.subject, best.offset, best.offset, best.tile, best.tile};
    diagonals = diagonals.first(diagonals.size() == 1 ? 0 : grow_chain(diagonals, chain));
    if (chain.estimate >= least_estimate_) chains_.push_back(chain);
  } while (segment.by_range && !diagonals.empty());
}

/// Takes in each diagonal that is near the chain or gains more than the gap to it costs. Moves
/// those outside the chain's tiles to the front, and returns their count.
std::size_t BandChooser::grow_chain(std::span<Diagonal> diagonals, Chain& chain) {
  tile_scores_[chain.first_tile] = diagonals.front().score;
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Diagonal& diagonal : diagonals) {
      const int distance = std::max({0, chain.low - diagonal.offset, diagonal.offset - chain.high});
      const int gain = diagonal.score - std::max<int>(tile_scores_[diagonal.tile], chance_score);
      if (distance > margin_ &&
          gain + chance_score <=
              scoring_.gap_cost(distance) + (tile_scores_[diagonal.tile] > 0 ? chance_score : 0))
        continue;
      grew |= distance > 0;
      chain.estimate += std::max(gain, 0);
      tile_scores_[diagonal.tile] = std::max(tile_scores_[diagonal.tile], diagonal.score);
      chain.low = std::min(chain.low, diagonal.offset);
      chain.high = std::max(chain.high, diagonal.offset);
      chain.first_tile = std::min<int>(chain.first_tile, diagonal.tile);
      chain.last_tile = std::max<int>(chain.last_tile, diagonal.tile);
    }
  }
  std::fill(tile_scores_.begin() + chain.first_tile, tile_scores_.begin() + chain.last_tile + 1, 0);
  return diagonals.size() - std::ranges::remove_if(diagonals, [&](const Diagonal& diagonal) {
                              return diagonal.tile >= chain.first_tile &&
                                     diagonal.tile <= chain.last_tile;
                            }).size();
}

void BandChooser::keep_best_chains(const Segment& segment) {
  const auto is_better = [](const Chain& first, const Chain& second) {
    return std::tie(second.estimate, first.subject, first.first_tile) <
           std::tie(first.estimate, second.subject, second.first_tile);
  };
  if (chains_.size() <= most_chains_) return;
  if (!segment.by_range) {
    std::ranges::nth_element(chains_, chains_.begin() + static_cast<std::ptrdiff_t>(most_chains_),
                             is_better);
    chains_.resize(most_chains_);
    std::ranges::sort(chains_, is_better);
    return;
  }
  std::ranges::sort(chains_, is_better);
  Coverage coverage(segment.tiles(), 1, most_chains_);
  std::size_t kept = 0;
  for (const Chain& chain : chains_) {
    if (coverage.add(chain.first_tile, chain.last_tile + 1).mostly()) chains_[kept++] = chain;
  }
  chains_.resize(kept);
}

}  // namespace tercet::search
