#include "qr/io/text.hpp"

#include "core/parallel_for.hpp"
#include "core/text.hpp"

namespace tercet::qr {
namespace {

constexpr std::size_t slab_bytes = std::size_t{2} << 20;
constexpr std::size_t longest_line = std::size_t{128} << 20;

/// As std::count, in sums of bytes that the compiler vectorises.
Index count_line_ends(std::string_view text) {
  Index count = 0;
  while (!text.empty()) {
    const std::string_view some = text.substr(0, 240);
    unsigned char here = 0;
    for (const char c : some) here += c == '\n' ? 1 : 0;
    count += here;
    text.remove_prefix(some.size());
  }
  return count;
}

}  // namespace

TextSlabs::TextSlabs(InputStream stream, std::string_view start)
    : stream_(std::move(stream)), buffer_(without_byte_order_mark(start, name())) {
  read_more();
  if (buffer_.find('\0') != std::string::npos) {
    throw InputError("{}: not a Matrix Market file, a .npy file or a table: it holds binary data",
                     name());
  }
  ends_lines_with_return_ = std::ranges::count(buffer_, '\r') > 2 * count_line_ends(buffer_);
  if (ends_lines_with_return_) std::ranges::replace(buffer_, '\r', '\n');
}

void TextSlabs::read_ahead() {
  if (std::exchange(has_read_ahead_, true)) return;
  ahead_.resize(slab_bytes);
  ahead_.resize(stream_.read(ahead_));
  if (ends_lines_with_return_) std::ranges::replace(ahead_, '\r', '\n');
}

bool TextSlabs::read_more() {
  read_ahead();
  has_read_ahead_ = false;
  buffer_ += ahead_;
  return !ahead_.empty();
}

bool TextSlabs::refill() {
  if (!rest_.empty()) return true;
  lines_before_ += count_line_ends({buffer_.data(), slab_end_});
  buffer_.erase(0, std::exchange(slab_end_, 0));
  for (std::size_t searched = 0; buffer_.find('\n', searched) == std::string::npos;) {
    searched = buffer_.size();
    if (searched > longest_line) {
      throw InputError("{}: the line is longer than {}", place(buffer_.data()),
                       format_bytes(longest_line));
    }
    if (read_more()) continue;
    if (buffer_.empty()) return false;
    buffer_ += '\n';
  }
  slab_end_ = buffer_.rfind('\n') + 1;
  rest_ = {buffer_.data(), slab_end_};
  return true;
}

std::optional<std::string_view> TextSlabs::take_line() {
  if (!refill()) return std::nullopt;
  return split_line(rest_);
}

std::vector<std::string_view> TextSlabs::take_pieces(int count) {
  const std::size_t step = std::max<std::size_t>(rest_.size() / count, 1 << 15);
  std::vector<std::string_view> pieces;
  while (!rest_.empty()) {
    pieces.push_back(rest_.substr(0, rest_.find('\n', std::min(step, rest_.size() - 1)) + 1));
    consume(pieces.back().size());
  }
  return pieces;
}

void TextSlabs::parse_rest(int threads, const PieceParser& parse, Slab& slab) {
  const std::vector<std::string_view> texts = take_pieces(8 * threads);
  pieces_.resize(texts.size());
  parallel_for(texts.size() + 1, texts.size() > 1 ? threads : 1, [&](std::size_t task, int) {
    if (task == 0) return read_ahead();
    Slab piece = std::move(pieces_[task - 1]);  // Out of the cache lines of other threads' pieces.
    piece.run.clear();
    piece.entries.clear();
    parse(texts[task - 1], piece);
    pieces_[task - 1] = std::move(piece);
  });
  for (const Slab& piece : pieces_) {
    slab.run.insert(slab.run.end(), piece.run.begin(), piece.run.end());
    slab.entries.insert(slab.entries.end(), piece.entries.begin(), piece.entries.end());
  }
}

std::string TextSlabs::place(const char* where) const {
  return fmt::format("{}: line {}", name(),
                     lines_before_ + count_line_ends({buffer_.data(), where}) + 1);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view split_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() + 1);
  return line;
}

std::vector<std::string_view> words_of(std::string_view line, std::size_t most) {
  std::vector<std::string_view> words;
  for (line = trimmed(line); !line.empty() && words.size() < most;) {
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_blank));
    line = trimmed(line.substr(words.back().size()));
  }
  return words;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

double finite_number(std::string_view word) {
  const std::optional<double> value = parse_double(word);
  if (value && std::isfinite(*value)) return *value;
  const char* cause = "is not a number";
  if (value)
    cause = std::isnan(*value) ? "is NaN; entries must be finite"
                               : "is infinite in double precision; entries must be finite";
  const std::string_view bare = word.substr(0, word.find_last_not_of(')') + 1);
  if (bare.size() > 1 && (bare.ends_with('i') || bare.ends_with('j')) &&
      is_digit(bare[bare.size() - 2])) {
    cause = "is complex; entries must be real";
  }
  throw TextFault{word.data(), fmt::format("{} {}", excerpt(word), cause)};
}

}  // namespace tercet::qr
