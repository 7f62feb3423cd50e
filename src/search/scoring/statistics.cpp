#include "search/scoring/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tercet::search {
namespace {

/// What an alignment of normally distributed length leaves of a sequence.
struct Remainder {
  Remainder(double mean, double deviation) {
    const double z = mean / deviation;
    chance_positive = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    expected = mean * chance_positive + deviation * density;
  }

  double chance_positive;
  double expected;  // counting a negative remainder as zero
};

}  // namespace

Statistics::Statistics(const Scoring& scoring, std::uint64_t database_residues)
    : gumbel_(scoring.gumbel),
      twice_gap_cost_(2.0 * scoring.gap_cost(1)),
      database_residues_(static_cast<double>(database_residues)) {}

double Statistics::bit_score(int score) const {
  return (gumbel_.lambda * score - std::log(gumbel_.k)) / std::numbers::ln2;
}

int Statistics::score_reaching(double bits) const {
  constexpr double rounding_error = 1e-9;
  const double score = (bits * std::numbers::ln2 + std::log(gumbel_.k)) / gumbel_.lambda;
  return static_cast<int>(std::clamp(std::ceil(score - rounding_error), 1.0, 1e9));
}

double Statistics::evalue(int score, double query_length, double subject_length) const {
  const auto moment = [&](double slope, double ungapped_slope) {
    return slope * score + twice_gap_cost_ * (ungapped_slope - slope);
  };
  const auto spread = [&](double slope) {
    return std::max(2 * slope / gumbel_.lambda, moment(slope, gumbel_.ungapped_alpha));
  };
  const double length = moment(gumbel_.a, gumbel_.ungapped_a);
  const double deviation = std::sqrt(spread(gumbel_.alpha));
  const Remainder query(query_length - length, deviation);
  const Remainder subject(subject_length - length, deviation);
  const double area = query.expected * subject.expected +
                      spread(gumbel_.sigma) * query.chance_positive * subject.chance_positive;
  return gumbel_.k * area * std::exp(-gumbel_.lambda * score) * database_residues_ / subject_length;
}

int Statistics::least_score(double max_evalue, double query_length) const {
  constexpr double short_subject = 30;
  int failing = 0;
  int passing = 4096;  // e-values have underflowed to zero by here
  while (passing - failing > 1) {
    const int middle = (failing + passing) / 2;
    (evalue(middle, query_length, short_subject) <= max_evalue ? passing : failing) = middle;
  }
  return passing;
}

}  // namespace tercet::search
