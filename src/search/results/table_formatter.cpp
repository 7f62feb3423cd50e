#include <fmt/format.h>

#include <utility>

#include "search/results/fields.hpp"
#include "search/results/formatter.hpp"

namespace tercet::search {
namespace {

/// BLAST's trace-back operations: counts of identities, and between them pairs of letters.
void append_btop(std::string& text, const Row& row) {
  int identities = 0;
  row.for_each_column([&](char query, char subject) {
    if (query == subject) return void(++identities);
    if (identities > 0) append_integer(text, std::exchange(identities, 0));
    text += query;
    text += subject;
  });
  if (identities > 0) append_integer(text, identities);
}

void append_field(std::string& text, const Row& row, Field field) {
  const Alignment& alignment = row.alignment;
  const Columns& columns = row.columns;
  const auto words = [&](std::string_view value) { text += value; };
  const auto integer = [&](std::int64_t value) { append_integer(text, value); };
  switch (field) {
    // clang-format off
    case Field::qseqid: return words(name_in(row.query.title));
    case Field::sseqid:
    case Field::sallseqid: return words(name_in(row.subject_title));
    case Field::pident: return append_tenths(text, row.identity_percent());
    case Field::length: return integer(columns.length());
    case Field::mismatch: return integer(columns.pairs - columns.identical);
    case Field::gapopen: return integer(std::ssize(alignment.gaps));
    case Field::qstart: return integer(row.query_first());
    case Field::qend: return integer(row.query_last());
    case Field::sstart: return integer(alignment.subject_begin + 1);
    case Field::send: return integer(alignment.subject_end);
    case Field::evalue: return append_evalue(text, row.evalue);
    case Field::bitscore: return append_tenths(text, row.bit_score);
    case Field::qlen: return integer(std::ssize(row.query.letters));
    case Field::slen: return integer(std::ssize(row.subject));
    case Field::score: return integer(alignment.score);
    case Field::nident: return integer(columns.identical);
    case Field::positive: return integer(row.positives());
    case Field::ppos: return append_tenths(text, 100.0 * row.positives() / columns.length());
    case Field::gaps: return integer(columns.in_gaps);
    case Field::qframe: return integer(row.segment.frame);
    case Field::qstrand: return words(row.is_reversed() ? "-" : "+");
    case Field::qcovhsp: return append_tenths(text, row.query_cover_percent());
    case Field::scovhsp: return append_tenths(text, row.subject_cover_percent());
    case Field::qtitle: return words(row.query.title);
    case Field::stitle:
    case Field::salltitles: return words(row.subject_title);
    case Field::qseq: return row.query.append_letters(text, row.range, row.is_reversed());
    case Field::qseq_forward: return row.query.append_letters(text, row.range);
    case Field::sseq: return append_residues(text, row.aligned_subject());
    case Field::full_qseq: return row.query.append_letters(text, row.query.whole());
    case Field::full_sseq: return append_residues(text, row.subject);
    case Field::qseq_translated: return append_residues(text, row.aligned_query());
    case Field::qseq_gapped: return row.for_each_column([&](char query, char) { text += query; });
    case Field::sseq_gapped: return row.for_each_column([&](char, char subject) { text += subject; });
    case Field::btop: return append_btop(text, row);
    case Field::cigar: return append_cigar(text, alignment);
      // clang-format on
  }
}

/// As DIAMOND marks them: -1 for a missing number, and * for missing text.
void append_unaligned_field(std::string& text, const Query& query, Field field) {
  switch (field) {
    // clang-format off
    case Field::qseqid: return void(text += name_in(query.title));
    case Field::qtitle: return void(text += query.title);
    case Field::qlen: return append_integer(text, std::ssize(query.letters));
    case Field::full_qseq: return query.append_letters(text, query.whole());
    case Field::qframe: return void(text += '0');
    case Field::sseqid:
    case Field::qstrand: return void(text += '*');
    default: return void(text += field >= Field::stitle ? "*" : "-1");
      // clang-format on
  }
}

class TableFormatter final : public Formatter {
 public:
  explicit TableFormatter(const SearchOptions& options)
      : fields_(parse_fields(options.fields)), header_(options.header) {}

  std::string header(const Database& database) const override {
    std::vector<std::string_view> names(fields_.size());
    std::ranges::transform(fields_, names.begin(), name_of);
    if (header_ == TableHeader::none) return {};
    if (header_ == TableHeader::names) return fmt::format("{}\n", fmt::join(names, "\t"));
    return fmt::format("# tercet\n# Database: {} sequences, {} residues\n# Fields: {}\n",
                       database.sequences(), database.residues(), fmt::join(names, ", "));
  }

  void append_row(const Row& row, std::string& text) const override {
    append_line(text, [&](Field field) { append_field(text, row, field); });
  }

  void append_unaligned(const Query& query, std::string& text) const override {
    append_line(text, [&](Field field) { append_unaligned_field(text, query, field); });
  }

  RowSize row_size(std::uint64_t subject_title_size) const override {
    constexpr std::uint64_t long_protein = 1000;
    RowSize size{RowSize::bookkeeping_bytes, 0};
    for (const Field field : fields_) {
      size.fixed_bytes += 5;
      if (field == Field::sseqid || (field >= Field::stitle && field <= Field::salltitles))
        size.fixed_bytes += subject_title_size;
      if (field == Field::full_sseq) size.fixed_bytes += long_protein;
      if (field >= Field::qseq)
        size.bytes_a_residue += field <= Field::qseq_forward || field == Field::full_qseq ? 3 : 1;
    }
    return size;
  }

 private:
  template <class Append>
  void append_line(std::string& text, Append append) const {
    for (const Field field : fields_) {
      append(field);
      text += '\t';
    }
    text.back() = '\n';
  }

  std::vector<Field> fields_;
  TableHeader header_;
};

}  // namespace

std::unique_ptr<Formatter> make_table_formatter(const SearchOptions& options) {
  return std::make_unique<TableFormatter>(options);
}

}  // namespace tercet::search
