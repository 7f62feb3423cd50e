#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tercet/common.hpp"

namespace tercet::api {

enum class Queries { dna, protein };
enum class Sensitivity { fast, standard, sensitive, very_sensitive, exact };

struct Search {
  std::string database;
  std::vector<std::string> query_files;  ///< FASTA or FASTQ, plain or compressed.
  std::string output;                    ///< The table of hits; "-" is standard output.
  Queries queries = Queries::dna;
  Sensitivity sensitivity = Sensitivity::standard;
  double max_evalue = 1e-3;
  int max_targets = 25;                  ///< 0 for all.
  std::vector<std::string> fields = {};  ///< None for BLAST's twelve columns.
};

struct SearchCounts {
  std::int64_t queries;
  std::int64_t queries_with_hits;
  std::int64_t hits;
};

/// As `tercet makedb`. Returns the number of sequences.
TERCET_API std::int64_t make_database(MPI_Comm ranks, const std::vector<std::string>& protein_files,
                                      const std::string& database, Hardware hardware = {});

/// As `tercet blastx` and `blastp`.
TERCET_API SearchCounts search(MPI_Comm ranks, const Search& request, Hardware hardware = {});

}  // namespace tercet::api
