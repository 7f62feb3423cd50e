#include <fmt/format.h>

#include <utility>

#include "search/results/formatter.hpp"

namespace tercet::search {
namespace {

/// SAM limits a query's name, and gives some first characters a meaning.
void append_sam_name(std::string& text, std::string_view title, std::size_t longest) {
  const std::size_t start = text.size();
  text += name_in(title).substr(0, longest);
  if (std::string_view("@*=").find(text[start]) != std::string_view::npos) text[start] = '_';
}

void append_query_name(std::string& text, const Query& query) {
  constexpr std::size_t longest_query_name = 254;
  append_sam_name(text, query.title, longest_query_name);
}

/// SAM has no letter for a stop.
char sam_letter(char letter) { return letter == '*' ? 'X' : letter; }

/// The MD tag: counts of identities, and between them the subject's differing letters.
void append_differences(std::string& text, const Row& row) {
  int identities = 0;
  bool in_deletion = false;
  row.for_each_column([&](char query, char subject) {
    const bool continues_deletion = std::exchange(in_deletion, query == '-') && query == '-';
    if (subject == '-') return;
    if (query == subject) return void(++identities);
    if (!continues_deletion) {
      append_integer(text, std::exchange(identities, 0));
      if (query == '-') text += '^';
    }
    text += sam_letter(subject);
  });
  append_integer(text, identities);
}

/// Records in residues, with DIAMOND's tags. SamSpool puts the header before them.
class SamFormatter final : public Formatter {
 public:
  std::string header(const Database& /*database*/) const override { return {}; }

  void append_row(const Row& row, std::string& text) const override {
    append_query_name(text, row.query);
    text += "\t0\t";
    append_sam_name(text, row.subject_title, std::string_view::npos);
    fmt::format_to(std::back_inserter(text), "\t{}\t255\t", row.alignment.subject_begin + 1);
    append_cigar(text, row.alignment);
    text += "\t*\t0\t0\t";
    for (const Residue residue : row.aligned_query()) text += sam_letter(letter_of(residue));
    fmt::format_to(std::back_inserter(text), "\t*\tAS:i:{}\tNM:i:{}\tZL:i:{}\tZR:i:{}\tZE:f:",
                   static_cast<int>(row.bit_score), row.columns.length() - row.columns.identical,
                   row.subject.size(), row.alignment.score);
    append_evalue(text, row.evalue);
    fmt::format_to(std::back_inserter(text),
                   "\tZI:i:{}\tZF:i:{}\tZS:i:{}\tMD:Z:", static_cast<int>(row.identity_percent()),
                   row.segment.frame == 0 ? 1 : row.segment.frame, row.query_first());
    append_differences(text, row);
    text += '\n';
  }

  void append_unaligned(const Query& query, std::string& text) const override {
    append_query_name(text, query);
    text += "\t4\t*\t0\t255\t*\t*\t0\t0\t*\t*\n";
  }

  RowSize row_size(std::uint64_t subject_title_size) const override {
    return {RowSize::bookkeeping_bytes + 120 + subject_title_size, 2};
  }
};

}  // namespace

std::unique_ptr<Formatter> make_sam_formatter() { return std::make_unique<SamFormatter>(); }

}  // namespace tercet::search
