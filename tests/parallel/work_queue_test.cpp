#include "parallel/work_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/random.hpp"

namespace tercet {
namespace {

/// A thread does 100,000 items a second.
struct Processor {
  double threads_worth;
  double seconds_a_piece;
  std::int64_t least_piece;
};

Processor team_of(int threads) { return {1.0 * threads, 0.01, 4096 * threads}; }
Processor device_worth(double threads) { return {threads, 0.002, 16384}; }

class Simulation {
 public:
  explicit Simulation(std::vector<Processor> processors)
      : processors_(std::move(processors)), queue_(least_pieces()) {}

  /// Runs on a virtual clock, each piece taking up to a fifth more or less than it should. Returns
  /// the largest share of the time for which any processor stood idle.
  double run(std::int64_t items) {
    queue_.refill(items);
    const double start = now_;
    std::multimap<double, std::size_t> free;
    for (std::size_t taker = 0; taker < processors_.size(); ++taker) free.emplace(now_, taker);
    std::vector<double> ends;
    std::int64_t dealt = 0;
    for (; !free.empty(); free.erase(free.begin())) {
      const auto [now, taker] = *free.begin();
      now_ = now;
      const ItemRange piece = queue_.take(taker, now);
      EXPECT_EQ(piece.first, dealt);
      dealt = piece.end;
      if (piece.size() == 0) {
        ends.push_back(now);
      } else {
        free.emplace(now + seconds_for(processors_[taker], piece.size()), taker);
      }
    }
    EXPECT_EQ(dealt, items);
    EXPECT_EQ(queue_.share_done(0, 0), 1);
    seconds = now_ - start;
    return (now_ - ends.front()) / seconds;
  }

  double items_a_second() const {
    double sum = 0;
    for (const Processor& processor : processors_) sum += 1e5 * processor.threads_worth;
    return sum;
  }

  std::vector<Processor> processors_;
  double seconds = 0;

 private:
  std::vector<std::int64_t> least_pieces() const {
    std::vector<std::int64_t> pieces(processors_.size());
    std::ranges::transform(processors_, pieces.begin(), &Processor::least_piece);
    return pieces;
  }

  double seconds_for(const Processor& processor, std::int64_t items) {
    const double noise = 0.8 + 0.4 * static_cast<double>(random_.below(1000)) / 1000;
    return processor.seconds_a_piece +
           noise * static_cast<double>(items) / (1e5 * processor.threads_worth);
  }

  WorkQueue queue_;
  Random random_{1};
  double now_ = 0;
};

TEST(WorkQueue, ThreadsAndDevicesOfAnySpeedFinishTogether) {
  for (const int threads : {1, 4, 16}) {
    for (const double speed : {0.1, 0.3, 1.0, 3.0, 10.0, 50.0}) {
      for (const int devices : {1, 2, 8}) {
        SCOPED_TRACE(testing::Message() << threads << " threads, " << devices << " x " << speed);
        std::vector<Processor> processors(devices, device_worth(speed));
        processors.push_back(team_of(threads));
        Simulation simulation(processors);
        constexpr double perfect_seconds = 60;
        EXPECT_LT(simulation.run(std::llround(perfect_seconds * simulation.items_a_second())),
                  0.05);
        EXPECT_LT(simulation.seconds, 1.2 * perfect_seconds);
      }
    }
  }
}

TEST(WorkQueue, FollowsADeviceThatSlowsDown) {
  Simulation simulation({team_of(4), device_worth(50)});
  simulation.run(100'000'000);
  simulation.processors_[1] = device_worth(30);
  EXPECT_LT(simulation.run(100'000'000), 0.05);
}

TEST(WorkQueue, ATakerThatWouldHoldUpTheRestLeaves) {
  Simulation simulation({device_worth(0.1), device_worth(50)});
  simulation.run(100'000'000);
  simulation.run(500'000);  // a tenth of a second for one; its least piece is 1.6 s for the other
  EXPECT_LT(simulation.seconds, 0.2);
}

TEST(WorkQueue, ALoneTakerGetsEverythingHoweverLittle) {
  Simulation simulation({team_of(2)});
  for (const std::int64_t items : {1, 100'000, 1}) EXPECT_EQ(simulation.run(items), 0);
}

}  // namespace
}  // namespace tercet
