#pragma once

#include <span>
#include <string>
#include <string_view>

#include "search/alignment.hpp"
#include "search/query/query_batch.hpp"
#include "search/results/fields.hpp"

namespace tercet::search {

/// Letters of a query, counted from 0 on its plus strand; `end` is one past the last.
struct QueryRange {
  std::uint32_t begin;
  std::uint32_t end;
};

QueryRange range_in_query(const Segment& segment, const Alignment& alignment,
                          std::size_t query_length);

/// Everything that a row of output can show.
struct Row {
  /// Adds the line, with its end.
  void append_to(std::string& text, std::span<const Field> fields) const;

  const Scoring& scoring;
  const Segment& segment;
  const Alignment& alignment;
  std::string_view query_title;
  std::span<const std::uint8_t> query;  // as read
  const Residue* segment_residues;
  std::string_view subject_title;
  std::span<const Residue> subject;
  double evalue;
  double bit_score;
};

}  // namespace tercet::search
