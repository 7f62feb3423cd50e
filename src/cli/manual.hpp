#pragma once

#include <string>

#include "cli/options.hpp"

namespace tercet::cli {

/// The manual page, in roff, made from the commands' own options and those that they share.
std::string manual_page(const Options& shared);

}  // namespace tercet::cli
