#include <gtest/gtest.h>

#include "mpi/launch.hpp"
#include "support/ranks.hpp"

namespace {
tercet::Communicator* all_ranks = nullptr;
}

tercet::Communicator& tercet::test::world() { return *all_ranks; }

int main(int count, char** words) {
  tercet::Launch launch;
  all_ranks = &launch.ranks();
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}
