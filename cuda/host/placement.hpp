#pragma once

#include <vector>

#include "cuda/host/card.hpp"

namespace tercet::gpu {

/// Shares out a node's cards. `visible` has the cards that each of its ranks sees; the result has
/// those that each uses. At most `limit` cards are used. Each goes to one rank that sees it, and
/// the ranks that are left without then share the least used card that they see.
std::vector<std::vector<CardId>> place_cards(const std::vector<std::vector<CardId>>& visible,
                                             std::size_t limit);

}  // namespace tercet::gpu
