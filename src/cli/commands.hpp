#pragma once

#include <vector>

#include "cli/command.hpp"

namespace tercet::cli {

// Search
CommandEntry makedb_command();
CommandEntry blastx_command();
CommandEntry blastp_command();
CommandEntry ghostz_db_command();
CommandEntry ghostz_aln_command();
CommandEntry generate_proteins_command();
CommandEntry generate_relatives_command();
CommandEntry generate_reads_command();

// QR
CommandEntry qr_command();
CommandEntry lstsq_command();
CommandEntry generate_matrix_command();

// Linear programming
CommandEntry lp_command();
CommandEntry generate_lp_command();

// Scaling
CommandEntry scale_command();
CommandEntry model_calibrate_command();
CommandEntry model_fit_command();
CommandEntry model_check_command();
CommandEntry model_predict_command();
CommandEntry model_advise_command();

// The program itself
CommandEntry info_command();

/// In the order of `tercet --help`.
inline std::vector<CommandEntry> all_commands() {
  return {
      // Search
      makedb_command(),
      blastx_command(),
      blastp_command(),
      ghostz_db_command(),
      ghostz_aln_command(),
      generate_proteins_command(),
      generate_relatives_command(),
      generate_reads_command(),

      // QR
      qr_command(),
      lstsq_command(),
      generate_matrix_command(),

      // Linear programming
      lp_command(),
      generate_lp_command(),

      // Scaling
      scale_command(),
      model_calibrate_command(),
      model_fit_command(),
      model_check_command(),
      model_predict_command(),
      model_advise_command(),

      // The program itself
      info_command(),
  };
}

}  // namespace tercet::cli
