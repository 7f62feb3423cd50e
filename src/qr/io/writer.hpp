#pragma once

#include <optional>

#include "core/output.hpp"
#include "qr/io/transfer.hpp"

namespace tercet::qr {

/// An output in the format that its name asks for: .npy, .csv, .tsv, or else a Matrix Market array.
/// Numbers are written so that they read back exactly. Every call is collective.
class MatrixWriter {
 public:
  enum class Part { kWhole, kUpperTriangle };

  /// Finds an unwritable place, or one that names one of `inputs`, before the work starts.
  MatrixWriter(const std::string& path, std::span<const std::string> inputs, Communicator& ranks,
               int threads);

  /// With kUpperTriangle, zeros are written for whatever lies below the diagonal.
  void write(const DistributedView& matrix, Part part = Part::kWhole);
  /// Makes the file appear.
  void commit();

 private:
  enum class Format { kMatrixMarket, kNpy, kCsv, kTsv };
  static Format format_of(const std::string& path);

  [[nodiscard]] Order order() const;
  [[nodiscard]] std::string head(const DistributedView& matrix) const;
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
