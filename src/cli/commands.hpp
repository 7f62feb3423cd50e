#pragma once

#include <vector>

#include "cli/command.hpp"

namespace tercet::cli {

// Search

// QR

// Linear programming
CommandEntry lp_command();
CommandEntry generate_lp_command();

// The program itself
CommandEntry info_command();

/// In the order of `tercet --help`.
inline std::vector<CommandEntry> all_commands() {
  return {
      // Search

      // QR

      // Linear programming
      lp_command(),
      generate_lp_command(),

      // The program itself
      info_command(),
  };
}

}  // namespace tercet::cli
