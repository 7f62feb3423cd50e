#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/input.hpp"

namespace tercet::search {

/// The lines of a stream, whether they end in LF, CRLF or CR, without byte-order marks.
class LineReader {
 public:
  LineReader(const std::string& path, std::size_t longest_line);

  /// Valid until the next call; nothing at the end.
  std::optional<std::string_view> next();

  std::uint64_t line_number() const { return line_number_; }
  const InputStream& stream() const { return stream_; }

 private:
  bool refill();
  std::size_t unify_line_ends(std::span<char> text);

  InputStream stream_;
  std::size_t longest_line_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::uint64_t line_number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace tercet::search
