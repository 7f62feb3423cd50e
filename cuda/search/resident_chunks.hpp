#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "cuda/search/stages.hpp"
#include "search/database/chunk.hpp"

namespace tercet::search::device {

/// Verifies parts of a chunk on the host's threads, and sends them to the card.
struct ChunkSender {
  void send(const Chunk& chunk, std::span<const std::byte> part, void* to, Stages& stages) const;

  int threads;
  bool keeps_index;  // as in MemoryPlan
};

/// A chunk on a card. Its index entries stay on the host if there is no room for them.
class ResidentChunk {
 public:
  static std::uint64_t bytes_for(const Chunk& chunk, bool seeded, bool with_entries);

  ResidentChunk(const Chunk& chunk, bool seeded, bool with_entries, ChunkSender sender,
                Stages& stages);

  std::uint64_t bytes() const { return bytes_; }
  Subjects subjects() const { return {residues_.span(), starts_.span(), landmarks_.span()}; }

  /// Calls scan(part) for parts that make up the seed tables. Entries that are not resident pass
  /// through `buffer`.
  void for_each_part(const Chunk& chunk, DeviceArray<std::uint8_t>& buffer, Stages& stages,
                     const std::function<void(const TablePart&)>& scan) const;

 private:
  struct Table {
    DeviceArray<std::uint32_t> starts;
    DeviceArray<std::uint8_t> entries;
  };

  void stream_table(const Chunk& chunk, const SeedTable& table, TablePart part,
                    DeviceArray<std::uint8_t>& buffer, Stages& stages,
                    const std::function<void(const TablePart&)>& scan) const;

  std::uint64_t bytes_;
  bool with_entries_;
  ChunkSender sender_;
  DeviceArray<Residue> residues_;
  DeviceArray<std::uint32_t> starts_;
  DeviceArray<std::uint32_t> landmarks_;
  Table singles_;
  Table representatives_;
  DeviceArray<ClusterMember> members_;
};

/// As many of a database's chunks as fit, for all of a card's lanes.
class ResidentChunks {
 public:
  ResidentChunks(std::uint64_t bytes, bool seeded, ChunkSender sender)
      : room_(bytes), seeded_(seeded), sender_(sender) {}

  /// No lane may still be at work on another chunk.
  const ResidentChunk& load(const Chunk& chunk, Stages& stages);

 private:
  std::mutex lock_;
  std::uint64_t room_;
  std::uint64_t used_ = 0;
  bool seeded_;
  ChunkSender sender_;
  std::map<std::size_t, ResidentChunk> chunks_;
};

}  // namespace tercet::search::device
