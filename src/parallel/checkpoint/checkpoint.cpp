#include "parallel/checkpoint/checkpoint.hpp"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"

namespace tercet {
namespace {

constexpr double least_default_interval = 60;
/// Saves then take 2% of the time, which leaves room for one that is slower than the last.
constexpr double intervals_per_save_time = 50;
/// A busy network file system. It serves only until a save has been timed.
constexpr double assumed_bytes_a_second = 200e6;

Bytes whole_file(const std::string& path) {
  const File file = File::open_to_read(path);
  Bytes bytes(file.size());
  file.read_at(0, bytes);
  return bytes;
}

}  // namespace

Checkpoint::Checkpoint(const CheckpointOptions& options, const Identity& identity,
                       Communicator& ranks)
    : ranks_(ranks), fixed_interval_(options.interval) {
  if (options.folder.empty()) return;
  const StageTimer timer("checkpoint");
  manifest_.facts = identity.facts(ranks);
  folder_.emplace(options.folder);
  Bytes saved;
  agreed_on_root(ranks, [&] {
    folder_->claim();
    resumes_ = std::filesystem::exists(folder_->manifest_path());
    if (resumes_) saved = whole_file(folder_->manifest_path());
  });
  resumes_ = ranks.broadcast_value(resumes_);
  ranks.broadcast_resizing(saved);
  agreed(ranks, [&] {
    folder_->require_visible();
    if (resumes_) adopt(saved);
    if (!ranks.is_root()) return;
    folder_->remove_blocks_except(manifest_.stamp);
    folder_->remove_leftovers(!resumes_);
  });
  since_save_ = {};
}

void Checkpoint::adopt(std::span<const std::byte> manifest) {
  Manifest saved = Manifest::decode(manifest, folder_->manifest_path());
  const std::string difference = first_difference(saved.facts, manifest_.facts);
  if (!difference.empty()) {
    throw InputError("{}: holds the checkpoint of a different run: {}; name another folder",
                     folder_->name(), difference);
  }
  manifest_ = std::move(saved);
  save_seconds_ = manifest_.save_seconds;
  if (!ranks_.is_root()) return;
  for (const JournalMark& mark : manifest_.journals) {
    journals_.emplace_back(folder_->journal_path(std::ssize(journals_)), mark);
  }
}

Bytes Checkpoint::read_block(std::int64_t key) const {
  const auto block = std::ranges::lower_bound(manifest_.blocks, key, {}, &BlockRecord::key);
  if (block == manifest_.blocks.end() || block->key != key) {
    throw InputError("the checkpoint has no block {}", key);
  }
  const File file = File::open_to_read(folder_->blocks_path(manifest_.stamp, block->rank));
  if (file.size() < block->offset + block->bytes) throw damaged_checkpoint(file.name());
  Bytes bytes(block->bytes);
  file.read_at(block->offset, bytes);
  if (XXH3_64bits(bytes.data(), bytes.size()) != block->checksum) {
    throw damaged_checkpoint(file.name());
  }
  return bytes;
}

Journal& Checkpoint::journal(int number) {
  while (std::ssize(journals_) <= number) {
    journals_.emplace_back(folder_->journal_path(std::ssize(journals_)), JournalMark{});
  }
  return journals_[number];
}

void Checkpoint::replay(int number, const std::function<void(std::string_view)>& take) {
  if (is_on()) journal(number).replay(take);
}

void Checkpoint::append(int number, std::string_view text) {
  if (is_on()) journal(number).append(text);
}

Bytes Checkpoint::read_slot(int number) const {
  if (!resumes_) return {};
  const std::string path = folder_->slot_path(number);
  if (!std::filesystem::exists(path)) return {};
  const Bytes bytes = whole_file(path);
  const std::span<const std::byte> body = unsealed(bytes, path);
  return {body.begin(), body.end()};
}

void Checkpoint::replace_slot(int number, std::span<const std::byte> bytes) const {
  const StageTimer timer("checkpoint");
  folder_->replace(folder_->slot_path(number), sealed(bytes));
}

void Checkpoint::expect_bytes(std::uint64_t bytes) {
  if (save_seconds_ == 0) save_seconds_ = bytes / assumed_bytes_a_second;
}

double Checkpoint::interval_after(double save_seconds) const {
  return fixed_interval_.value_or(
      std::max(least_default_interval, intervals_per_save_time * save_seconds));
}

void Checkpoint::save(std::span<const std::byte> state,
                      const std::function<void(const PutBlock&)>& write_blocks) {
  if (!is_on()) return;
  const StageTimer timer("checkpoint");
  const Stopwatch saving;
  Manifest next;
  next.facts = manifest_.facts;
  next.stamp = ranks_.broadcast_value(new_stamp());
  next.state.assign(state.begin(), state.end());
  std::vector<BlockRecord> mine;
  try {
    agreed(ranks_, [&] { mine = write_own_blocks(next.stamp, write_blocks); });
  } catch (const AgreedError&) {
    if (ranks_.is_root()) folder_->remove_blocks_except(manifest_.stamp);  // the disk may be full
    throw;
  }
  for (const std::vector<BlockRecord>& part : ranks_.gather(mine)) {
    next.blocks.insert(next.blocks.end(), part.begin(), part.end());
  }
  agreed_on_root(ranks_, [&] { complete(next, saving); });
  ranks_.broadcast_resizing(next.state);
  ranks_.broadcast_resizing(next.blocks);
  manifest_ = std::move(next);
  save_seconds_ = saving.seconds();
  since_save_ = {};
}

std::vector<BlockRecord> Checkpoint::write_own_blocks(
    std::uint64_t stamp, const std::function<void(const PutBlock&)>& write_blocks) const {
  std::vector<BlockRecord> records;
  if (!write_blocks) return records;
  File file = CheckpointFolder::open(folder_->blocks_path(stamp, ranks_.rank()));
  std::uint64_t offset = 0;
  write_blocks([&](std::int64_t key, std::span<const std::byte> bytes) {
    file.write(bytes);
    records.push_back(
        {key, ranks_.rank(), offset, bytes.size(), XXH3_64bits(bytes.data(), bytes.size())});
    offset += bytes.size();
  });
  folder_->make_durable(file);
  file.close();
  return records;
}

void Checkpoint::complete(Manifest& next, const Stopwatch& saving) {
  std::ranges::sort(next.blocks, {}, &BlockRecord::key);
  for (const Journal& kept : journals_) {
    folder_->make_durable(kept.file());
    next.journals.push_back(kept.mark());
  }
  next.save_seconds = saving.seconds();
  folder_->replace(folder_->manifest_path(), next.encode());
  folder_->remove_blocks_except(next.stamp);
}

void Checkpoint::finish() {
  if (!is_on()) return;
  journals_.clear();
  ranks_.barrier();  // no rank is still reading
  agreed_on_root(ranks_, [&] { folder_->remove_all(); });
  folder_.reset();
}

}  // namespace tercet
