#pragma once

#include <vector>

#include "cli/command.hpp"

namespace tercet::cli {

// Search

// QR
CommandEntry qr_command();
CommandEntry lstsq_command();
CommandEntry generate_matrix_command();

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
      qr_command(),
      lstsq_command(),
      generate_matrix_command(),

      // Linear programming
      lp_command(),
      generate_lp_command(),

      // The program itself
      info_command(),
  };
}

}  // namespace tercet::cli
