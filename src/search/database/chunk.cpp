#include "search/database/chunk.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "search/database/layout.hpp"

namespace tercet::search {

template <class T>
std::span<const T> Chunk::section(format::Section which) const {
  return {reinterpret_cast<const T*>(data_.data() + record().offset_of(which)),
          record().section_bytes[which] / sizeof(T)};
}

Chunk::Chunk(const Database& database, std::size_t number)
    : database_(database),
      number_(number),
      mapping_(database.file(), record().offset, record().total_bytes()),
      data_(mapping_.bytes().first(record().data_bytes())),
      checksums_(reinterpret_cast<const std::uint64_t*>(data_.data() + data_.size()),
                 record().blocks()),
      verified_(record().blocks()),
      subjects_{section<Residue>(format::residues), section<std::uint32_t>(format::sequence_starts),
                section<std::uint32_t>(format::landmarks)},
      titles_(section<char>(format::titles)),
      title_starts_(section<std::uint32_t>(format::title_starts)),
      index_{{section<std::uint32_t>(format::single_starts),
              section<std::uint8_t>(format::single_entries)},
             {section<std::uint32_t>(format::representative_starts),
              section<std::uint8_t>(format::representative_entries)},
             section<ClusterMember>(format::members)} {
  if (format::checksum(std::as_bytes(checksums_)) != record().checksums_checksum) {
    throw database_.damaged(fmt::format("chunk {}", number_));
  }
  verify(data_.first(record().offset_of(format::titles)));
  if (!format::is_consistent(record(), subjects_.starts, subjects_.landmarks, title_starts_)) {
    throw database_.malformed(fmt::format("chunk {}", number_));
  }
}

void Chunk::ensure_index(int threads) {
  if (!index_.singles.empty()) return;
  index_ =
      built_index_.emplace(verify(residues()), subjects_.starts, Clustering::never, threads).view();
}

void Chunk::verify_block(std::size_t block) const {
  const std::span<const std::byte> rest = data_.subspan(block * format::block_bytes);
  if (format::checksum(rest.first(std::min(rest.size(), format::block_bytes))) !=
      checksums_[block]) {
    throw database_.damaged(
        fmt::format("the block at byte {}", record().offset + block * format::block_bytes));
  }
  verified_[block].store(true, std::memory_order_relaxed);
}

void Chunk::load(bool with_index, const std::stop_token& stop) const {
  const std::size_t end = with_index ? data_.size() : record().offset_of(format::single_entries);
  for (std::size_t at = 0; at < end && !stop.stop_requested(); at += format::block_bytes) {
    verify(data_.subspan(at, 1));
  }
}

void Chunk::release(std::span<const std::byte> part) const {
  if (offset_of(part.data()) >= data_.size()) return;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<std::byte*>(part.data()) - lead, part.size() + lead, MADV_DONTNEED);
}

}  // namespace tercet::search
