#include "search/results/result_file.hpp"

#include <zlib.h>
#include <zstd.h>

#include <new>

#include "core/parallel_for.hpp"

namespace tercet::search {
namespace {

constexpr std::size_t member_bytes = 1 << 20;
/// Higher levels take longer than the search.
constexpr int gzip_level = 2;

std::string gzip_member(std::string_view text) {
  constexpr int window_bits_for_gzip = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, gzip_level, Z_DEFLATED, window_bits_for_gzip, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zstd_frame(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

void ResultFile::write(std::string_view text) {
  if (compression_ == Compression::none) return file_.write(text);
  waiting_ += text;
  const std::size_t members = waiting_.size() / member_bytes;
  if (members >= std::size_t{2} * threads_) compress_waiting(members);
}

void ResultFile::compress_waiting(std::size_t members) {
  std::vector<std::string> packed(members);
  parallel_for(members, threads_, [&](std::size_t member, int) {
    const auto text = std::string_view(waiting_).substr(member * member_bytes, member_bytes);
    packed[member] = compression_ == Compression::gzip ? gzip_member(text) : zstd_frame(text);
  });
  for (const std::string& member : packed) file_.write(member);
  waiting_.erase(0, members * member_bytes);
}

/// The last member may be empty, so that an empty output is a valid file too.
void ResultFile::finish() {
  if (compression_ != Compression::none) compress_waiting(waiting_.size() / member_bytes + 1);
  file_.flush();
}

}  // namespace tercet::search
