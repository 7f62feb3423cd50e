#pragma once

#include "qr/io/text.hpp"

namespace tercet::qr {

/// Whether a table's first line names its columns.
enum class Header { detect, present, absent };

/// How a table of numbers is written.
struct Dialect {
  char separator = ' ';  ///< A space stands for any run of blanks.
  bool has_decimal_commas = false;
  bool has_row_labels = false;
  Index columns = 0;

  /// Appends the numbers on a line that holds data.
  void parse_row(std::string_view line, std::vector<double>& values) const;
};

/// False for comments, and for lines with nothing but separators.
bool holds_data(std::string_view line);

/// Consumes any title and header, and judges from the rows that follow.
Dialect read_dialect(TextSlabs& text, Header header);

}  // namespace tercet::qr
