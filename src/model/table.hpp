#pragma once

#include <string>
#include <vector>

namespace tercet::model {

/// The headings, and then the rows.
using Table = std::vector<std::vector<std::string>>;

/// In columns, flush right.
std::string aligned(const Table& table);

}  // namespace tercet::model
