#include "search/fixtures.hpp"

#include <algorithm>
#include <sstream>

#include "parallel/one_rank.hpp"

namespace tercet::test {
namespace {

/// Gotoh's three matrices, counted from 1; cells outside the band stay 0.
struct ReferenceMatrices {
  using Matrix = std::vector<std::vector<int>>;

  ReferenceMatrices(const QueryRows& query, std::span<const Residue> subject, int low, int high,
                    const Scoring& scoring)
      : best(query.length + 1, std::vector<int>(subject.size() + 1)), across(best), down(best) {
    for (int i = 1; i <= query.length; ++i) {
      for (int j = std::max(1, i + low); j <= std::min<int>(subject.size(), i + high); ++j) {
        across[i][j] =
            std::max(across[i][j - 1] - scoring.gap_extend, best[i][j - 1] - scoring.gap_cost(1));
        down[i][j] =
            std::max(down[i - 1][j] - scoring.gap_extend, best[i - 1][j] - scoring.gap_cost(1));
        best[i][j] = std::max({0, across[i][j], down[i][j],
                               best[i - 1][j - 1] + query.score(scoring, i - 1, subject[j - 1])});
        if (best[i][j] > best[end_row][end_column]) std::tie(end_row, end_column) = std::pair(i, j);
      }
    }
  }

  Matrix best, across, down;
  int end_row = 0;
  int end_column = 0;
};

}  // namespace

Alignment reference_alignment(const QueryRows& query, std::span<const Residue> subject, int low,
                              int high, const Scoring& scoring) {
  const ReferenceMatrices m(query, subject, low, high, scoring);
  int i = m.end_row;
  int j = m.end_column;
  Alignment alignment{m.best[i][j], 0, i, 0, j, {}};
  while (m.best[i][j] > 0) {
    const int here = m.best[i][j];
    int length = 1;
    if (here == m.best[i - 1][j - 1] + query.score(scoring, i - 1, subject[j - 1])) {
      --i;
      --j;
    } else if (here == m.across[i][j]) {
      while (m.best[i][j - length] - scoring.gap_cost(length) != here) ++length;
      j -= length;
      alignment.gaps.insert(alignment.gaps.begin(), {i, length});
    } else {
      while (m.best[i - length][j] - scoring.gap_cost(length) != here) ++length;
      i -= length;
      alignment.gaps.insert(alignment.gaps.begin(), {i, -length});
    }
  }
  alignment.query_begin = i;
  alignment.subject_begin = j;
  return alignment;
}

std::vector<Residue> residues_of(std::string_view protein) {
  std::vector<Residue> residues(protein.size());
  std::ranges::transform(protein, residues.begin(), residue_of);
  return residues;
}

std::string random_protein(std::size_t length, Random& random) {
  std::string protein(length, ' ');
  for (char& letter : protein) letter = amino_acids[random.below(standard_amino_acids)];
  return protein;
}

PaddedQuery::PaddedQuery(std::string_view protein, Random& random)
    : residues_(protein.size() + std::size_t{3} * tile_size, padding_residue),
      corrections_(protein.size()) {
  std::ranges::copy(residues_of(protein), residues());
  for (std::int8_t& correction : corrections_)
    correction = static_cast<std::int8_t>(random.below(3) - 1);
}

Table table_of(std::string_view text) {
  Table table;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    table.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) table.back().push_back(cell);
  }
  return table;
}

SearchBench::SearchBench(Communicator& ranks, DatabaseOptions options)
    : SearchBench(ranks,
                  fasta_of("p", proteins, [](std::size_t i) { return Generator().protein(i); }),
                  std::move(options)) {}

SearchBench::SearchBench(Communicator& ranks, std::string_view fasta, DatabaseOptions options)
    : folder(ranks), ranks_(ranks) {
  options.inputs = {folder.write("proteins.faa", fasta)};
  options.path = database;
  made = make_database(options, ranks);
}

std::string SearchBench::reads(std::size_t count, std::size_t length) const {
  return fasta_of("r", count, [&](std::size_t i) { return generator.read(i, proteins, length); });
}

std::string SearchBench::relatives(std::size_t count) const {
  return fasta_of("q", count, [&](std::size_t i) { return generator.relative(i, proteins); });
}

std::string SearchBench::search(std::string_view queries, SearchOptions options,
                                const BackendFactory& make_backend) {
  options.database = database;
  options.queries = {folder.write("queries", queries)};
  options.output = folder.path("hits.tsv");
  found = search::search(options, make_backend, ranks_);
  return read_file(options.output);
}

Communicator& alone() {
  static const auto ranks = one_rank();
  return *ranks;
}

}  // namespace tercet::test
