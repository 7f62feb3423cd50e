#pragma once

// What the commands that work on a distributed matrix share.

#include <optional>

#include "cli/command.hpp"
#include "core/progress.hpp"
#include "qr/factor/factor.hpp"
#include "qr/io/dialect.hpp"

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
  qr::Settings settings(const Run& run) const { return {run.threads, block_size_, schedule_}; }

  /// Collective. Zeros, on the grid and in the blocks that suit the size. First makes sure that
  /// `copies` such matrices and `other_entries` more would fit.
  qr::DistributedMatrix allocate(MatrixSize size, int copies, double other_entries, Run& run) const;

 private:
  std::optional<qr::GridShape> grid_;
  qr::Index block_size_ = 0;
  qr::Schedule schedule_ = qr::Schedule::critical_path;
  qr::Header header_ = qr::Header::detect;
};

/// Collective. Refuses work on a matrix for which this rank would hold `entries` doubles.
void require_memory(MatrixSize size, double entries, Run& run);

/// Shows progress, and stops at the run's deadline.
qr::Monitor monitor_of(const Run& run, Progress& progress);

}  // namespace tercet::cli
