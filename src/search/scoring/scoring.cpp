#include "search/scoring/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "search/scoring/matrices.hpp"

namespace tercet::search {
namespace {

const Matrix& matrix_called(std::string_view name) {
  const auto upper = [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); };
  std::vector<std::string_view> names;
  for (const Matrix& matrix : matrices()) {
    if (std::ranges::equal(name, matrix.name, {}, upper)) return matrix;
    names.push_back(matrix.name);
  }
  throw InputError("--matrix {}: expected one of {}", excerpt(name), fmt::join(names, " "));
}

const GapCosts& gap_costs_of(const Matrix& matrix, const ScoringChoice& choice) {
  const int open = choice.gap_open.value_or(matrix.gap_costs[0].open);
  const int extend = choice.gap_extend.value_or(matrix.gap_costs[0].extend);
  std::string known;
  for (const GapCosts& costs : matrix.gap_costs) {
    if (costs.open == open && costs.extend == extend) return costs;
    known += fmt::format(" {}/{}", costs.open, costs.extend);
  }
  throw InputError("--gapopen {} --gapextend {}: {} has e-values only for{}", open, extend,
                   matrix.name, known);
}

/// Selenocysteine scores as cysteine, and pyrrolysine as an unknown residue.
int matrix_index(Residue letter) {
  if (letter == residue_of('U')) return residue_of('C');
  return letter < Matrix::letters ? letter : unknown_residue;
}

int score_of_codes(const Matrix& matrix, Residue query, Residue subject) {
  constexpr int padding_score = -20;
  if (without_flags(query) == padding_residue || subject == padding_residue) return padding_score;
  return matrix.score(matrix_index(without_flags(query)), matrix_index(subject));
}

}  // namespace

Scoring make_scoring(const ScoringChoice& choice) {
  const Matrix& matrix = matrix_called(choice.matrix);
  const GapCosts& gaps = gap_costs_of(matrix, choice);
  Scoring scoring{.rows = {},
                  .gap_open = gaps.open,
                  .gap_extend = gaps.extend,
                  .gumbel = {gaps.lambda, gaps.k, gaps.a, gaps.alpha, gaps.sigma, matrix.ungapped_a,
                             matrix.ungapped_alpha}};
  for (int query = 0; query < residue_codes; ++query) {
    for (int subject = 0; subject < letter_codes; ++subject) {
      scoring.rows[query][subject] =
          static_cast<std::int8_t>(score_of_codes(matrix, query, subject));
    }
  }
  return scoring;
}

const Scoring& blosum62() {
  static const Scoring scoring = make_scoring({});
  return scoring;
}

}  // namespace tercet::search
