#include "qr/io/matrix_market.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace tercet::qr {
namespace {

bool is_banner(std::string_view line) {
  const std::size_t start = line.find_first_not_of("% \t");
  return start != std::string_view::npos && lower_case(line.substr(start, 12)) == "matrixmarket";
}

enum class Symmetry { general, symmetric, skew };

struct Banner {
  bool is_array = false;
  bool is_pattern = false;
  Symmetry symmetry = Symmetry::general;
};

/// The position of a banner's `word` among `choices`.
std::ptrdiff_t choice(std::string_view word, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, lower_case(word));
  if (found != choices.end()) return found - choices.begin();
  throw TextFault{word.data(), fmt::format("the banner has {} where it should have {}",
                                           excerpt(word), fmt::join(choices, " or "))};
}

Banner parse_banner(std::string_view line) {
  const auto words = words_of(line.substr(line.find_first_not_of("% \t")), 5);
  if (words.size() < 5) {
    throw TextFault{line.data(),
                    "the banner should be like '%%MatrixMarket matrix array real general'"};
  }
  if (lower_case(words[3]) == "complex") {
    throw TextFault{line.data(), "the matrix is complex; entries must be real"};
  }
  choice(words[1], {"matrix"});
  constexpr Symmetry symmetries[] = {Symmetry::general, Symmetry::symmetric, Symmetry::skew,
                                     Symmetry::symmetric};
  const Banner banner{
      choice(words[2], {"array", "coordinate"}) == 0,
      choice(words[3], {"pattern", "real", "double", "integer", "unsigned-integer"}) == 0,
      symmetries[choice(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"})]};
  if (banner.is_array && banner.is_pattern) {
    throw TextFault{line.data(), "a pattern must be in coordinate format"};
  }
  return banner;
}

/// Takes the word at `at` as a row or column from 1 to `size`; returns it counted from 0.
Index take_index(const char*& at, const char* end, Index size, const char* what) {
  const char* word = at = skip_blanks(at);
  Index index = 0;
  const auto [stop, error] = std::from_chars(at, end, index);
  if (error == std::errc() && (is_blank(*stop) || *stop == '\n') && index >= 1 && index <= size) {
    at = stop;
    return index - 1;
  }
  if (*word == '\n') throw TextFault{word, fmt::format("the entry has no {}", what)};
  const double value = take_number(at, end);
  if (value >= 1 && value <= static_cast<double>(size) && value == std::floor(value)) {
    return static_cast<Index>(value) - 1;
  }
  throw TextFault{word, fmt::format("{} {} is not a whole number from 1 to {}", what,
                                    excerpt({word, at}), size)};
}

class MatrixMarket final : public Source {
 public:
  MatrixMarket(std::unique_ptr<TextSlabs> text, int threads)
      : text_(std::move(text)), threads_(threads) {
    text_->explain([&] {
      banner_ = parse_banner(next_line(is_banner));
      parse_size(next_line(
          [](std::string_view line) { return !line.empty() && !is_comment_mark(line[0]); }));
    });
  }

  Layout layout() const override { return layout_; }

  bool next(Slab& slab) override {
    if (!text_->refill()) {
      if (read_ == declared_) return false;
      throw InputError("{}: cut short: it ends after {} of its {} entries", text_->name(), read_,
                       declared_);
    }
    text_->explain([&] { parse_slab(slab); });
    if (banner_.symmetry != Symmetry::general) mirror(slab);
    return true;
  }

 private:
  template <class Wanted>
  std::string_view next_line(const Wanted& wanted) {
    while (const auto line = text_->take_line()) {
      if (wanted(trimmed(*line))) return *line;
    }
    throw InputError("{}: cut short: it ends before the line that gives its size", text_->name());
  }

  void parse_size(std::string_view line) {
    std::vector<Index> numbers;
    for (const std::string_view word : words_of(line.substr(0, line.find_first_of("%#")), 4)) {
      numbers.push_back(parse_integer(word).value_or(-1));
    }
    if (numbers.size() != (banner_.is_array ? 2 : 3) || std::ranges::min(numbers) < 0) {
      throw TextFault{line.data(),
                      fmt::format("expected the numbers of rows{}, not {}",
                                  banner_.is_array ? " and columns" : ", columns and entries",
                                  excerpt(trimmed(line)))};
    }
    layout_ = {numbers[0], numbers[1]};
    const Index n = layout_.columns;
    check_matrix_size(layout_.rows, n, text_->place(line.data()));
    if (banner_.symmetry != Symmetry::general && layout_.rows != n) {
      throw TextFault{line.data(), "a symmetric or skew-symmetric matrix must be square"};
    }
    const Index stored = banner_.symmetry == Symmetry::general
                             ? layout_.rows * n
                             : n * (n + 1) / 2 - n * first_stored_row(0);
    declared_ = banner_.is_array ? stored : numbers[2];
    packed_ = {first_stored_row(0), 0, 0};
  }

  Index first_stored_row(Index column) const {
    return column + (banner_.symmetry == Symmetry::skew ? 1 : 0);
  }

  void parse_slab(Slab& slab) {
    const std::string_view whole = text_->text();
    const Index expected = declared_ - read_;
    text_->parse_rest(
        threads_, [&](std::string_view text, Slab& piece) { parse(text, expected, piece); }, slab);
    read_ += std::ssize(slab.run) + std::ssize(slab.entries);
    if (read_ > declared_) parse(whole, expected, slab);  // Finds the first one too many.
  }

  void parse(std::string_view text, Index most, Slab& slab) const {
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at != end; ++at) {
      for (at = skip_blanks(at); *at != '\n' && !is_comment_mark(*at); at = skip_blanks(at)) {
        if (most-- == 0) {
          throw TextFault{
              at, fmt::format("more entries than the {} that the size line gives", declared_)};
        }
        const char* start = at;
        banner_.is_array ? slab.run.push_back(take_number(at, end))
                         : slab.entries.push_back(take_entry(at, end));
        expect_line_end(start, skip_blanks(at));
      }
      while (*at != '\n') ++at;
    }
  }

  /// An array written a row to a line would otherwise be read as its transpose.
  void expect_line_end(const char* start, const char* at) const {
    if (*at == '\n' || is_comment_mark(*at)) return;
    if (!banner_.is_array)
      throw TextFault{start, "the entry has more numbers than the banner allows"};
    if (std::min(layout_.rows, layout_.columns) == 1) return;
    throw TextFault{
        start, "more than one number on the line; an array lists one a line, column by column"};
  }

  Entry take_entry(const char*& at, const char* end) const {
    Entry entry{take_index(at, end, layout_.rows, "row"),
                take_index(at, end, layout_.columns, "column"), 1};
    if (!banner_.is_pattern) {
      at = skip_blanks(at);
      if (*at == '\n') throw TextFault{at, "the entry has no value"};
      entry.value = take_number(at, end);
    }
    if (banner_.symmetry == Symmetry::skew && entry.row == entry.column && entry.value != 0) {
      throw TextFault{at, "a skew-symmetric matrix has only zeros on its diagonal"};
    }
    return entry;
  }

  /// Gives each stored entry its place, and its image across the diagonal.
  void mirror(Slab& slab) {
    for (const double value : std::exchange(slab.run, {})) {
      slab.entries.push_back({packed_.row, packed_.column, value});
      if (++packed_.row == layout_.rows) packed_.row = first_stored_row(++packed_.column);
    }
    const double sign = banner_.symmetry == Symmetry::skew ? -1 : 1;
    for (std::size_t i = 0, stored = slab.entries.size(); i < stored; ++i) {
      const auto [row, column, value] = slab.entries[i];
      if (row == column) continue;
      if (is_lower_.value_or(row > column) != (row > column)) {
        throw InputError(
            "{}: entry ({}, {}): a symmetric file stores one triangle, but this has "
            "entries in both; if it is complete, call it 'general'",
            text_->name(), row + 1, column + 1);
      }
      is_lower_ = row > column;
      slab.entries.push_back({column, row, sign * value});
    }
  }

  std::unique_ptr<TextSlabs> text_;
  int threads_;
  Banner banner_;
  Layout layout_;
  Index declared_ = 0;
  Index read_ = 0;
  Entry packed_{};  // The next place in a symmetric array.
  std::optional<bool> is_lower_;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = trimmed(split_line(text));
    if (is_banner(line)) return true;
    if (!line.empty() && is_digit(line[0])) break;
  }
  return false;
}

std::unique_ptr<Source> open_matrix_market(std::unique_ptr<TextSlabs> text, int threads) {
  return std::make_unique<MatrixMarket>(std::move(text), threads);
}

}  // namespace tercet::qr
