#pragma once

// What the Matrix Market and table readers share: text in slabs of whole lines, parsed by several
// threads, and numbers.

#include <charconv>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "qr/io/source.hpp"

namespace tercet::qr {

/// What is wrong at a place in the current slab. TextSlabs::explain() gives it a line number.
struct TextFault {
  const char* where;
  std::string cause;
};

class TextSlabs {
 public:
  /// `start`, at least three bytes if there are as many, has already been taken from `stream`.
  TextSlabs(InputStream stream, std::string_view start);

  /// What is left of the current slab. Every line ends with '\n'.
  std::string_view text() const { return rest_; }
  void consume(std::size_t bytes) { rest_.remove_prefix(bytes); }
  /// Reads on if the slab is used up. False at the end of the input.
  bool refill();
  /// The next line, without its end, or nothing at the end of the input.
  std::optional<std::string_view> take_line();

  using PieceParser = std::function<void(std::string_view, Slab&)>;
  /// Has threads parse the rest of the slab, in pieces of whole lines, while one of them reads on.
  /// Appends to `slab` what `parse` appends for each piece.
  void parse_rest(int threads, const PieceParser& parse, Slab& slab);

  const std::string& name() const { return stream_.name(); }
  const InputStream& stream() const { return stream_; }
  /// "FILE: line N" for a place in the current slab.
  std::string place(const char* where) const;

  /// Runs `step`, turning a TextFault into an InputError.
  template <class Step>
  auto explain(const Step& step) const {
    try {
      return step();
    } catch (const TextFault& fault) {
      throw InputError("{}: {}", place(fault.where), fault.cause);
    }
  }

 private:
  void read_ahead();
  bool read_more();
  std::vector<std::string_view> take_pieces(int count);

  InputStream stream_;
  std::string buffer_;
  std::size_t slab_end_ = 0;  // The buffer goes on with part of a line.
  std::string_view rest_;
  std::string ahead_;  // Read, but not yet in the buffer, if `has_read_ahead_`.
  bool has_read_ahead_ = false;
  std::vector<Slab> pieces_;
  Index lines_before_ = 0;
  bool ends_lines_with_return_ = false;
};

inline bool is_comment_mark(char c) { return c == '%' || c == '#'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline const char* skip_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

std::string_view trimmed(std::string_view text);
/// Takes the first line from text that ends with '\n'.
std::string_view split_line(std::string_view& text);
/// The words between blanks; at most `most` of them.
std::vector<std::string_view> words_of(std::string_view line, std::size_t most);
std::string lower_case(std::string_view text);

/// The whole of `word` as a finite number, in any spelling that parse_double() takes.
double finite_number(std::string_view word);

/// Takes the word at `at`, in text that ends with '\n' before `end`, as a finite number.
inline double take_number(const char*& at, const char* end) {
  double value = 0;
  const auto [stop, error] = std::from_chars(at, end, value);
  const char* word_end = stop;
  while (!is_blank(*word_end) && *word_end != '\n') ++word_end;
  const char* word = std::exchange(at, word_end);
  if (stop == word_end && error == std::errc() && std::isfinite(value)) return value;
  return finite_number({word, word_end});
}

}  // namespace tercet::qr
