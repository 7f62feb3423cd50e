#pragma once

#include <zstd.h>

#include <boost/iostreams/filter/symmetric.hpp>
#include <ios>
#include <memory>

namespace tercet {

/// Stands in for Boost 1.74's zstd_decompressor, which does not notice a frame that is cut short.
class ZstdDecoder {
 public:
  using char_type = char;

  bool filter(const char*& source, const char* source_end, char*& target, char* target_end,
              bool source_ended) {
    ZSTD_inBuffer in{source, static_cast<std::size_t>(source_end - source), 0};
    ZSTD_outBuffer out{target, static_cast<std::size_t>(target_end - target), 0};
    do {  // zstd returns at the end of each frame; Boost expects all of the source taken
      const std::size_t before = in.pos + out.pos;
      const std::size_t pending = ZSTD_decompressStream(stream_.get(), &out, &in);
      if (ZSTD_isError(pending) != 0) throw std::ios_base::failure("damaged");
      if (in.pos + out.pos > before) inside_frame_ = pending != 0;
    } while (in.pos < in.size && out.pos < out.size);
    source += in.pos;
    target += out.pos;
    const bool moved = in.pos + out.pos > 0;
    if (source_ended && !moved && inside_frame_) throw std::ios_base::failure("cut short");
    return moved || !source_ended;
  }

  void close() {}

 private:
  std::shared_ptr<ZSTD_DStream> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
  bool inside_frame_ = false;
};

struct ZstdFilter : boost::iostreams::symmetric_filter<ZstdDecoder> {
  ZstdFilter() : symmetric_filter(static_cast<std::streamsize>(ZSTD_DStreamInSize())) {}
};

}  // namespace tercet
