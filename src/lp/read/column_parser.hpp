#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lp/names.hpp"
#include "lp/read/mps_records.hpp"
#include "lp/read/syntax.hpp"

namespace tercet::lp::read {

/// What the ROWS section declared, which is all that parsing a stretch of COLUMNS depends on.
struct RowTable {
  static constexpr Index objective = -1;
  static constexpr Index ignored = -2;  ///< A further N row.

  Names names;
  std::vector<Index> row;  ///< For each name: its row of the matrix, or one of the above.
};

/// A column of the COLUMNS section, or a marker between two.
struct ColumnHead {
  enum class Kind : std::uint8_t { column, integers_begin, integers_end };

  std::size_t offset;  ///< Of its name in the text.
  Names::Key key;
  double cost;
  Index entries;
  std::uint32_t name_size;
  Kind kind;
};

/// A stretch of the COLUMNS section, parsed.
struct ColumnBatch {
  std::vector<ColumnHead> heads;
  std::string names;  ///< The heads' names, end to end.
  std::vector<Index> index;
  std::vector<double> value;
  const char* section_end = nullptr;  ///< The next header's line, if the stretch reached it.
  std::optional<SyntaxError> error;

  [[nodiscard]] bool is_last() const { return section_end != nullptr || error; }
};

/// Parses stretches that start and end between two columns. One thread uses one parser.
class alignas(128) ColumnParser {
 public:
  ColumnParser(std::string_view text, Layout layout, const RowTable& rows);

  /// The result is valid until the next call.
  const ColumnBatch& parse(const char* begin, const char* end);

  /// For the vector code: takes an ordinary record's name and one pair of row and value, each with
  /// eight readable bytes on either side. False, and nothing done, if the row is not known.
  bool take(std::string_view column, std::string_view row, std::string_view number) {
    const Names::Key key = key_of(row);
    const bool is_next =
        expects_all_rows_ && next_name_ < names_ && rows_.names.matches(next_name_, row, key);
    const Index name = is_next ? next_name_ : rows_.names.find(row, key);
    if (name == Names::absent) return false;
    const bool same_column =
        column.size() == column_.size() &&
        (column.size() <= 8 ? leading_bytes(column) == column_key_ : column == column_);
    if (!same_column) begin_column(column, key_of(column));
    double value = 0;
    if (!parse_short_decimal(number, value)) value = parse_coefficient(number);
    add_entry(name, row, value);
    return true;
  }

 private:
  static Names::Key leading_bytes(std::string_view name) {
    Names::Key bytes = 0;
    std::memcpy(&bytes, name.data(), sizeof bytes);
    return bytes & (~Names::Key{0} >> (64 - 8 * name.size()));
  }

  static Names::Key key_of(std::string_view name) {
    return name.size() <= 8 ? leading_bytes(name) : Names::key(name);
  }

  void add_entry(Index name, std::string_view row_name, double value) {
    if (last_column_in_[name] == serial_) refuse_duplicate(row_name);
    last_column_in_[name] = serial_;
    next_name_ = name + 1;
    const Index row = rows_.row[name];
    if (row >= 0 && value != 0) [[likely]] {
      batch_.index.push_back(row);
      batch_.value.push_back(value);
    } else if (row == RowTable::objective) {
      batch_.heads.back().cost = value;
    }
  }

  void take_record(const Record& record);
  void take_marker(const Record& record);
  void begin_column(std::string_view name, Names::Key key);
  void end_column();
  [[noreturn]] void refuse_duplicate(std::string_view row_name) const;

  std::string_view text_;
  Layout layout_;
  const RowTable& rows_;
  Index names_;
  ColumnBatch batch_;
  std::string_view column_;  ///< The open column's name; empty if none is open.
  Names::Key column_key_ = 0;
  std::size_t column_start_ = 0;
  bool expects_all_rows_ = false;  ///< The last column listed nearly all, presumably in order.
  Index next_name_ = 0;
  std::uint32_t serial_ = 0;  ///< Counts the columns that this parser has opened.
  std::vector<std::uint32_t> last_column_in_;
};

/// Hands `parser` the ordinary lines from `position` on, those of under 64 bytes with three or five
/// fields, and returns the first line that it did not. It reads up to 72 bytes past `end`.
const char* scan_ordinary_lines(const char* position, const char* end, ColumnParser& parser);

}  // namespace tercet::lp::read
