#include "model/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tercet::model {

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& line : table) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const auto& line : table) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += fmt::format("{:>{}}{}", line[i], widths[i], i + 1 < line.size() ? "  " : "\n");
    }
  }
  return text;
}

}  // namespace tercet::model
