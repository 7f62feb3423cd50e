#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "parallel/communicator.hpp"

namespace tercet::test {

/// All ranks of this test program: six for suites named *OnRanks under CTest, otherwise one.
Communicator& world();

/// Calls body(ranks) on a group of each size that this launch allows. Inside, use EXPECT rather
/// than ASSERT: a rank that returns early leaves the others waiting.
template <class Body>
void on_rank_counts(std::initializer_list<int> counts, Body body) {
  for (const int count : counts) {
    if (count > world().size()) continue;
    SCOPED_TRACE(std::to_string(count) + " ranks");
    const bool member = world().rank() < count;
    const auto group = world().split(member ? 0 : 1, world().rank());
    if (member) body(*group);
    world().barrier();
  }
}

template <class Body>
void on_each_rank_count(Body body) {
  on_rank_counts({1, 2, 3, 6}, body);
}

}  // namespace tercet::test
