#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/deadline.hpp"
#include "parallel/checkpoint/options.hpp"
#include "search/mode.hpp"
#include "search/scoring/scoring.hpp"

namespace tercet::search {

enum class Strand { both, plus, minus };
enum class Layout { table, pairwise, sam };
enum class TableHeader { none, names, comments };
enum class Compression { none, gzip, zstd };

/// What an alignment must reach, beside its e-value, to count at all.
struct Filters {
  bool are_set() const { return identity > 0 || query_cover > 0 || subject_cover > 0; }

  double identity = 0;  // these three in percent
  double query_cover = 0;
  double subject_cover = 0;
  bool drops_self_hits = false;
};

/// A DNA query longer than this may hold several genes, so the target limit applies to each range.
/// It is the length of a merged pair of the longest Illumina reads.
inline constexpr std::size_t longest_short_read = 600;

struct SearchOptions {
  bool is_culled_by_range(std::size_t query_length) const {
    return molecule == Molecule::dna && query_length > longest_short_read && !top_percent &&
           (limits_each_range || max_targets == 0);
  }
  bool wants_further_hsps() const { return max_hsps.value_or(1) != 1; }

  std::string database;  // from make_database(), or FASTA
  std::vector<std::string> queries;
  std::string output = "-";
  Molecule molecule = Molecule::dna;

  // These decide the hits. A checkpoint's identity, in restart.cpp, must name each.
  Mode mode = Mode::standard;
  double max_evalue = 1e-3;
  std::optional<double> least_bit_score = {};  // in place of the e-value
  int max_targets = 25;                        // 0 for all
  std::optional<double> top_percent = {};      // below the best bit score; in place of max_targets
  bool limits_each_range = true;
  /// For each subject; 0 for all. By default one, or one for each range of a long DNA query.
  std::optional<int> max_hsps = {};
  Filters filters = {};
  int genetic_code = 1;
  Strand strand = Strand::both;
  ScoringChoice scoring = {};
  bool corrects_composition = true;
  bool masks_queries = true;
  std::uint64_t database_size = 0;  // residues, for e-values; 0 for the true number

  // These decide their form, and belong to the identity too.
  Layout layout = Layout::table;
  std::vector<std::string> fields = {};  // none for BLAST's twelve
  TableHeader header = TableHeader::none;
  std::optional<bool> lists_unaligned = {};  // by default in all layouts but the table
  std::string aligned_output = {};           // FASTA of the queries with hits; empty for none
  std::string unaligned_output = {};

  // These change no output's text.
  Compression compression = Compression::none;
  std::string scratch_folder = {};
  int threads = 1;
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;
  Deadline deadline = {};
  CheckpointOptions checkpoint = {};
};

}  // namespace tercet::search
