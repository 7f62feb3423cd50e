#include <gmock/gmock.h>

#include <numeric>

#include "core/machine.hpp"
#include "parallel/agreement.hpp"
#include "parallel/resources.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/ranks.hpp"

namespace tercet::test {
namespace {

TEST(CommunicatorOnRanks, ReducesGathersAndBroadcasts) {
  on_each_rank_count([](Communicator& ranks) {
    const int last = ranks.size() - 1;
    EXPECT_EQ(ranks.allreduce_value(ranks.rank(), Reduction::sum), last * ranks.size() / 2);
    EXPECT_EQ(ranks.allreduce_value(0.5 - ranks.rank(), Reduction::min), 0.5 - last);
    EXPECT_TRUE(ranks.any(ranks.rank() == last));
    std::vector<int> numbers(ranks.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    EXPECT_EQ(ranks.allgather_value(ranks.rank()), numbers);
    std::string text = ranks.rank() == last ? "from the last" : "";
    ranks.broadcast_resizing(text, last);
    EXPECT_EQ(text, "from the last");
  });
}

TEST(CommunicatorOnRanks, ExchangesMessagesOfAnySizeEmptyOnesToo) {
  on_each_rank_count([](Communicator& ranks) {
    const auto message = [](int from, int to) { return Bytes(from * 50'000, std::byte(to)); };
    std::vector<Bytes> outgoing(ranks.size());
    for (int to = 0; to < ranks.size(); ++to) outgoing[to] = message(ranks.rank(), to);
    const std::vector<Bytes> incoming = ranks.exchange(outgoing);
    for (int from = 0; from < ranks.size(); ++from) {
      EXPECT_TRUE(incoming[from] == message(from, ranks.rank()));
    }
  });
}

TEST(CommunicatorOnRanks, ProbeFindsAMessageAndItsSize) {
  on_rank_counts({2}, [](Communicator& ranks) {
    std::vector<int> values{4, 5, 6};
    if (ranks.rank() == 1) return ranks.send(std::span(values), 0, 7);
    std::optional<Envelope> envelope;
    while (!envelope) envelope = ranks.probe(7);
    std::vector<int> received(envelope->bytes / sizeof(int));
    ranks.receive(std::span(received), envelope->source, 7);
    EXPECT_EQ(received, values);
  });
}

TEST(CommunicatorOnRanks, RanksWriteTheirOwnRangesOfOneFile) {
  on_each_rank_count([](Communicator& ranks) {
    const ScratchFolder folder(ranks);
    const std::string path = folder.write("shared", "");
    const auto file = ranks.open(path, SharedFile::Access::write, path);
    file->write_at(ranks.rank(), std::vector{std::byte('a' + ranks.rank())});
    file->close();
    ranks.barrier();
    EXPECT_EQ(read_file(path), std::string("abcdef", ranks.size()));
    Bytes too_many(7);
    const auto reopened = ranks.open(path, SharedFile::Access::read, path);
    EXPECT_THAT(error_of([&] { reopened->read_at(0, too_many); }), testing::HasSubstr("cut short"));
  });
}

TEST(AgreementOnRanks, OneRanksErrorIsThrownOnAll) {
  on_each_rank_count([](Communicator& ranks) {
    const auto fail_on_last = [&] {
      if (ranks.rank() == ranks.size() - 1) throw RunError("disk full");
    };
    EXPECT_THAT(error_of([&] { agreed(ranks, fail_on_last); }, ExitCode::failed),
                testing::StartsWith("disk full"));
  });
}

TEST(ResourcesOnRanks, RanksOnOneNodeShareItsCoresAndMemory) {
  on_each_rank_count([](Communicator& ranks) {
    const Resources share = share_of_node(ranks);
    EXPECT_EQ(share.threads, std::max<int>(1, usable_cores().size() / ranks.size()));
    EXPECT_EQ(share.memory_bytes, usable_memory_bytes() / ranks.size());
  });
}

}  // namespace
}  // namespace tercet::test
