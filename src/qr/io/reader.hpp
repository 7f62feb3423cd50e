#pragma once

#include "qr/io/dialect.hpp"
#include "qr/io/npy.hpp"

namespace tercet::qr {

/// A Matrix Market file, a .npy file or a table, told apart by content. Every call is collective,
/// and every failure agreed. All ranks read a plain .npy file; the first streams anything else.
class MatrixReader {
 public:
  /// Reads as far as is needed to know the size.
  MatrixReader(const std::string& path, Communicator& ranks, int threads,
               Header header = Header::detect);

  Index rows() const { return layout_.rows; }
  Index columns() const { return layout_.columns; }

  /// Fills a matrix of zeros of that size.
  void read(const DistributedView& matrix);

 private:
  void open(Header header);
  void read_streamed(const DistributedView& matrix);
  void read_on_threads(const DistributedView& matrix);
  void read_on_ranks(const DistributedView& matrix);

  std::string path_;
  Communicator& ranks_;
  int threads_;
  Source::Layout layout_;
  std::optional<NpyHeader> shared_npy_;
  std::unique_ptr<Source> source_;
};

}  // namespace tercet::qr
