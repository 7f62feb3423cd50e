#pragma once

// NumPy's .npy format, versions 1 to 3.

#include "qr/io/source.hpp"

namespace tercet::qr {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  Source::Layout layout;
  char kind = 'f';  ///< NumPy's letter: f, i, u or b.
  Index entry_bytes = 8;
  bool is_swapped = false;  ///< Whether its byte order is not this machine's.
  Index data_offset = 0;

  Index entries() const { return layout.rows * layout.columns; }

  /// Fills `values` with the entries from number `first` on, taking their bytes from read(bytes).
  /// Refuses any that is not finite.
  void decode(Index first, std::span<double> values, const std::string& name,
              const std::function<void(std::span<std::byte>)>& read) const;
};

/// Reads the header that follows the eight bytes `start`, and checks it against a file's size.
NpyHeader read_npy_header(InputStream& stream, std::string_view start);

/// For a pipe or a compressed file, which only one rank can read.
std::unique_ptr<Source> stream_npy(InputStream stream, const NpyHeader& header);

/// The header of a matrix of doubles that is stored by columns.
std::string npy_header_text(Index rows, Index columns);

}  // namespace tercet::qr
