#include "parallel/work_stealing.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "support/ranks.hpp"

namespace tercet::test {
namespace {

constexpr std::int64_t item_count = 60;

TEST(WorkStealingOnRanks, EveryItemIsTakenOnceAndIdleRanksHelp) {
  on_each_rank_count([](Communicator& ranks) {
    WorkStealing sharing({0, ranks.is_root() ? item_count : 0}, ranks);
    // The first rank stays busy until half of its items have gone, however the ranks are timed.
    while (ranks.is_root() && ranks.size() > 1 && sharing.available().size() > item_count / 2)
      sharing.poll();
    std::vector<std::int64_t> takers(item_count);
    std::int64_t mine = 0;
    for (ItemRange items; (items = sharing.available()).size() > 0; ++mine) {
      sharing.take(1);
      ++takers[items.first];
      sharing.poll();
    }
    sharing.finish();
    ranks.allreduce(takers, Reduction::sum);
    EXPECT_THAT(takers, testing::Each(1));
    EXPECT_EQ(ranks.broadcast_value(mine) < item_count, ranks.size() > 1);
  });
}

TEST(WorkStealingOnRanks, CancellingReachesRanksThatAreStillWorking) {
  on_each_rank_count([](Communicator& ranks) {
    WorkStealing sharing({ranks.rank() * item_count, (ranks.rank() + 1) * item_count}, ranks);
    if (ranks.rank() == ranks.size() - 1) sharing.cancel();
    while (!sharing.cancelled()) {
      sharing.poll();
      std::this_thread::yield();
    }
    EXPECT_EQ(sharing.available().size(), 0);
    sharing.finish();
  });
}

}  // namespace
}  // namespace tercet::test
