#include "search/results/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "core/error.hpp"
#include "core/text.hpp"

namespace tercet::search {
namespace {

constexpr int standard_fields = 12;

// In the order of Field.
constexpr std::string_view field_names[] = {
    "qseqid",   "sseqid", "pident", "length",    "mismatch",  "gapopen", "qstart",  "qend",
    "sstart",   "send",   "evalue", "bitscore",  "qlen",      "slen",    "score",   "nident",
    "positive", "ppos",   "gaps",   "qframe",    "qstrand",   "qcovhsp", "scovhsp", "qtitle",
    "stitle",   "qseq",   "sseq",   "full_qseq", "full_sseq", "btop",    "cigar"};

}  // namespace

std::vector<Field> parse_fields(std::span<const std::string> names) {
  if (names.empty()) return parse_fields(std::vector<std::string>{"std"});
  std::vector<Field> fields;
  for (const std::string& name : names) {
    const auto* known = std::ranges::find(field_names, name);
    if (known != std::end(field_names)) {
      fields.push_back(static_cast<Field>(known - field_names));
    } else if (name == "std") {
      for (int field = 0; field < standard_fields; ++field)
        fields.push_back(static_cast<Field>(field));
    } else {
      throw InputError("--outfmt: no field is called {}; the fields are: std {}", excerpt(name),
                       fmt::join(field_names, " "));
    }
  }
  return fields;
}

RowSize estimate_row_size(std::span<const Field> fields, std::uint64_t subject_title_size) {
  constexpr std::uint64_t bookkeeping_bytes = 40;
  constexpr std::uint64_t long_protein = 1000;
  RowSize size{bookkeeping_bytes, 0};
  for (const Field field : fields) {
    size.fixed_bytes += 5;
    if (field == Field::sseqid || field == Field::stitle) size.fixed_bytes += subject_title_size;
    if (field == Field::full_sseq) size.fixed_bytes += long_protein;
    if (field >= Field::qseq)
      size.bytes_a_residue += field == Field::qseq || field == Field::full_qseq ? 3 : 1;
  }
  return size;
}

}  // namespace tercet::search
