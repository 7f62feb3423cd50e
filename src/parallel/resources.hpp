#pragma once

#include <cstdint>

#include "parallel/communicator.hpp"

namespace tercet {

/// One rank's share of its node.
struct Resources {
  int threads;
  std::uint64_t memory_bytes;
  int nodes;  // of the whole job
};

/// Collective. A core that several ranks may run on counts for each in equal part.
Resources share_of_node(Communicator& ranks);

}  // namespace tercet
