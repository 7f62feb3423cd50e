#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tercet::lp::read {

/// Free MPS separates fields by blanks. Fixed MPS places them by column, so names may hold blanks.
enum class Layout : std::uint8_t { free, fixed };

enum class Section : std::uint8_t {
  name,
  sense,
  objective_name,
  rows,
  columns,
  right_sides,
  ranges,
  bounds,
  end,
  not_linear,  ///< Quadratic terms, cones, special ordered sets and indicators.
};

/// One line of an MPS file: the fields that are not blank, as parts of the text.
struct Record {
  std::array<std::string_view, 7> fields;  ///< One more than any record may have.
  int size = 0;
  std::optional<Section> header;

  std::string_view operator[](int k) const { return fields[k]; }
};

/// Walks the lines of [position, end), passing over comments and blank lines.
struct Records {
  const char* position;
  const char* end;
  Layout layout;

  /// False at the end of the text.
  bool next(Record& record);
};

}  // namespace tercet::lp::read
