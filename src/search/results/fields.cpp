#include "search/results/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace tercet::search {
namespace {

constexpr int standard_fields = 12;

// In the order of Field.
constexpr std::string_view field_names[] = {
    "qseqid",    "sseqid",    "pident",          "length",      "mismatch",     "gapopen",
    "qstart",    "qend",      "sstart",          "send",        "evalue",       "bitscore",
    "qlen",      "slen",      "score",           "nident",      "positive",     "ppos",
    "gaps",      "qframe",    "qstrand",         "qcovhsp",     "scovhsp",      "qtitle",
    "stitle",    "sallseqid", "salltitles",      "qseq",        "qseq_forward", "sseq",
    "full_qseq", "full_sseq", "qseq_translated", "qseq_gapped", "sseq_gapped",  "btop",
    "cigar"};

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

std::string_view name_of(Field field) { return field_names[static_cast<int>(field)]; }

}  // namespace tercet::search
