#include "parallel/checkpoint/checkpoint.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/packing.hpp"
#include "parallel/agreement.hpp"
#include "parallel/one_rank.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/ranks.hpp"

namespace tercet::test {
namespace {

constexpr int block_count = 13;

Bytes block_content(int step, int key) { return Bytes(1000 * key, std::byte(step + key)); }

std::string journal_line(int step) { return fmt::format("step {}\n", step); }

void save_step(Checkpoint& checkpoint, int step, const Communicator& ranks) {
  if (ranks.is_root()) checkpoint.append(0, journal_line(step));
  checkpoint.save(Packer(step).bytes(), [&](const PutBlock& put) {
    for (int key = ranks.rank(); key < block_count; key += ranks.size()) {
      put(key, block_content(step, key));
    }
  });
}

/// The step that was saved, after checking that all parts belong to it.
int verified_step(Checkpoint& checkpoint, const Communicator& ranks) {
  if (!checkpoint.resumes()) return 0;
  int step = 0;
  Unpacker(checkpoint.state()).get(step);
  for (int key = 0; key < block_count; ++key) {
    EXPECT_EQ(checkpoint.read_block(key), block_content(step, key));
  }
  if (!ranks.is_root()) return step;
  std::string expected;
  for (int earlier = 1; earlier <= step; ++earlier) expected += journal_line(earlier);
  std::string found;
  checkpoint.replay(0, [&](std::string_view text) { found += text; });
  EXPECT_EQ(found, expected);
  return step;
}

TEST(CheckpointOnRanks, ResumesOnAnyNumberOfRanks) {
  const ScratchFolder scratch(world());
  Identity identity("test", 1);
  identity.add_file("the input", scratch.write("input", std::string(3'500'000, 'x')));
  int step = 0;
  for (int round = 0; round < 2; ++round) {
    on_each_rank_count([&](Communicator& ranks) {
      step = ranks.broadcast_value(step);
      Checkpoint checkpoint({scratch.path("saves")}, identity, ranks);
      EXPECT_EQ(verified_step(checkpoint, ranks), step);
      save_step(checkpoint, ++step, ranks);
      if (ranks.is_root()) checkpoint.append(0, "never saved");
    });
  }
}

TEST(CheckpointOnRanks, AnyRankReplacesASlotOnItsOwn) {
  const ScratchFolder scratch(world());
  const CheckpointOptions options{scratch.path("saves")};
  {
    Checkpoint checkpoint(options, Identity("test", 1), world());
    checkpoint.save({});
    for (int step = 0; step <= world().rank(); ++step) {
      checkpoint.replace_slot(world().rank(), block_content(step, 1));
    }
    world().barrier();
  }
  Checkpoint checkpoint(options, Identity("test", 1), world());
  for (int slot = 0; slot < world().size(); ++slot) {
    EXPECT_EQ(checkpoint.read_slot(slot), block_content(slot, 1));
  }
  EXPECT_TRUE(checkpoint.read_slot(world().size()).empty());
  checkpoint.finish();
  EXPECT_TRUE(std::filesystem::is_empty(options.folder));
}

TEST(Checkpoint, RefusesADamagedSlotAndForgetsOneWithNoManifest) {
  const ScratchFolder scratch;
  const auto alone = one_rank();
  const auto open = [&] { return Checkpoint({scratch.path(".")}, Identity("test", 1), *alone); };
  open().replace_slot(0, block_content(1, 1));
  open().save({});
  EXPECT_TRUE(open().read_slot(0).empty());
  open().replace_slot(0, block_content(1, 1));
  std::filesystem::resize_file(scratch.path("tercet-checkpoint.slot-0"), 500);
  EXPECT_THROW(open().read_slot(0), InputError);
}

TEST(CheckpointOnRanks, ASaveThatFailsOnOneRankLeavesTheOneBefore) {
  const ScratchFolder scratch(world());
  {
    Checkpoint checkpoint({scratch.path("")}, {"test", 1}, world());
    save_step(checkpoint, 1, world());
    const auto fail_on_last = [](const PutBlock& put) {
      put(world().rank(), block_content(2, 2));
      if (world().rank() == world().size() - 1) throw RunError("disk full");
    };
    EXPECT_THROW(checkpoint.save(Packer(2).bytes(), fail_on_last), AgreedError);
  }
  Checkpoint checkpoint({scratch.path("")}, {"test", 1}, world());
  EXPECT_EQ(verified_step(checkpoint, world()), 1);
}

class CheckpointAlone : public testing::Test {
 protected:
  Checkpoint open(const Identity& identity = {"test", 1}) const {
    return {{scratch.path("")}, identity, *ranks};
  }

  void save_once(const Identity& identity = {"test", 1}) const {
    Checkpoint checkpoint = open(identity);
    save_step(checkpoint, 1, *ranks);
  }

  void expect_refused(const Identity& identity, std::string_view cause) const {
    const std::string message = error_of([&] {
      Checkpoint checkpoint = open(identity);
      verified_step(checkpoint, *ranks);
    });
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }

  ScratchFolder scratch;
  std::unique_ptr<Communicator> ranks = one_rank();
};

TEST_F(CheckpointAlone, SurvivesAKillAtAnyMoment) {
  int last = 0;
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      Checkpoint checkpoint = open();
      for (int step = last + 1;; ++step) save_step(checkpoint, step, *ranks);
    }
    usleep(500 + 1300 * round);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    Checkpoint checkpoint = open();
    const int step = verified_step(checkpoint, *ranks);
    EXPECT_GE(step, last);
    last = step;
  }
}

TEST_F(CheckpointAlone, RefusesOtherInputOrOptionsWithTheCause) {
  const auto identity = [&](double threshold, const char* file, const char* content) {
    Identity made("test", 1);
    made.add("--threshold", threshold);
    made.add_file("the input", scratch.write(file, content));
    return made;
  };
  save_once(identity(0.5, "a", "ACGT"));
  expect_refused(identity(0.25, "a", "ACGT"), "--threshold was 0.5 and is now 0.25");
  expect_refused(identity(0.5, "a", "ACGA"), "the input was 4 bytes with hash");
  expect_refused({"other", 1}, "the command was test and is now other");
  EXPECT_TRUE(open(identity(0.5, "renamed", "ACGT")).resumes());
}

TEST_F(CheckpointAlone, RefusesEachFileDamagedOrCutShort) {
  save_once();
  for (const std::string& name : scratch.names()) {
    const std::string whole = read_file(scratch.path(name));
    if (whole.empty()) continue;
    const std::string start = whole.substr(0, whole.size() - 1);
    for (const std::string& content : {start, start + '\xff', std::string()}) {
      scratch.write(name, content);
      expect_refused({"test", 1}, name + ": the checkpoint is damaged");
    }
    scratch.write(name, whole);
  }
}

TEST_F(CheckpointAlone, RefusesANewerFormat) {
  save_once();
  std::string manifest = read_file(scratch.path("tercet-checkpoint"));
  manifest[24] = 2;
  scratch.write("tercet-checkpoint", manifest);
  expect_refused({"test", 1}, "a checkpoint of format 2");
}

TEST_F(CheckpointAlone, RefusesAPipeAndASecondRun) {
  mkfifo(scratch.path("pipe").c_str(), 0600);
  Identity identity("test", 1);
  identity.add_file("the input", scratch.path("pipe"));
  expect_refused(identity, "a pipe cannot be checkpointed");
  const Checkpoint first = open();
  expect_refused({"test", 1}, "another run");
}

TEST_F(CheckpointAlone, FinishingRemovesItsOwnFilesOnly) {
  const std::vector<std::string> others = {"notes", "tercet-checkpoint.bak",
                                           "tercet-checkpoint.journal-0.bak"};
  for (const std::string& name : others) scratch.write(name, "mine");
  Checkpoint checkpoint = open();
  for (int step = 1; step <= 3; ++step) save_step(checkpoint, step, *ranks);
  EXPECT_EQ(scratch.names().size(), others.size() + 4);  // manifest, lock, journal, blocks
  checkpoint.finish();
  EXPECT_EQ(scratch.names(), others);
}

TEST_F(CheckpointAlone, TheDefaultIntervalGrowsWithTheCostOfASave) {
  {
    Checkpoint checkpoint = open();
    EXPECT_EQ(checkpoint.interval(), 60);
    checkpoint.expect_bytes(20'000'000'000);
    EXPECT_EQ(checkpoint.interval(), 5000);
  }
  EXPECT_TRUE(Checkpoint({scratch.path(""), 0}, {"test", 1}, *ranks).is_due());
  EXPECT_FALSE(Checkpoint({"", 0}, {"test", 1}, *ranks).is_due());
}

}  // namespace
}  // namespace tercet::test
