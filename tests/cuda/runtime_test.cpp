// The runtime, and the faults that the emulation must bring to light.

#include <gmock/gmock.h>

#include <numeric>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/staging.hpp"
#include "support/gpus.hpp"

namespace tercet::gpu {
namespace {

using testing::Each;
using testing::Not;

class Runtime : public testing::Test {
 protected:
  std::vector<int> fetch(Stream& from) {
    std::vector<int> values(array.size());
    from.copy(array, values);
    return values;
  }

  const Card card{0, {}, "emulated", 1 << 30, 2};
  DeviceArray<int> array{card, 96};
  Stream stream{card, "test"};
};

__global__ void fill(std::span<int> values, int value) {
  if (thread_in_grid() < values.size()) values[thread_in_grid()] = value;
}

__global__ void sum_thread_numbers(int* sums) {
  sums[threadIdx.x] = block_reduce(static_cast<int>(threadIdx.x), std::plus());
}

__global__ void scan_ones(int* sums) { sums[threadIdx.x] = warp_scan(1, std::plus()); }

__global__ void reverse(int* values, bool with_barrier) {
  int* shared = dynamic_shared<int>();
  shared[threadIdx.x] = 7;
  if (with_barrier) __syncthreads();
  values[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];
}

__global__ void shuffle_in_half_a_warp(int* values) {
  if (lane() < 16) values[lane()] = warp_read(1, 0);
  __syncthreads();
}

TEST_F(Runtime, ReducesOverABlockAndScansOverAWarp) {
  stream.launch(sum_thread_numbers, {1, 96}, array.data());
  EXPECT_THAT(fetch(stream), Each(95 * 96 / 2));
  stream.launch(scan_ones, {1, 96}, array.data());
  const std::vector<int> sums = fetch(stream);
  for (int thread = 0; thread < 96; ++thread) EXPECT_EQ(sums[thread], thread % warp_size + 1);
}

TEST_F(Runtime, StagingMovesArraysOfSeveralPiecesBothWays) {
  std::vector<int> values(array.size());
  std::iota(values.begin(), values.end(), 1);
  Staging staging(card, 7 * sizeof(int));
  staging.upload<int>(values, array.data(), stream);
  std::vector<int> returned(values.size());
  staging.download<int>(array.data(), returned, stream);
  EXPECT_EQ(returned, values);
}

TEST_F(Runtime, TimedWorkGoesToTheTraceAndTheBusyTime) {
  start_stage_clock(true);
  {
    const StreamTimer timer(stream, "GPU fill");
    stream.launch(fill, LaunchShape::covering(array.size()), array, 3);
  }
  stream.wait();
  const StageSpan span = stage_spans().back();
  EXPECT_STREQ(span.stage, "GPU fill");
  EXPECT_EQ(stage_ledger().stream_names().at(span.thread), "GPU 0 (emulated): test");
  EXPECT_GT(span.seconds, 0);
  EXPECT_NEAR(stage_ledger().busy_seconds().at("GPU 0 (emulated)"), span.seconds, 1e-9);
}

TEST(StageLedger, CountsOverlappingStreamsOnce) {
  StageLedger ledger;
  const int first = ledger.add_stream("card", "first");
  const int second = ledger.add_stream("card", "second");
  ledger.add_stream_span({"a", first, 1, 2});
  ledger.add_stream_span({"a", first, 6, 1});
  ledger.add_stream_span({"b", second, 2, 2});
  ledger.add_stream_span({"b", second, 0, 1.5});
  EXPECT_EQ(ledger.busy_seconds().at("card"), 5);
}

TEST_F(Runtime, RunningOutOfMemoryIsAnError) {
  EXPECT_THAT([&] { DeviceArray<char>(card, std::size_t{2} << 30); },
              testing::ThrowsMessage<RunError>(testing::HasSubstr("out of memory")));
}

TEST_F(Runtime, AMissingDependencyBetweenStreamsShows) {
  Stream other(card, "other");
  stream.launch(fill, LaunchShape::covering(array.size()), array, 3);
  EXPECT_THAT(fetch(other), Each(-1));
  Event filled(card);
  stream.mark(filled);
  other.follow(filled);
  EXPECT_THAT(fetch(other), Each(3));
}

TEST_F(Runtime, AMissingWaitForPinnedMemoryShows) {
  const PinnedArray<int> host(card, array.size());
  stream.zero(array);
  stream.copy(array, host);
  EXPECT_EQ(host.span()[0], -1);
  stream.wait();
  EXPECT_EQ(host.span()[0], 0);
}

TEST_F(Runtime, AMissingBarrierShows) {
  stream.launch(reverse, {1, 96, 96 * sizeof(int)}, array.data(), false);
  EXPECT_THAT(fetch(stream), Not(Each(7)));
  stream.launch(reverse, {1, 96, 96 * sizeof(int)}, array.data(), true);
  EXPECT_THAT(fetch(stream), Each(7));
}

TEST_F(Runtime, AShuffleThatSomeLanesMissFails) {
  stream.launch(shuffle_in_half_a_warp, {1, 32}, array.data());
  EXPECT_THROW(stream.wait(), RunError);
}

TEST_F(Runtime, AHostAddressGivenToAKernelFails) {
  std::vector<int> host(8);
  EXPECT_THROW(stream.launch(fill, {1, 32}, host, 3), RunError);
}

using RuntimeDeathTest = Runtime;

TEST_F(RuntimeDeathTest, DeviceMemoryIsClosedToTheHostAndEndsAtAGuard) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(array.span()[0] = 1, "");
  EXPECT_DEATH(
      {
        stream.launch(fill, {1, 128}, std::span(array.data(), 97), 3);
        stream.wait();
      },
      "");
}

}  // namespace
}  // namespace tercet::gpu
