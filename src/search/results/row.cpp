#include "search/results/row.hpp"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>

namespace tercet::search {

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

void Query::append_letters(std::string& text, QueryRange range, bool reversed) const {
  const auto part = letters.subspan(range.begin, range.length());
  if (molecule == Molecule::protein) return append_residues(text, part);
  for (std::size_t i = 0; i < part.size(); ++i)
    text += nucleotides[reversed ? complement_of(part[part.size() - 1 - i]) : part[i]];
}

Columns count_columns(const Alignment& alignment, const Residue* query, const Residue* subject) {
  Columns columns;
  walk(
      alignment,
      [&](int row, int column, int length) {
        int identical = 0;
        for (int i = 0; i < length; ++i)
          identical += without_flags(query[row + i] ^ subject[column + i]) == 0 ? 1 : 0;
        columns.identical += identical;
        columns.pairs += length;
      },
      [&](int, int, int length) { columns.in_gaps += std::abs(length); });
  return columns;
}

bool Row::is_positive(char query_letter, char subject_letter) const {
  return query_letter != '-' && subject_letter != '-' &&
         scoring.score(residue_of(query_letter), residue_of(subject_letter)) > 0;
}

int Row::positives() const {
  int count = 0;
  walk(
      alignment,
      [&](int row, int column, int length) {
        for (int i = 0; i < length; ++i)
          count += scoring.score(segment_residues[row + i], subject[column + i]) > 0 ? 1 : 0;
      },
      [](int, int, int) {});
  return count;
}

void append_integer(std::string& text, std::int64_t value) {
  std::array<char, 24> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  for (const char* digit = digits.data(); digit != end; ++digit) text += *digit;
}

void append_tenths(std::string& text, double value) {
  const auto tenths = static_cast<std::int64_t>(std::floor(10 * value + 0.5));
  append_integer(text, tenths / 10);
  text += '.';
  text += static_cast<char>('0' + tenths % 10);
}

void append_evalue(std::string& text, double evalue) {
  if (evalue < 1e-300) return void(text += "0.0");
  std::array<char, 24> digits;
  const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{:.2e}"), evalue);
  text.append(digits.data(), end - digits.data());
}

void append_residues(std::string& text, std::span<const Residue> protein) {
  for (const Residue residue : protein) text += letter_of(residue);
}

void append_cigar(std::string& text, const Alignment& alignment) {
  const auto operation = [&](int length, char kind) {
    if (length == 0) return;
    append_integer(text, length);
    text += kind;
  };
  walk(
      alignment, [&](int, int, int length) { operation(length, 'M'); },
      [&](int, int, int length) { operation(std::abs(length), length > 0 ? 'D' : 'I'); });
}

}  // namespace tercet::search
