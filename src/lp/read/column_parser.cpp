#include "lp/read/column_parser.hpp"

#include <fmt/core.h>

namespace tercet::lp::read {

ColumnParser::ColumnParser(std::string_view text, Layout layout, const RowTable& rows)
    : text_(text),
      layout_(layout),
      rows_(rows),
      names_(rows.names.size()),
      last_column_in_(names_, 0) {}

const ColumnBatch& ColumnParser::parse(const char* begin, const char* end) {
  batch_.heads.clear();
  batch_.names.clear();
  batch_.index.clear();
  batch_.value.clear();
  batch_.section_end = nullptr;
  batch_.error.reset();
  const char* const vector_end =
      std::min(end, text_.data() + (text_.size() - std::min<std::size_t>(text_.size(), 72)));
  Records records{begin, end, layout_};
  try {
    for (Record record; batch_.section_end == nullptr;) {
      if (layout_ == Layout::free) {
        records.position = scan_ordinary_lines(records.position, vector_end, *this);
      }
      const char* const line = records.position;
      if (!records.next(record)) break;
      if (record.header) {
        batch_.section_end = line;
      } else {
        take_record(record);
      }
    }
  } catch (const SyntaxError& error) {
    batch_.error = error;
  }
  end_column();
  return batch_;
}

void ColumnParser::take_record(const Record& record) {
  if (record.size >= 3 && is_keyword(record[record.size - 2], "'MARKER'")) {
    return take_marker(record);
  }
  if (record.size == 1) refuse(record[0], "{} is not a section of an MPS file");
  // GLPK writes an empty column as a zero entry with a remark after it.
  const int size = record.size > 3 && record[3].starts_with('$') && rows_.names.find(record[3]) < 0
                       ? 3
                       : record.size;
  if (size != 3 && size != 5) {
    refuse(record[0], "column {} must be followed by one or two pairs of row and value");
  }
  if (record[0] != column_) begin_column(record[0], Names::key(record[0]));
  for (int k = 1; k < size; k += 2) {
    const Index name = rows_.names.find(record[k]);
    if (name == Names::absent) refuse_unknown_row(record[k]);
    add_entry(name, record[k], parse_coefficient(record[k + 1]));
  }
}

void ColumnParser::take_marker(const Record& record) {
  const std::string_view kind = record[record.size - 1];
  const bool begins = is_keyword(kind, "'INTORG'");
  if (!begins && !is_keyword(kind, "'INTEND'")) {
    refuse(kind, "the marker {} is not supported: special ordered sets are not linear");
  }
  end_column();
  batch_.heads.push_back(
      {0, 0, 0, 0, 0, begins ? ColumnHead::Kind::integers_begin : ColumnHead::Kind::integers_end});
}

void ColumnParser::begin_column(std::string_view name, Names::Key key) {
  end_column();
  batch_.heads.push_back({static_cast<std::size_t>(name.data() - text_.data()), key, 0, 0,
                          static_cast<std::uint32_t>(name.size()), ColumnHead::Kind::column});
  batch_.names += name;
  column_ = name;
  column_key_ = key;
  column_start_ = batch_.index.size();
  ++serial_;
}

void ColumnParser::end_column() {
  if (column_.empty()) return;
  batch_.heads.back().entries = static_cast<Index>(batch_.index.size() - column_start_);
  expects_all_rows_ = batch_.heads.back().entries > names_ - names_ / 8;
  column_ = {};
}

void ColumnParser::refuse_duplicate(std::string_view row_name) const {
  throw SyntaxError{row_name.data(),
                    fmt::format("column {} has a second entry in row {}; solvers disagree on what "
                                "that means, so keep one",
                                excerpt(column_), excerpt(row_name))};
}

}  // namespace tercet::lp::read
