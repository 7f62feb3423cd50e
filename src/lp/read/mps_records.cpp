#include "lp/read/mps_records.hpp"

#include <utility>

#include "lp/read/syntax.hpp"

namespace tercet::lp::read {
namespace {

constexpr std::pair<std::string_view, Section> headers[] = {
    {"NAME", Section::name},           {"OBJSENSE", Section::sense},
    {"OBJSENS", Section::sense},       {"OBJNAME", Section::objective_name},
    {"ROWS", Section::rows},           {"COLUMNS", Section::columns},
    {"RHS", Section::right_sides},     {"RANGES", Section::ranges},
    {"BOUNDS", Section::bounds},       {"ENDATA", Section::end},
    {"QUADOBJ", Section::not_linear},  {"QMATRIX", Section::not_linear},
    {"QSECTION", Section::not_linear}, {"QCMATRIX", Section::not_linear},
    {"CSECTION", Section::not_linear}, {"SOS", Section::not_linear},
    {"SETS", Section::not_linear},     {"INDICATORS", Section::not_linear},
    {"GENCONS", Section::not_linear},  {"PWLOBJ", Section::not_linear}};

void split_at_blanks(std::string_view line, Record& record) {
  record.size = 0;
  const char* at = line.data();
  const char* const end = at + line.size();
  while (std::cmp_less(record.size, record.fields.size())) {
    while (at < end && is_blank(*at)) ++at;
    const char* const start = at;
    while (at < end && !is_blank(*at)) ++at;
    if (at == start) return;
    record.fields[record.size++] = {start, at};
  }
}

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Columns 73 to 80 are for a card's number, and a name field that starts with '$' for a remark.
void split_by_column(std::string_view line, Record& record) {
  constexpr std::pair<std::size_t, std::size_t> places[] = {{1, 3},   {4, 12},  {14, 22}, {24, 36},
                                                            {39, 47}, {49, 61}, {72, 72}};
  const auto part = [&](std::size_t from, std::size_t to) {
    return without_blanks(line.substr(std::min(from, line.size()), to - from));
  };
  record.size = 0;
  std::size_t done = 0;
  for (const auto& [from, to] : places) {
    if (const auto stray = part(done, from); !stray.empty()) {
      refuse(stray, "{} lies between the fields of fixed MPS");
    }
    const std::string_view field = part(from, to);
    if ((from == 14 || from == 39) && field.starts_with('$')) return;
    if (!field.empty()) record.fields[record.size++] = field;
    done = to;
  }
}

/// Free MPS need not indent its data, so a line with a row and a number after RHS is no header.
std::optional<Section> header_of(const Record& record, bool indented) {
  if (indented && record.size > 1) return std::nullopt;
  for (const auto& [keyword, section] : headers) {
    if (!is_keyword(record[0], keyword)) continue;
    const bool takes_more = section == Section::name || keyword == "CSECTION";
    if (record.size <= 2 || takes_more) return section;
  }
  return std::nullopt;
}

}  // namespace

bool Records::next(Record& record) {
  while (position < end) {
    const std::string_view rest(position, end);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    position += std::min(line.size() + 1, rest.size());
    if (line.starts_with('*')) continue;
    split_at_blanks(line, record);
    if (record.size == 0 || record[0] == "*") continue;
    record.header = header_of(record, is_blank(line.front()));
    if (layout == Layout::fixed && !record.header) split_by_column(line, record);
    if (record.size > 0) return true;
  }
  return false;
}

}  // namespace tercet::lp::read
