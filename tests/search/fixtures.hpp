#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"
#include "search/cpu/cpu_backend.hpp"
#include "search/database/make_database.hpp"
#include "search/generator.hpp"
#include "search/search.hpp"
#include "support/files.hpp"

namespace tercet::test {

using namespace search;

std::vector<Residue> residues_of(std::string_view protein);
std::string random_protein(std::size_t length, Random& random);

/// Residues with random corrections, and padding around them as a batch has it.
class PaddedQuery {
 public:
  PaddedQuery(std::string_view protein, Random& random);
  Residue* residues() { return &residues_[tile_size]; }
  QueryRows rows() {
    return {residues(), corrections_.data(), static_cast<int>(corrections_.size())};
  }

 private:
  std::vector<Residue> residues_;
  std::vector<std::int8_t> corrections_;
};

/// Smith-Waterman within diagonals `low` to `high` over whole matrices, with BandedAligner's ties.
Alignment reference_alignment(const QueryRows& query, std::span<const Residue> subject, int low,
                              int high, const Scoring& scoring = blosum62());

/// FASTA records called PREFIX0, PREFIX1, ... with the sequences make(0), make(1), ...
template <class Make>
std::string fasta_of(std::string_view prefix, std::size_t count, Make make) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(">{}{}\n{}\n", prefix, i, make(i));
  return text;
}

using Table = std::vector<std::vector<std::string>>;
Table table_of(std::string_view text);

inline DatabaseOptions chunks_of(std::uint64_t residues) {
  DatabaseOptions options;
  options.chunk_size = residues;
  return options;
}

/// A folder with a database, searched through the library. Collective over its ranks.
class SearchBench {
 public:
  static constexpr std::size_t proteins = 400;

  /// With `proteins` generated ones, called p0, p1, ...
  explicit SearchBench(Communicator& ranks, DatabaseOptions options = {});
  SearchBench(Communicator& ranks, std::string_view fasta, DatabaseOptions options = {});

  std::string reads(std::size_t count, std::size_t length = 150) const;
  std::string relatives(std::size_t count) const;
  /// The output's text, on every rank.
  std::string search(std::string_view queries, SearchOptions options = {},
                     const BackendFactory& make_backend = make_cpu_backend);

  const Generator generator;
  const ScratchFolder folder;
  const std::string database = folder.path("db");
  DatabaseSummary made;
  SearchSummary found;

 private:
  Communicator& ranks_;
};

/// The communicator of tests that run on one rank.
Communicator& alone();

}  // namespace tercet::test
