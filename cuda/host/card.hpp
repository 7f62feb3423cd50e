#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace tercet::gpu {

/// The same for one card in every process, whatever number each process gives it.
using CardId = std::array<char, 16>;

struct Card {
  /// As messages and reports name it.
  std::string label() const { return "GPU " + std::to_string(number) + " (" + model + ")"; }

  int number;  // CUDA's, in this process
  CardId id;
  std::string model;
  std::uint64_t memory_bytes;
  int multiprocessors;
  int sharers = 1;  // the ranks that use it
};

}  // namespace tercet::gpu
