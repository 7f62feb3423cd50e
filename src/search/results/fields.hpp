#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tercet::search {

/// The columns of tabular output, by BLAST's and DIAMOND's names.
enum class Field {
  qseqid,
  sseqid,
  pident,
  length,
  mismatch,
  gapopen,
  qstart,
  qend,
  sstart,
  send,
  evalue,
  bitscore,
  qlen,
  slen,
  score,
  nident,
  positive,
  ppos,
  gaps,
  qframe,
  qstrand,
  qcovhsp,
  scovhsp,
  qtitle,
  stitle,
  qseq,
  sseq,
  full_qseq,
  full_sseq,
  btop,
  cigar
};

/// No names, or "std" among them, stand for BLAST's twelve.
std::vector<Field> parse_fields(std::span<const std::string> names);

struct RowSize {
  std::uint64_t fixed_bytes;
  std::uint64_t bytes_a_residue;
};

/// What a row is likely to take in memory, less the query's title.
RowSize estimate_row_size(std::span<const Field> fields, std::uint64_t subject_title_size);

}  // namespace tercet::search
