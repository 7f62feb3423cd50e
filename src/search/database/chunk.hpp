#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "search/database/database.hpp"
#include "search/database/subjects.hpp"
#include "search/seeds/built_index.hpp"

namespace tercet::search {

/// One chunk of a database, mapped. Each block is verified when first touched: title() and
/// sequence() do that themselves, and readers of subjects() and index() call verify(). All const
/// members are safe from any thread.
class Chunk {
 public:
  Chunk(const Database& database, std::size_t number);

  std::size_t number() const { return number_; }
  const format::ChunkRecord& record() const { return database_.chunks()[number_]; }
  const Subjects& subjects() const { return subjects_; }
  std::uint32_t sequence_count() const { return subjects_.count(); }
  std::span<const Residue> residues() const { return subjects_.residues; }
  int length(std::uint32_t sequence) const { return subjects_.length(sequence); }

  /// The two dependent loads of Subjects::at(), for positions that will be asked for soon and
  /// later.
  void prefetch_sequence_at(std::uint32_t soon, std::uint32_t later) const {
    __builtin_prefetch(&subjects_.landmarks[later / format::landmark_spacing]);
    __builtin_prefetch(&subjects_.starts[subjects_.landmarks[soon / format::landmark_spacing]]);
    __builtin_prefetch(&subjects_.residues[soon + 32]);
  }
  void prefetch_title(std::uint32_t index) const {
    __builtin_prefetch(titles_.data() + title_starts_[index]);
  }

  std::span<const Residue> sequence(std::uint32_t index) const {
    return verify(subjects_.sequence(index));
  }

  std::string_view title(std::uint32_t index) const {
    const auto text = verify(
        titles_.subspan(title_starts_[index], title_starts_[index + 1] - title_starts_[index]));
    return {text.data(), text.size()};
  }

  /// Builds the index if the file has none.
  void ensure_index(int threads);
  const SeedIndex& index() const { return index_; }

  /// Returns `part` once its blocks have passed their checksums. A built index needs none.
  template <class T>
  std::span<T> verify(std::span<T> part) const {
    const std::size_t offset = offset_of(part.data());
    if (offset >= data_.size() || part.empty()) return part;
    const std::size_t last = (offset + part.size_bytes() - 1) / format::block_bytes;
    for (std::size_t block = offset / format::block_bytes; block <= last; ++block) {
      if (!verified_[block].load(std::memory_order_relaxed)) verify_block(block);
    }
    return part;
  }

  /// Reads and verifies the sequences, and the index too if asked, until told to stop.
  void load(bool with_index, const std::stop_token& stop) const;
  /// Gives the pages of `part` back; they return from the page cache if touched again.
  void release(std::span<const std::byte> part) const;

 private:
  std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) -
           reinterpret_cast<std::uintptr_t>(data_.data());
  }
  template <class T>
  std::span<const T> section(format::Section which) const;
  void verify_block(std::size_t block) const;

  const Database& database_;
  std::size_t number_;
  Mapping mapping_;
  std::span<const std::byte> data_;
  std::span<const std::uint64_t> checksums_;
  mutable std::vector<std::atomic<bool>> verified_;

  Subjects subjects_;
  std::span<const char> titles_;
  std::span<const std::uint32_t> title_starts_;
  SeedIndex index_;
  std::optional<BuiltIndex> built_index_;
};

}  // namespace tercet::search
