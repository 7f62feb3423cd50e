#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "search/results/formatter.hpp"

namespace tercet::search {
namespace {

constexpr std::size_t columns_a_line = 60;
constexpr std::size_t summary_title_width = 66;

/// One sequence's side of an alignment, printed a line at a time.
struct Side {
  void append_line(std::string& text, std::size_t first_column, std::size_t number_width) {
    const std::string_view part = std::string_view(letters).substr(first_column, columns_a_line);
    const std::int64_t residues = std::ssize(part) - std::ranges::count(part, '-');
    const std::int64_t first = next;
    next += residues * step;
    const std::int64_t last = next - (step > 0 ? 1 : -1);
    fmt::format_to(std::back_inserter(text), "{}  {:<{}}  {}  {}\n", label,
                   residues > 0 ? first : last, number_width, part, last);
  }

  std::string_view label;
  std::int64_t next;  // position
  int step;           // for each residue
  std::string letters = {};
};

void append_aligned_lines(std::string& text, const Row& row) {
  const int letters_a_residue = row.query.molecule == Molecule::dna ? 3 : 1;
  Side query{"Query", row.query_first(), row.is_reversed() ? -3 : letters_a_residue};
  Side subject{"Sbjct", row.alignment.subject_begin + 1, 1};
  std::string middle;
  row.for_each_column([&](char upper, char lower) {
    query.letters += upper;
    subject.letters += lower;
    const char likeness = row.is_positive(upper, lower) ? '+' : ' ';
    middle += upper == lower ? upper : likeness;
  });
  const std::size_t width =
      fmt::formatted_size("{}", std::max<std::int64_t>(row.range.end, row.alignment.subject_end));
  for (std::size_t first = 0; first < middle.size(); first += columns_a_line) {
    query.append_line(text, first, width);
    text.append(query.label.size() + width + 4, ' ').append(middle, first, columns_a_line) += '\n';
    subject.append_line(text, first, width);
    text += '\n';
  }
}

void append_counts(std::string& text, const Row& row) {
  const auto share = [length = row.columns.length()](int count) {
    return fmt::format("{}/{} ({}%)", count, length, std::lround(100.0 * count / length));
  };
  fmt::format_to(std::back_inserter(text), " Identities = {}, Positives = {}, Gaps = {}\n",
                 share(row.columns.identical), share(row.positives()), share(row.columns.in_gaps));
  if (row.segment.frame != 0) text += fmt::format(" Frame = {:+}\n", row.segment.frame);
}

/// BLAST's report. A hit's text is its line of the summary, two lines that introduce its subject
/// with a blank one, and then the alignment.
class PairwiseFormatter final : public Formatter {
 public:
  explicit PairwiseFormatter(Molecule queries) : queries_(queries) {}

  std::string header(const Database& database) const override {
    return fmt::format(
        "BLAST{} tercet\n\n\nDatabase: proteins\n           {} sequences; {} total letters\n\n\n\n",
        queries_ == Molecule::dna ? 'X' : 'P', database.sequences(), database.residues());
  }

  void append_row(const Row& row, std::string& text) const override {
    std::string bits;
    std::string evalue;
    append_tenths(bits, row.bit_score);
    append_evalue(evalue, row.evalue);
    fmt::format_to(std::back_inserter(text),
                   "{0:<{1}.{1}}  {2:<8} {3}\n>{0}\nLength={4}\n\n"
                   " Score = {2} bits ({5}),  Expect = {3}\n",
                   row.subject_title, summary_title_width, bits, evalue, row.subject.size(),
                   row.alignment.score);
    append_counts(text, row);
    text += '\n';
    append_aligned_lines(text, row);
    text += '\n';
  }

  void append_hits(const Query& query, const HitList& list, std::string& text) const override {
    append_introduction(query, text);
    fmt::format_to(std::back_inserter(text), "{0:{2}}  Score    E\n{1:{2}}  (Bits)   Value\n\n", "",
                   "Sequences producing significant alignments:", summary_title_width);
    std::string alignments;
    const Hit* before = nullptr;
    for (const Hit& hit : list.hits()) {
      const std::string_view row = list.text_of(hit);
      const std::size_t summary_size = row.find('\n') + 1;
      const bool is_new_subject = before == nullptr || before->subject != hit.subject;
      if (is_new_subject) text += row.substr(0, summary_size);
      alignments += row.substr(is_new_subject ? summary_size : row.find("\n\n") + 2);
      before = &hit;
    }
    text.append("\n\n").append(alignments);
  }

  void append_unaligned(const Query& query, std::string& text) const override {
    append_introduction(query, text);
    text += "\n\n***** No hits found *****\n\n\n";
  }

  RowSize row_size(std::uint64_t subject_title_size) const override {
    return {RowSize::bookkeeping_bytes + 300 + subject_title_size, 4};
  }

 private:
  static void append_introduction(const Query& query, std::string& text) {
    fmt::format_to(std::back_inserter(text), "Query= {}\n\nLength={}\n", query.title,
                   query.letters.size());
  }

  Molecule queries_;
};

}  // namespace

std::unique_ptr<Formatter> make_pairwise_formatter(Molecule queries) {
  return std::make_unique<PairwiseFormatter>(queries);
}

}  // namespace tercet::search
