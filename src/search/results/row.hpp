#pragma once

#include <span>
#include <string>
#include <string_view>

#include "search/alignment.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// Letters of a query, counted from 0 on its plus strand; `end` is one past the last.
struct QueryRange {
  bool operator==(const QueryRange&) const = default;
  std::uint32_t length() const { return end - begin; }

  std::uint32_t begin;
  std::uint32_t end;
};

QueryRange range_in_query(const Segment& segment, const Alignment& alignment,
                          std::size_t query_length);

struct Query {
  /// Appends the letters of `range` as text; DNA's from the minus strand if `reversed`.
  void append_letters(std::string& text, QueryRange range, bool reversed = false) const;
  QueryRange whole() const { return {0, static_cast<std::uint32_t>(letters.size())}; }

  std::string_view title;
  std::span<const std::uint8_t> letters;  // as read
  Molecule molecule;
};

struct Columns {
  int length() const { return pairs + in_gaps; }

  int pairs = 0;
  int identical = 0;
  int in_gaps = 0;
};

Columns count_columns(const Alignment& alignment, const Residue* query, const Residue* subject);

/// Everything that the output can show of one alignment.
struct Row {
  bool is_reversed() const { return segment.frame < 0; }
  /// From 1, in the query's own letters; the first is the larger on the minus strand.
  std::uint32_t query_first() const { return is_reversed() ? range.end : range.begin + 1; }
  std::uint32_t query_last() const { return is_reversed() ? range.begin + 1 : range.end; }
  std::span<const Residue> aligned_query() const {
    return {segment_residues + alignment.query_begin, segment_residues + alignment.query_end};
  }
  std::span<const Residue> aligned_subject() const {
    return subject.first(alignment.subject_end).subspan(alignment.subject_begin);
  }

  double identity_percent() const { return 100.0 * columns.identical / columns.length(); }
  double query_cover_percent() const { return 100.0 * range.length() / query.letters.size(); }
  double subject_cover_percent() const { return 100.0 * aligned_subject().size() / subject.size(); }
  bool is_positive(char query_letter, char subject_letter) const;
  int positives() const;

  /// Calls visit(query letter, subject letter) for each column, with '-' for a gap.
  template <class Visit>
  void for_each_column(Visit visit) const {
    walk(
        alignment,
        [&](int row, int column, int length) {
          for (int i = 0; i < length; ++i)
            visit(letter_of(segment_residues[row + i]), letter_of(subject[column + i]));
        },
        [&](int row, int column, int length) {
          for (int i = 0; i < length; ++i) visit('-', letter_of(subject[column + i]));
          for (int i = 0; i < -length; ++i) visit(letter_of(segment_residues[row + i]), '-');
        });
  }

  const Scoring& scoring;
  const Segment& segment;
  const Alignment& alignment;
  Query query;
  QueryRange range;
  const Residue* segment_residues;
  std::string_view subject_title;
  std::span<const Residue> subject;
  Columns columns;
  double evalue;
  double bit_score;
};

// The spellings that all layouts share.

void append_integer(std::string& text, std::int64_t value);
void append_tenths(std::string& text, double value);
void append_evalue(std::string& text, double evalue);
void append_residues(std::string& text, std::span<const Residue> protein);
void append_cigar(std::string& text, const Alignment& alignment);

}  // namespace tercet::search
