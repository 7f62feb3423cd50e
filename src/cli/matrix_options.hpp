#pragma once

// What the commands that work on a distributed matrix share.

#include <optional>

#include "cli/command.hpp"
#include "core/progress.hpp"
#include "cuda/host/qr_backend.hpp"
#include "qr/io/dialect.hpp"
#include "qr/restart/restart.hpp"

namespace tercet::cli {

struct MatrixSize {
  qr::Index rows = 0;
  qr::Index columns = 0;

  double entries() const {
    return static_cast<double>(std::max<qr::Index>(rows, 1)) *
           static_cast<double>(std::max<qr::Index>(columns, 1));
  }
};

/// "5000x200", as a flag's value.
MatrixSize parse_matrix_size(const std::string& word);

/// How a matrix is read, dealt out and factored.
class MatrixOptions {
 public:
  void declare(Options& options);

  qr::Header header() const { return header_; }
  qr::Settings settings(const Run& run) const {
    return {run.threads, block_size_, schedule_, processors_.card_bytes};
  }
  /// What identifies a run of `command` on these options; the caller adds its own.
  Identity identity(const std::string& command) const;

  /// Collective. Call it before allocate(), as the block size follows from it.
  void choose_processors(MatrixSize size, Run& run);
  qr::Backend& backend() const { return *processors_.backend; }
  /// Collective. Reports how much of the work the GPUs did, if there are any.
  void report_gpu_share(Run& run) const;

  /// Collective. Zeros, on the grid and in the blocks that suit the size. First makes sure that
  /// `copies` such matrices and `other_entries` more would fit.
  qr::DistributedMatrix allocate(MatrixSize size, int copies, double other_entries, Run& run) const;

 private:
  std::optional<GridShape> grid_;
  qr::Index block_size_ = 0;
  qr::Schedule schedule_ = qr::Schedule::critical_path;
  qr::Header header_ = qr::Header::detect;
  qr::Processors processors_;
};

/// Collective. Refuses work on a matrix for which this rank would hold `entries` doubles.
void require_memory(MatrixSize size, double entries, Run& run);

/// Shows progress. Abandons the work at the run's deadline, unless a checkpoint is to save it.
qr::Monitor monitor_of(const Run& run, Progress& progress);

}  // namespace tercet::cli
