#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/file.hpp"
#include "search/database/format.hpp"

namespace tercet::search {

/// An open database: its header and its list of chunks, both verified. Nothing is mapped yet.
class Database {
 public:
  explicit Database(const std::string& path);

  const File& file() const { return file_; }
  std::uint64_t residues() const { return header_.residues; }
  std::uint64_t sequences() const { return header_.sequences; }
  std::span<const format::ChunkRecord> chunks() const { return chunks_; }
  /// Differs between databases of different content.
  std::uint64_t fingerprint() const { return header_.checksum; }

  InputError damaged(std::string_view part) const;
  InputError malformed(std::string_view part) const;

 private:
  void read_header();

  File file_;
  format::Header header_{};
  std::vector<format::ChunkRecord> chunks_;
};

}  // namespace tercet::search
