#include "search/results/row.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <utility>

namespace tercet::search {
namespace {

struct Columns {
  int pairs = 0;
  int identical = 0;
  int in_gaps = 0;

  int length() const { return pairs + in_gaps; }
};

class RowPrinter {
 public:
  explicit RowPrinter(const Row& row)
      : row_(row),
        alignment_(row.alignment),
        range_(range_in_query(row.segment, row.alignment, row.query.size())) {
    walk(
        alignment_,
        [&](int query, int subject, int length) { count_pairs(query, subject, length); },
        [&](int, int, int length) { columns_.in_gaps += std::abs(length); });
  }

  void append_to(std::string& text, std::span<const Field> fields) {
    for (const Field field : fields) {
      print(field);
      line_.push_back('\t');
    }
    line_[line_.size() - 1] = '\n';
    text.append(line_.data(), line_.size());
  }

 private:
  Residue query_letter(int position) const {
    return without_flags(row_.segment_residues[position]);
  }
  Residue subject_letter(int position) const { return without_flags(row_.subject[position]); }
  bool is_reversed() const { return row_.segment.frame < 0; }

  void count_pairs(int query, int subject, int length) {
    int identical = 0;
    for (int i = 0; i < length; ++i)
      identical += query_letter(query + i) == subject_letter(subject + i) ? 1 : 0;
    columns_.identical += identical;
    columns_.pairs += length;
  }

  int count_positives() const {
    int count = 0;
    walk(
        alignment_,
        [&](int query, int subject, int length) {
          for (int i = 0; i < length; ++i)
            count += row_.scoring.score(query_letter(query + i), subject_letter(subject + i)) > 0
                         ? 1
                         : 0;
        },
        [](int, int, int) {});
    return count;
  }

  void text(std::string_view words) { line_.append(words); }
  void integer(std::int64_t value) {
    fmt::format_to(fmt::appender(line_), FMT_COMPILE("{}"), value);
  }

  void one_decimal(double value) {
    const auto tenths = static_cast<std::int64_t>(std::floor(10 * value + 0.5));
    integer(tenths / 10);
    line_.push_back('.');
    line_.push_back(static_cast<char>('0' + tenths % 10));
  }

  void percent(double part, double whole) { one_decimal(100 * part / whole); }

  void evalue() {
    if (row_.evalue < 1e-300) return text("0.0");
    fmt::format_to(fmt::appender(line_), FMT_COMPILE("{:.2e}"), row_.evalue);
  }

  void residues(std::span<const Residue> protein) {
    for (const Residue residue : protein) line_.push_back(letter_of(residue));
  }

  void query_letters(std::span<const std::uint8_t> letters, bool reversed) {
    if (row_.segment.frame == 0) return residues(letters);
    for (std::size_t i = 0; i < letters.size(); ++i) {
      line_.push_back(
          nucleotides[reversed ? complement_of(letters[letters.size() - 1 - i]) : letters[i]]);
    }
  }

  /// BLAST's trace-back operations: counts of identities, and between them pairs of letters.
  void btop() {
    int identities = 0;
    const auto column = [&](char query, char subject) {
      if (query == subject) return void(++identities);
      if (identities > 0) integer(std::exchange(identities, 0));
      line_.push_back(query);
      line_.push_back(subject);
    };
    walk(
        alignment_,
        [&](int query, int subject, int length) {
          for (int i = 0; i < length; ++i)
            column(letter_of(query_letter(query + i)), letter_of(subject_letter(subject + i)));
        },
        [&](int query, int subject, int length) {
          for (int i = 0; i < length; ++i) column('-', letter_of(subject_letter(subject + i)));
          for (int i = 0; i < -length; ++i) column(letter_of(query_letter(query + i)), '-');
        });
    if (identities > 0) integer(identities);
  }

  void cigar() {
    const auto operation = [&](int length, char kind) {
      if (length > 0) fmt::format_to(fmt::appender(line_), "{}{}", length, kind);
    };
    walk(
        alignment_, [&](int, int, int length) { operation(length, 'M'); },
        [&](int, int, int length) { operation(std::abs(length), length > 0 ? 'D' : 'I'); });
  }

  void print(Field field) {
    const int subject_span = alignment_.subject_end - alignment_.subject_begin;
    switch (field) {
      // clang-format off
      case Field::qseqid: return text(name_in(row_.query_title));
      case Field::sseqid: return text(name_in(row_.subject_title));
      case Field::pident: return percent(columns_.identical, columns_.length());
      case Field::length: return integer(columns_.length());
      case Field::mismatch: return integer(columns_.pairs - columns_.identical);
      case Field::gapopen: return integer(std::ssize(alignment_.gaps));
      case Field::qstart: return integer(is_reversed() ? range_.end : range_.begin + 1);
      case Field::qend: return integer(is_reversed() ? range_.begin + 1 : range_.end);
      case Field::sstart: return integer(alignment_.subject_begin + 1);
      case Field::send: return integer(alignment_.subject_end);
      case Field::evalue: return evalue();
      case Field::bitscore: return one_decimal(row_.bit_score);
      case Field::qlen: return integer(std::ssize(row_.query));
      case Field::slen: return integer(std::ssize(row_.subject));
      case Field::score: return integer(alignment_.score);
      case Field::nident: return integer(columns_.identical);
      case Field::positive: return integer(count_positives());
      case Field::ppos: return percent(count_positives(), columns_.length());
      case Field::gaps: return integer(columns_.in_gaps);
      case Field::qframe: return integer(row_.segment.frame);
      case Field::qstrand: return text(is_reversed() ? "-" : "+");
      case Field::qcovhsp: return percent(range_.end - range_.begin, row_.query.size());
      case Field::scovhsp: return percent(subject_span, row_.subject.size());
      case Field::qtitle: return text(row_.query_title);
      case Field::stitle: return text(row_.subject_title);
      case Field::qseq: return query_letters(row_.query.first(range_.end).subspan(range_.begin), is_reversed());
      case Field::sseq: return residues(row_.subject.subspan(alignment_.subject_begin, subject_span));
      case Field::full_qseq: return query_letters(row_.query, false);
      case Field::full_sseq: return residues(row_.subject);
      case Field::btop: return btop();
      case Field::cigar: return cigar();
        // clang-format on
    }
  }

  const Row& row_;
  const Alignment& alignment_;
  QueryRange range_;
  Columns columns_;
  fmt::memory_buffer line_;
};

}  // namespace

QueryRange range_in_query(const Segment& segment, const Alignment& alignment,
                          std::size_t query_length) {
  const std::uint32_t begin = segment.offset + alignment.query_begin;
  const std::uint32_t end = segment.offset + alignment.query_end;
  if (segment.frame == 0) return {begin, end};
  const std::uint32_t skipped = std::abs(segment.frame) - 1;
  if (segment.frame > 0) return {skipped + 3 * begin, skipped + 3 * end};
  const auto last = static_cast<std::uint32_t>(query_length) - skipped;
  return {last - 3 * end, last - 3 * begin};
}

void Row::append_to(std::string& text, std::span<const Field> fields) const {
  RowPrinter(*this).append_to(text, fields);
}

}  // namespace tercet::search
