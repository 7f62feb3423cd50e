#pragma once

#include <vector>

namespace tercet::search {

struct Gap {
  bool operator==(const Gap&) const = default;

  int query_position;  // the first query residue in the gap, or after it
  int length;          // positive: subject residues face no query residue; negative: the reverse
};

/// A local alignment of a segment and a subject. Ends are one past the last residue.
struct Alignment {
  bool operator==(const Alignment&) const = default;

  int score = 0;
  int query_begin = 0;
  int query_end = 0;
  int subject_begin = 0;
  int subject_end = 0;
  std::vector<Gap> gaps;  // in order
};

/// Calls pairs(query position, subject position, length) for each gapless block and
/// gap(query position, subject position, Gap::length) between them, in order.
template <class Pairs, class OnGap>
void walk(const Alignment& alignment, Pairs pairs, OnGap on_gap) {
  int query = alignment.query_begin;
  int subject = alignment.subject_begin;
  for (const Gap& gap : alignment.gaps) {
    const int length = gap.query_position - query;
    pairs(query, subject, length);
    query += length;
    subject += length;
    on_gap(query, subject, gap.length);
    gap.length > 0 ? subject += gap.length : query -= gap.length;
  }
  pairs(query, subject, alignment.query_end - query);
}

}  // namespace tercet::search
