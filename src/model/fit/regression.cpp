#include "model/fit/regression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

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
Trial least_squares(const std::set<std::size_t>& members, const std::vector<Column>& candidates,
                    Column residual) {
  std::vector<Column> basis;
  std::vector<Column> triangle;  // by columns
  std::vector<ChosenTerm> terms;
  for (const std::size_t member : members) {
    Column column = candidates[member];
    Column& above = triangle.emplace_back();
    for (const Column& direction : basis) above.push_back(project_out(direction, column));
    const double length = above.emplace_back(std::sqrt(dot(column, column)));
    if (length <= 1e-6 * std::sqrt(dot(above, above))) return {};
    for (double& entry : column) entry /= length;
    terms.push_back({member, project_out(basis.emplace_back(std::move(column)), residual)});
  }
  for (std::size_t j = terms.size(); j-- > 0;) {
    terms[j].coefficient /= triangle[j][j];
    if (!(terms[j].coefficient > 0)) return {};
    for (std::size_t i = 0; i < j; ++i)
      terms[i].coefficient -= triangle[j][i] * terms[j].coefficient;
  }
  return {terms, left_out_error(basis, residual)};
}

/// Of two sets that fit almost alike, this favours the one with the earlier candidates.
double preference(const Trial& trial, std::size_t candidates) {
  constexpr double rounding = 1e-20;
  double lateness = 0;
  for (const ChosenTerm& term : trial.terms) lateness += 1.0 * term.candidate / candidates;
  return (trial.error + rounding) * (1 + lateness / 10);
}

/// One step of a beam search: the best sets that add a term to one of `beam`, the best first.
std::vector<Trial> with_one_more(const std::vector<Trial>& beam,
                                 const std::vector<Column>& candidates, const Column& observed) {
  constexpr std::size_t width = 24;
  std::set<std::set<std::size_t>> seen;
  std::vector<Trial> larger;
  for (const Trial& smaller : beam) {
    for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate) {
      std::set<std::size_t> members{candidate};
      for (const ChosenTerm& term : smaller.terms) members.insert(term.candidate);
      if (members.size() == smaller.terms.size() || !seen.insert(members).second) continue;
      Trial trial = least_squares(members, candidates, observed);
      if (std::isfinite(trial.error)) larger.push_back(std::move(trial));
    }
  }
  std::ranges::stable_sort(
      larger, {}, [&](const Trial& trial) { return preference(trial, candidates.size()); });
  larger.resize(std::min(larger.size(), width));
  return larger;
}

}  // namespace

std::vector<ChosenTerm> choose_terms(std::vector<Column> candidates, Column observed,
                                     const Column& scales) {
  constexpr double clear_gain = 0.95;
  constexpr double negligible = 0.005 * 0.005;
  const std::size_t most_terms = std::min<std::size_t>(5, (observed.size() + 1) / 2);
  for (std::size_t i = 0; i < observed.size(); ++i) {
    observed[i] /= scales[i];
    for (Column& column : candidates) column[i] /= scales[i];
  }
  Trial best;
  std::vector<Trial> beam{best};
  for (std::size_t size = 1; size <= most_terms && best.error > negligible; ++size) {
    beam = with_one_more(beam, candidates, observed);
    if (beam.empty()) break;
    const double needed = std::pow(clear_gain, size - best.terms.size()) * best.error;
    if (beam[0].error + negligible < needed) best = beam[0];
  }
  return best.terms;
}

}  // namespace tercet::model
