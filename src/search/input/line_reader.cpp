#include "search/input/line_reader.hpp"

#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace tercet::search {

LineReader::LineReader(const std::string& path, std::size_t longest_line)
    : stream_(path), longest_line_(longest_line) {}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - position_;
    if (searched > longest_line_) {
      throw InputError("{}: line {}: longer than the limit of {} characters", stream_.name(),
                       line_number_ + 1, longest_line_);
    }
    if (!refill()) {
      if (searched == 0) return std::nullopt;
      buffer_ += '\n';
    }
    end = buffer_.find('\n', searched);
  }
  const std::string_view line(buffer_.data() + position_, end - position_);
  position_ = end + 1;
  ++line_number_;
  // Joining files with cat leaves their marks in the middle.
  const bool starts_plainly = line.empty() || static_cast<unsigned char>(line[0]) < 0x80;
  return starts_plainly ? line : without_byte_order_mark(line, stream_.name());
}

bool LineReader::refill() {
  constexpr std::size_t piece_bytes = 1 << 17;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + piece_bytes);
  const std::span<char> piece = std::span(buffer_).subspan(kept);
  const std::size_t count = stream_.read(piece);
  buffer_.resize(kept + unify_line_ends(piece.first(count)));
  return count > 0;
}

/// Returns the text's new length.
std::size_t LineReader::unify_line_ends(std::span<char> text) {
  if (!after_carriage_return_ && std::memchr(text.data(), '\r', text.size()) == nullptr) {
    return text.size();
  }
  std::size_t length = 0;
  for (const char letter : text) {
    if (letter != '\n' || !after_carriage_return_) text[length++] = letter == '\r' ? '\n' : letter;
    after_carriage_return_ = letter == '\r';
  }
  return length;
}

}  // namespace tercet::search
