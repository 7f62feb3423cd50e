#include "support/gpus.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "cuda/host/placement.hpp"
#include "support/program.hpp"
#include "support/ranks.hpp"

namespace tercet::gpu {
namespace {

using test::ScopedVariable;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each rank's cards as a string of letters.
std::vector<std::string> placed(const std::vector<std::string>& visible, std::size_t limit = 99) {
  std::vector<std::vector<CardId>> ids;
  for (const std::string& letters : visible) {
    ids.emplace_back();
    for (const char letter : letters) ids.back().push_back({letter});
  }
  std::vector<std::string> used;
  for (const std::vector<CardId>& cards : place_cards(ids, limit)) {
    used.emplace_back();
    for (const CardId& card : cards) used.back() += card[0];
  }
  return used;
}

bool always_sound(const Card&) { return true; }

TEST(Placement, RanksShareOutTheCardsThatAllSee) {
  EXPECT_THAT(placed({"abcd"}), ElementsAre("abcd"));
  EXPECT_THAT(placed({"abcd", "abcd"}), ElementsAre("ac", "bd"));
  EXPECT_THAT(placed({"ab", "ab", "ab", "ab"}), ElementsAre("a", "b", "a", "b"));
  EXPECT_THAT(placed({"abcd", "abcd"}, 1), ElementsAre("a", "a"));
}

TEST(Placement, KeepsTheLaunchersBinding) {
  EXPECT_THAT(placed({"b", "a", ""}), ElementsAre("b", "a", ""));
  EXPECT_THAT(placed({"ab", "cd"}, 2), ElementsAre("a", "c"));
  EXPECT_THAT(placed({"a", "a", "b", "b"}), ElementsAre("a", "a", "b", "b"));
}

TEST(GpusOnRanks, EveryRankGetsAShareOfTwoCards) {
  const ScopedVariable two("TERCET_EMULATED_GPUS", "2");
  test::on_each_rank_count([](Communicator& ranks) {
    Gpus gpus(std::nullopt, test::emulated_plugin());
    EXPECT_TRUE(gpus.claim(false, always_sound, ranks).empty());
    const std::vector<Card> cards = gpus.claim(true, always_sound, ranks);
    EXPECT_EQ(cards.size(), ranks.size() == 1 ? 2 : 1);
    EXPECT_EQ(cards.at(0).number, ranks.rank() % 2);
    EXPECT_EQ(cards.at(0).sharers, (ranks.size() + 1 - ranks.rank() % 2) / 2);
    EXPECT_EQ(gpus.used_a_node(), 2);
  });
}

TEST(Gpus, ACardThatFailsItsCheckIsReportedAndLeftOut) {
  const ScopedVariable three("TERCET_EMULATED_GPUS", "3");
  Gpus gpus(3, test::emulated_plugin());
  const auto check = [](const Card& card) {
    return card.number == 0 ? throw RunError("it hung") : card.number == 2;
  };
  testing::internal::CaptureStderr();
  const std::vector<Card> cards = gpus.claim(false, check, test::world());
  const std::string messages = testing::internal::GetCapturedStderr();
  EXPECT_THAT(messages, testing::ContainsRegex("GPU 0 .* not used: it hung"));
  EXPECT_THAT(messages, testing::ContainsRegex("GPU 1 .* differ from the CPU's"));
  EXPECT_THAT(cards, ElementsAre(testing::Field(&Card::number, 2)));
}

TEST(Gpus, AskingForMoreThanThereAreIsRefusedOnce) {
  const ScopedVariable plugin("TERCET_GPU_PLUGIN", test::emulated_plugin());
  const test::Outcome outcome = test::run_tercet({"info", "--gpus", "2"}, 2);
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("^tercet: --gpus 2: [^ ]* has only 1\n"));
  EXPECT_THAT(test::run_tercet({"info"}, 2).out, HasSubstr("GPU 0 (emulated) with"));
}

TEST(Gpus, WithoutACardOrAPluginTheDefaultIsTheCpuAndADemandSaysWhy) {
  const ScopedVariable none("TERCET_EMULATED_GPUS", "0");
  for (const auto& [path, cause] :
       {std::pair(test::emulated_plugin(), "no CUDA-capable device"),
        std::pair(std::string("/absent.so"), "plugin cannot be loaded")}) {
    const ScopedVariable plugin("TERCET_GPU_PLUGIN", path);
    EXPECT_THAT(test::run_tercet({"info"}).out, HasSubstr("GPUs: none"));
    const test::Outcome demanded = test::run_tercet({"info", "--gpus", "1"});
    EXPECT_EQ(demanded.code, 2);
    EXPECT_THAT(demanded.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tercet::gpu
