#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "search/input/line_reader.hpp"
#include "search/input/sequence_set.hpp"

namespace tercet::search {

/// The records of FASTA and FASTQ files, one file after another.
class SequenceReader {
 public:
  /// Fails at once if one of the files is missing.
  SequenceReader(std::vector<std::string> paths, Molecule molecule);

  /// Appends the next record to `sequences`; false after the last.
  bool read_into(SequenceSet& sequences);

  /// The share of the files' bytes read so far; negative if one is a pipe.
  double fraction_read() const;
  /// An error about the last record.
  InputError error(std::string_view cause) const;

 private:
  bool find_header();
  void advance() { line_ = lines_->next(); }
  bool line_starts_with(char mark) const { return line_ && line_->starts_with(mark); }
  void append_title(std::string& titles);
  void append_letters(std::vector<std::uint8_t>& letters, std::size_t record_start);
  void skip_qualities(std::size_t count);
  void sample_letters(std::span<const std::uint8_t> letters);
  void check_is_protein();

  std::vector<std::string> paths_;
  Molecule molecule_;
  std::array<std::uint8_t, 256> codes_;
  double total_bytes_ = 0;
  double finished_bytes_ = 0;
  std::size_t next_path_ = 0;

  std::optional<LineReader> lines_;
  std::optional<std::string_view> line_;  // read but not yet used
  std::uint64_t record_number_ = 0;
  std::string record_name_;
  std::size_t sampled_letters_ = 0;
  std::size_t sampled_bases_ = 0;  // those that could be DNA
};

}  // namespace tercet::search
