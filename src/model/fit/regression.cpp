#include "model/fit/regression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tercet::model {
namespace {

double dot(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Takes the part along the unit vector `direction` out of `column`, and returns its length.
double project_out(const Column& direction, Column& column) {
  const double length = dot(direction, column);
  for (std::size_t i = 0; i < column.size(); ++i) column[i] -= length * direction[i];
  return length;
}

struct Trial {
  std::vector<ChosenTerm> terms;
  /// The mean square error of each observation when it is left out (Allen's PRESS).
  double error = std::numeric_limits<double>::infinity();
};

double left_out_error(const std::vector<Column>& basis, const Column& residual) {
  constexpr double most_leverage = 0.9;  // a term that one observation alone shows has 1
  double sum = 0;
  for (std::size_t i = 0; i < residual.size(); ++i) {
    double leverage = 0;
    for (const Column& direction : basis) leverage += direction[i] * direction[i];
    sum += std::pow(residual[i] / (1 - std::min(leverage, most_leverage)), 2);
  }
  return sum / residual.size();
}

/// By modified Gram-Schmidt. Dependent terms, or a coefficient that is not positive, fail.
Trial least_squares(std::vector<ChosenTerm> terms, const std::vector<Column>& candidates,
                    Column residual) {
  std::vector<Column> basis;
  std::vector<Column> triangle;  // by columns
  for (ChosenTerm& term : terms) {
    Column column = candidates[term.candidate];
    Column& above = triangle.emplace_back();
    for (const Column& direction : basis) above.push_back(project_out(direction, column));
    const double length = above.emplace_back(std::sqrt(dot(column, column)));
    if (length <= 1e-6 * std::sqrt(dot(above, above))) return {};
    for (double& entry : column) entry /= length;
    term.coefficient = project_out(basis.emplace_back(std::move(column)), residual);
  }
  for (std::size_t j = terms.size(); j-- > 0;) {
    terms[j].coefficient /= triangle[j][j];
    if (!(terms[j].coefficient > 0)) return {};
    for (std::size_t i = 0; i < j; ++i)
      terms[i].coefficient -= triangle[j][i] * terms[j].coefficient;
  }
  return {terms, left_out_error(basis, residual)};
}

/// Tries every candidate in one place of `terms`; keeps `best` unless another is better.
bool improve(std::vector<ChosenTerm> terms, std::size_t place,
             const std::vector<Column>& candidates, const Column& observed, Trial& best) {
  constexpr double tie = 0.98;
  constexpr double rounding = 1e-20;
  bool improved = false;
  for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate) {
    terms[place].candidate = candidate;
    Trial trial = least_squares(terms, candidates, observed);
    if (!(trial.error + rounding < tie * best.error)) continue;
    best = std::move(trial);
    improved = true;
  }
  return improved;
}

/// Adds the best term, then exchanges terms for as long as that helps.
Trial with_one_more(std::vector<ChosenTerm> terms, const std::vector<Column>& candidates,
                    const Column& observed) {
  terms.emplace_back();
  Trial best;
  for (bool improved = improve(terms, terms.size() - 1, candidates, observed, best); improved;) {
    improved = false;
    for (std::size_t place = 0; place < terms.size(); ++place) {
      improved |= improve(best.terms, place, candidates, observed, best);
    }
  }
  return best;
}

}  // namespace

std::vector<ChosenTerm> choose_terms(std::vector<Column> candidates, Column observed,
                                     const Column& scales) {
  constexpr double clear_gain = 0.75;
  constexpr double negligible = 0.005 * 0.005;
  const std::size_t most_terms = std::min<std::size_t>(5, (observed.size() + 1) / 2);
  for (std::size_t i = 0; i < observed.size(); ++i) {
    observed[i] /= scales[i];
    for (Column& column : candidates) column[i] /= scales[i];
  }
  Trial best;
  while (best.terms.size() < most_terms) {
    Trial larger = with_one_more(best.terms, candidates, observed);
    if (!(larger.error + negligible < clear_gain * best.error)) break;
    best = std::move(larger);
  }
  return best.terms;
}

}  // namespace tercet::model
