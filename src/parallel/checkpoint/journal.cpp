#include "parallel/checkpoint/journal.hpp"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "parallel/checkpoint/folder.hpp"

namespace tercet {

Journal::Journal(const std::string& path, JournalMark mark)
    : file_(CheckpointFolder::open(path)),
      bytes_(mark.bytes),
      hash_(XXH3_createState(), XXH3_freeState) {
  if (file_.size() < bytes_) throw damaged_checkpoint(path);
  XXH3_64bits_reset(hash_.get());
  replay([&](std::string_view text) { XXH3_64bits_update(hash_.get(), text.data(), text.size()); });
  if (bytes_ > 0 && XXH3_64bits_digest(hash_.get()) != mark.checksum) {
    throw damaged_checkpoint(path);
  }
  std::error_code harmless;  // appending overwrites the tail, and nothing reads it
  std::filesystem::resize_file(path, bytes_, harmless);
}

void Journal::append(std::string_view text) {
  file_.write_at(bytes_, std::as_bytes(std::span(text)));
  XXH3_64bits_update(hash_.get(), text.data(), text.size());
  bytes_ += text.size();
}

void Journal::replay(const std::function<void(std::string_view)>& take) const {
  constexpr std::uint64_t piece_bytes = 1 << 20;
  std::string piece;
  for (std::uint64_t offset = 0; offset < bytes_; offset += piece.size()) {
    piece.resize(std::min(piece_bytes, bytes_ - offset));
    file_.read_at(offset, std::as_writable_bytes(std::span(piece)));
    take(piece);
  }
}

JournalMark Journal::mark() const { return {bytes_, XXH3_64bits_digest(hash_.get())}; }

}  // namespace tercet
