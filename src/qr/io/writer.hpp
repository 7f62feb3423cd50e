#pragma once

#include <optional>

#include "core/output.hpp"
#include "qr/io/transfer.hpp"

namespace tercet::qr {

/// An output in the format that its name asks for: .npy, .csv, .tsv, or else a Matrix Market array.
/// Numbers are written so that they read back exactly. Every call is collective.
class MatrixWriter {
 public:
  enum class Part { whole, upper_triangle };

  /// Finds an unwritable place, or one that names one of `inputs`, before the work starts.
  MatrixWriter(const std::string& path, std::span<const std::string> inputs, Communicator& ranks,
               int threads);

  /// With upper_triangle, zeros are written for whatever lies below the diagonal.
  void write(const DistributedView& matrix, Part part = Part::whole);
  /// Makes the file appear.
  void commit();

 private:
  enum class Format { matrix_market, npy, csv, tsv };
  static Format format_of(const std::string& path);

  Order order() const;
  std::string head(const DistributedView& matrix) const;
  void gather(const DistributedView& matrix, Part part, Range run);
  void write_streamed(const DistributedView& matrix, Part part);
  void write_text(Index first, Index columns);
  void write_shared(const DistributedView& matrix, Part part, const std::string& draft);

  std::string path_;
  Communicator& ranks_;
  int threads_;
  Format format_;
  std::optional<OutputFile> file_;  // On the first rank.
  std::vector<double> values_;
};

}  // namespace tercet::qr
