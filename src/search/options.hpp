#pragma once

#include <string>
#include <vector>

#include "core/deadline.hpp"
#include "search/mode.hpp"

namespace tercet::search {

enum class Strand { both, plus, minus };

struct SearchOptions {
  std::string database;
  std::vector<std::string> queries;
  std::string output = "-";
  Molecule molecule = Molecule::dna;

  // These decide the rows.
  Mode mode = Mode::standard;
  double max_evalue = 1e-3;
  int max_targets = 25;  // 0 for all
  int genetic_code = 1;
  Strand strand = Strand::both;
  std::vector<std::string> fields = {};  // none for BLAST's twelve

  // These decide only the time.
  int threads = 1;
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;
  Deadline deadline = {};
};

/// A DNA query longer than this may hold several genes, so the target limit applies to each range.
/// It is the length of a merged pair of the longest Illumina reads.
inline constexpr std::size_t longest_short_read = 600;

constexpr bool is_culled_by_range(Molecule molecule, std::size_t query_length) {
  return molecule == Molecule::dna && query_length > longest_short_read;
}

}  // namespace tercet::search
