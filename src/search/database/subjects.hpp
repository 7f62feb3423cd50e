#pragma once

#include <span>

#include "search/alphabet.hpp"
#include "search/database/format.hpp"

namespace tercet::search {

/// A chunk's sequences, in the host's memory or a device's.
struct Subjects {
  constexpr std::uint32_t count() const { return static_cast<std::uint32_t>(starts.size() - 1); }
  constexpr int length(std::uint32_t subject) const {
    return static_cast<int>(starts[subject + 1] - starts[subject] - 1);
  }
  constexpr std::span<const Residue> sequence(std::uint32_t subject) const {
    return residues.subspan(starts[subject], length(subject));
  }
  /// The first that ends after `position`, its padding included.
  constexpr std::uint32_t at(std::uint32_t position) const {
    std::uint32_t subject = landmarks[position / format::landmark_spacing];
    while (starts[subject + 1] <= position) ++subject;
    return subject;
  }

  std::span<const Residue> residues;  // with one of padding after each sequence
  std::span<const std::uint32_t> starts;
  std::span<const std::uint32_t> landmarks;
};

}  // namespace tercet::search
