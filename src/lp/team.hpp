#pragma once

#include <cstdint>
#include <memory>

#include "lp/solution.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

/// The first few ranks, for iterations that are too short to share among all.
class Team {
 public:
  /// Collective. It has at least one rank.
  Team(Communicator& all, std::int64_t most_ranks);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_member() const { return all_.rank() < size_; }
  /// For members, who keep their numbers.
  [[nodiscard]] Communicator& ranks() const { return members_ ? *members_ : all_; }

 private:
  Communicator& all_;
  int size_;
  std::unique_ptr<Communicator> members_;  ///< Null if they are all.
};

/// Collective.
void broadcast_solution(Solution& solution, Communicator& ranks, int root);

}  // namespace tercet::lp
