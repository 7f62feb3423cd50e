#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "parallel/checkpoint/identity.hpp"

namespace tercet {

/// Where a block lies in the file of the rank that wrote it.
struct BlockRecord {
  std::int64_t key;
  std::int64_t rank;
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t checksum;
};

/// How much of a journal belongs to a save.
struct JournalMark {
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
};

/// The one file that says what a checkpoint consists of; replacing it completes a save.
struct Manifest {
  std::vector<Fact> facts;
  std::uint64_t stamp = 0;
  double save_seconds = 0;
  Bytes state;
  std::vector<BlockRecord> blocks;  // by key
  std::vector<JournalMark> journals;

  Bytes encode() const;
  /// Messages call the file `path`.
  static Manifest decode(std::span<const std::byte> bytes, const std::string& path);
};

/// `body` behind a header with the format and a checksum.
Bytes sealed(std::span<const std::byte> body);
/// The body again. Refuses another kind of file, another format and damage.
std::span<const std::byte> unsealed(std::span<const std::byte> bytes, const std::string& path);

InputError damaged_checkpoint(const std::string& path);

}  // namespace tercet
