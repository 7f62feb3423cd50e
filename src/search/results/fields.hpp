#pragma once

#include <span>
#include <string>
#include <string_view>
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
  sallseqid,
  salltitles,
  qseq,
  qseq_forward,
  sseq,
  full_qseq,
  full_sseq,
  qseq_translated,
  qseq_gapped,
  sseq_gapped,
  btop,
  cigar
};

/// No names, or "std" among them, stand for BLAST's twelve.
std::vector<Field> parse_fields(std::span<const std::string> names);

std::string_view name_of(Field field);

}  // namespace tercet::search
