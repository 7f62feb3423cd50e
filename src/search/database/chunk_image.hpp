#pragma once

#include <optional>
#include <vector>

#include "parallel/communicator.hpp"
#include "search/database/format.hpp"
#include "search/input/sequence_set.hpp"
#include "search/seeds/built_index.hpp"

namespace tercet::search {

/// A chunk in memory, masked and indexed, ready to be written.
class ChunkImage {
 public:
  ChunkImage(SequenceSet proteins, bool with_index, Clustering clustering, int threads);

  /// Without its place in the database, and its checksum until write().
  const format::ChunkRecord& record() const { return record_; }
  void write(SharedFile& file, std::uint64_t offset, int threads);

 private:
  void lay_out(const SequenceSet& proteins, int threads);
  void list_sections();
  void copy_data(std::uint64_t offset, std::span<std::byte> target) const;

  std::vector<Residue> residues_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> landmarks_;
  std::string titles_;
  std::vector<std::uint32_t> title_starts_;
  std::optional<BuiltIndex> index_;
  std::array<std::span<const std::byte>, format::section_count> sections_;
  format::ChunkRecord record_{};
};

}  // namespace tercet::search
