#include "qr/io/dialect.hpp"

#include <array>

#include "core/text.hpp"

namespace tercet::qr {
namespace {

using Cells = std::vector<std::string_view>;

/// Takes the first cell off a line, with its separator, and returns it without quotes or padding.
std::string_view take_cell(std::string_view& line, char separator) {
  if (separator == ' ') line = trimmed(line);
  std::size_t end = 0;
  for (bool quoted = false; end < line.size(); ++end) {
    const char c = line[end];
    if (!quoted && (separator == ' ' ? is_blank(c) : c == separator)) break;
    quoted = quoted != (c == '"');
  }
  std::string_view cell = trimmed(line.substr(0, end));
  line.remove_prefix(std::min(line.size(), end + 1));
  const bool in_quotes = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return in_quotes ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// Without the empty cells that spreadsheets leave at the end.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  while (!line.empty()) cells.push_back(take_cell(line, separator));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

char separator_of(std::string_view line) {
  const auto splits_at = [&](char separator) {
    std::string_view rest = line;
    take_cell(rest, separator);
    return !rest.empty() || line.ends_with(separator);
  };
  if (splits_at(';')) return ';';
  if (splits_at('|')) return '|';
  const bool has_commas = splits_at(',');
  // Tabs that only line columns up count as blanks, as do those after commas.
  const bool is_aligned =
      line.find("\t\t") != std::string_view::npos || line.find(",\t") != std::string_view::npos;
  if (splits_at('\t') && !is_aligned) return '\t';
  return has_commas ? ',' : ' ';
}

/// Whether a cell is meant as an entry, even a damaged or missing one, rather than as a name.
bool looks_like_entry(std::string_view cell) {
  constexpr std::array missing_marks{"na", "n/a", "#n/a", "null", "none", "-", "?"};
  const std::size_t start = cell.find_first_not_of("+-.,($'");
  return (start != std::string_view::npos && is_digit(cell[start])) || parse_double(cell) ||
         std::ranges::count(missing_marks, lower_case(cell)) > 0;
}

/// 0, 1, 2 and so on, which pandas writes over columns that have no names.
bool counts_from_zero(std::span<const std::string_view> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return true;
}

bool is_names(const Cells& cells) {
  const bool over_labels = cells.size() > 1 && cells[0].empty();
  return std::ranges::none_of(cells, looks_like_entry) ||
         (over_labels && counts_from_zero(std::span(cells).subspan(1)));
}

Cells cells_of(std::string_view line) { return cells_of(line, separator_of(line)); }

/// A line of words and numbers is a title, not a damaged row, if it does not fit over the next.
bool is_title(const Cells& cells, std::string_view following) {
  if (cells[0].empty() || looks_like_entry(cells[0])) return false;
  while (!following.empty()) {
    const std::string_view line = split_line(following);
    if (!holds_data(line)) continue;
    const Cells next = cells_of(line);
    return is_names(next) || next.size() != cells.size();
  }
  return false;
}

/// Whether the comma in a cell cannot be a thousands separator.
bool has_decimal_comma(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string_view::npos || comma != cell.rfind(',')) return false;
  if (cell.find('.', comma) != std::string_view::npos) return false;
  const std::size_t first = cell.find_first_not_of("+-");
  return cell.size() - comma != 4 || comma == first || comma - first > 3 || cell[first] == '0';
}

bool uses_decimal_commas(std::string_view rows, const Dialect& dialect) {
  if (rows.find(dialect.separator == ',' ? '"' : ',') == std::string_view::npos) return false;
  while (!rows.empty()) {
    const std::string_view line = split_line(rows);
    const Cells cells = holds_data(line) ? cells_of(line, dialect.separator) : Cells();
    if (cells.empty()) continue;
    if (std::any_of(cells.begin() + (dialect.has_row_labels ? 1 : 0), cells.end(),
                    has_decimal_comma)) {
      return true;
    }
  }
  return false;
}

double number_in(std::string_view cell, bool has_decimal_commas) {
  if (cell.empty()) throw TextFault{cell.data(), "the cell is empty"};
  const bool has_comma = cell.find(',') != std::string_view::npos;
  if (has_decimal_commas ? cell.find('.') != std::string_view::npos : has_comma) {
    throw TextFault{cell.data(),
                    fmt::format("{} is ambiguous; write numbers with one kind of decimal "
                                "mark and no thousands separator",
                                excerpt(cell))};
  }
  if (!has_comma) return finite_number(cell);
  std::string respelled(cell);
  std::ranges::replace(respelled, ',', '.');
  const std::optional<double> value = parse_double(respelled);
  return value && std::isfinite(*value) ? *value : finite_number(cell);
}

/// Takes a plain number and its separator off a line; leaves anything else to take_cell().
bool take_plain_number(std::string_view& line, char separator, std::vector<double>& values) {
  const char* at = line.begin();
  while (*at == ' ') ++at;
  double value = 0;
  const auto [stop, error] = std::from_chars(std::min(at, line.end()), line.end(), value);
  if (error != std::errc() || !std::isfinite(value)) return false;
  if (stop != line.end() && *stop != separator) return false;
  values.push_back(value);
  line = {std::min(stop + 1, line.end()), line.end()};
  return true;
}

/// What the lines above a table's first row have said.
struct Heading {
  std::size_t names = 0;  // On the last of them.
  bool has_row_labels = false;
};

/// Refuses a first row that could be a header, or that does not fit under the header.
void check_first_row(std::string_view line, const Cells& cells, const Heading& heading) {
  const auto name = std::ranges::find_if_not(cells, looks_like_entry);
  if (heading.names == 0 && name != cells.end() && !name->empty()) {
    throw TextFault{line.data(),
                    fmt::format("column {}: {} is not a number; if the line is a header, "
                                "pass --header yes",
                                name - cells.begin() + 1, excerpt(*name))};
  }
  const char separator = separator_of(line);
  if (separator != ' ' && cells.size() < heading.names &&
      std::cmp_greater_equal(std::ranges::count(line, separator) + 1, heading.names)) {
    throw TextFault{line.data(), fmt::format("column {}: the cell is empty", cells.size() + 1)};
  }
  if (heading.names == 0 && cells.size() > 1 && counts_from_zero(cells)) {
    throw TextFault{cells[0].data(),
                    "0, 1, ... could be the columns' names or their first entries; "
                    "pass --header yes or --header no"};
  }
  if (heading.names > 0 && heading.names + 1 == cells.size()) {
    throw TextFault{
        cells[0].data(),
        "the row has one more cell than the line above has names, as with row labels or "
        "decimal commas; if every cell is an entry, pass --header yes"};
  }
}

}  // namespace

void Dialect::parse_row(std::string_view line, std::vector<double>& values) const {
  const char* start = line.data();
  if (has_row_labels) take_cell(line, separator);
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  Index count = 0;
  for (; !line.empty(); ++count) {
    if (!has_decimal_commas && take_plain_number(line, separator, values)) continue;
    if (count >= columns && cells_of(line, separator).empty()) break;
    try {
      values.push_back(number_in(take_cell(line, separator), has_decimal_commas));
    } catch (TextFault& fault) {
      fault.cause = fmt::format("column {}: {}", count + (has_row_labels ? 2 : 1), fault.cause);
      throw;
    }
  }
  if (count == columns) return;
  throw TextFault{start,
                  fmt::format("the row has {} entries, but the first has {}", count, columns)};
}

bool holds_data(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\r,;|\"");
  if (first == std::string_view::npos) return false;
  // A spreadsheet's error, such as #N/A or #DIV/0!, is a damaged entry rather than a comment.
  for (const char* error : {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "####"}) {
    if (line[first] == '#' && line.substr(first).starts_with(error)) {
      return std::ranges::any_of(line, is_digit) || error[1] != '#';
    }
  }
  return !is_comment_mark(line[first]) || first != line.find_first_not_of(" \t\"");
}

Dialect read_dialect(TextSlabs& text, Header header) {
  Heading heading;
  for (std::string_view rest; text.refill(); text.consume(text.text().size() - rest.size())) {
    rest = text.text();
    const std::string_view line = split_line(rest);
    if (!holds_data(line) || line.starts_with("sep=")) continue;
    const Cells cells = cells_of(line);
    if (cells.empty()) continue;
    const bool is_heading = header == Header::present && heading.names == 0;
    if (is_heading || (header != Header::absent && (is_names(cells) || is_title(cells, rest)))) {
      heading = {cells.size(), cells[0].empty() && cells.size() > 1 && !cells[1].empty()};
      continue;
    }
    if (header == Header::detect) check_first_row(line, cells, heading);
    Dialect dialect{separator_of(line), false,
                    heading.has_row_labels && heading.names == cells.size()};
    dialect.columns = std::ssize(cells) - (dialect.has_row_labels ? 1 : 0);
    dialect.has_decimal_commas = uses_decimal_commas(text.text(), dialect);
    return dialect;
  }
  throw InputError("{}: not a Matrix Market file, a .npy file or a table: it has no row of numbers",
                   text.name());
}

}  // namespace tercet::qr
