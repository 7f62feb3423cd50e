#include "cuda/search/resident_chunks.hpp"

#include "core/error.hpp"
#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "core/text.hpp"

namespace tercet::search::device {

void ChunkSender::send(const Chunk& chunk, std::span<const std::byte> part, void* to,
                       Stages& stages) const {
  constexpr std::size_t task_bytes = 1 << 20;
  const std::size_t piece_bytes = 8 * task_bytes * threads;
  for (std::size_t done = 0; done < part.size(); done += piece_bytes) {
    const auto piece = part.subspan(done, std::min(piece_bytes, part.size() - done));
    parallel_for((piece.size() + task_bytes - 1) / task_bytes, threads, [&](std::size_t task, int) {
      const auto rest = piece.subspan(task * task_bytes);
      chunk.verify(rest.first(std::min(task_bytes, rest.size())));
    });
    stages.staging.upload(piece, static_cast<std::byte*>(to) + done, stages.stream);
    if (!keeps_index) chunk.release(piece);
  }
}

std::uint64_t ResidentChunk::bytes_for(const Chunk& chunk, bool seeded, bool with_entries) {
  const Subjects& subjects = chunk.subjects();
  std::uint64_t bytes =
      subjects.residues.size() + subjects.starts.size_bytes() + subjects.landmarks.size_bytes();
  if (!seeded) return bytes;
  for (const SeedTable& table : {chunk.index().singles, chunk.index().representatives})
    bytes += table.starts.size_bytes() + (with_entries ? table.entries.size() : 0);
  return bytes + chunk.index().members.size_bytes();
}

ResidentChunk::ResidentChunk(const Chunk& chunk, bool seeded, bool with_entries, ChunkSender sender,
                             Stages& stages)
    : bytes_(bytes_for(chunk, seeded, with_entries)), with_entries_(with_entries), sender_(sender) {
  const StageTimer timer("send to GPU");
  const auto send = [&]<class T>(std::span<const T> part, DeviceArray<T>& array) {
    array = DeviceArray<T>(stages.card(), part.size());
    sender.send(chunk, std::as_bytes(part), array.data(), stages);
  };
  send(chunk.subjects().residues, residues_);
  send(chunk.subjects().starts, starts_);
  send(chunk.subjects().landmarks, landmarks_);
  if (seeded) {
    const SeedIndex& index = chunk.index();
    send(index.singles.starts, singles_.starts);
    send(index.representatives.starts, representatives_.starts);
    send(index.members, members_);
    if (with_entries) send(index.singles.entries, singles_.entries);
    if (with_entries) send(index.representatives.entries, representatives_.entries);
  }
  stages.stream.wait();  // other lanes' streams will read it
}

void ResidentChunk::for_each_part(const Chunk& chunk, DeviceArray<std::uint8_t>& buffer,
                                  Stages& stages,
                                  const std::function<void(const TablePart&)>& scan) const {
  const auto visit = [&](const SeedTable& on_host, const Table& table,
                         const ClusterMember* members) {
    const TablePart whole{
        table.starts.data(), table.entries.data(), 0, 0, seed_shape.key_count, members};
    with_entries_ ? scan(whole) : stream_table(chunk, on_host, whole, buffer, stages, scan);
  };
  visit(chunk.index().singles, singles_, nullptr);
  if (members_.size() > 0) visit(chunk.index().representatives, representatives_, members_.data());
}

void ResidentChunk::stream_table(const Chunk& chunk, const SeedTable& table, TablePart part,
                                 DeviceArray<std::uint8_t>& buffer, Stages& stages,
                                 const std::function<void(const TablePart&)>& scan) const {
  for (; part.first_key < seed_shape.key_count; part.first_key = part.end_key) {
    part.first_entry = table.starts[part.first_key];
    const auto beyond = std::ranges::upper_bound(
        table.starts, part.first_entry + stages.list_bytes() / entry_bytes);
    part.end_key = std::max<std::uint32_t>(beyond - table.starts.begin() - 1, part.first_key + 1);
    const auto entries =
        table.entries.subspan(part.first_entry * entry_bytes,
                              (table.starts[part.end_key] - part.first_entry) * entry_bytes);
    part.entries = stages.make_room(buffer, entries.size()).data();
    sender_.send(chunk, std::as_bytes(entries), buffer.data(), stages);
    scan(part);
  }
}

const ResidentChunk& ResidentChunks::load(const Chunk& chunk, Stages& stages) {
  const std::scoped_lock hold(lock_);
  if (const auto found = chunks_.find(chunk.number()); found != chunks_.end()) return found->second;
  const bool with_entries = ResidentChunk::bytes_for(chunk, seeded_, true) <= room_;
  const std::uint64_t bytes = ResidentChunk::bytes_for(chunk, seeded_, with_entries);
  if (bytes > room_) {
    throw RunError(
        "a chunk needs {} on the card, which has {} for chunks; make the database with a "
        "smaller --chunk-size",
        format_bytes(bytes), format_bytes(room_));
  }
  // Each batch goes through the chunks in order, so the last to come is needed last.
  while (used_ + bytes > room_) used_ -= chunks_.extract(std::prev(chunks_.end())).mapped().bytes();
  const auto made =
      chunks_.try_emplace(chunk.number(), chunk, seeded_, with_entries, sender_, stages);
  used_ += bytes;
  return made.first->second;
}

}  // namespace tercet::search::device
