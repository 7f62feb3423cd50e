#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// Two right-hand sides side by side. A sparse solve is bound by indices and branches, not by
/// arithmetic, so the second one is nearly free.
using ValuePair = double __attribute__((vector_size(2 * sizeof(double))));

/// One bit for each slot.
class SlotSet {
 public:
  static constexpr Index word_size = 64;

  static Index words_for(Index slots) { return (slots + word_size - 1) / word_size; }

  void reset(Index slots) { words_.assign(words_for(slots) + 4, 0); }
  void insert(Index slot) { insert(words_.data(), slot); }
  void erase(Index slot) { words_[slot >> 6] &= ~bit(slot); }
  [[nodiscard]] bool contains(Index slot) const { return (words_[slot >> 6] & bit(slot)) != 0; }
  [[nodiscard]] std::uint64_t* words() { return words_.data(); }
  [[nodiscard]] const std::uint64_t* words() const { return words_.data(); }

  static void insert(std::uint64_t* words, Index slot) { words[slot >> 6] |= bit(slot); }

 private:
  static std::uint64_t bit(Index slot) { return std::uint64_t{1} << (slot & 63); }

  std::vector<std::uint64_t> words_;
};

/// The first word from `word` on in which two sets meet; at least `end` if there is none. Passes
/// over four empty words at a time, since in a large hypersparse model nearly all are.
inline Index next_word(const std::uint64_t* a, const std::uint64_t* b, Index word, Index end) {
  const auto meet = [=](std::ptrdiff_t k) { return a[k] & b[k]; };
  std::ptrdiff_t k = word;
  if (k >= end || meet(k) != 0) return word;
  while (k < end && ((meet(k) | meet(k + 1)) | (meet(k + 2) | meet(k + 3))) == 0) k += 4;
  if (k >= end) return end;
  const unsigned found = static_cast<unsigned>(meet(k) != 0) |
                         static_cast<unsigned>(meet(k + 1) != 0) << 1 |
                         static_cast<unsigned>(meet(k + 2) != 0) << 2 | 8;
  return static_cast<Index>(k) + std::countr_zero(found);
}

/// The vector of a solve, indexed by slot (pivot order), and all zero between solves. `marked`
/// covers its nonzeros. Walking those bits visits them in a topological order, so a hypersparse
/// solve needs no depth-first search.
template <class Value>
struct SlotVector {
  void reset(Index slots) {
    value.assign(static_cast<std::size_t>(SlotSet::words_for(slots) + 1) * SlotSet::word_size,
                 Value{});
    marked.reset(slots);
  }

  void add(Index slot, Value entry) {
    value[slot] += entry;
    marked.insert(slot);
  }

  std::vector<Value> value;
  SlotSet marked;
};

}  // namespace tercet::lp
