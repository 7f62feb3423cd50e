#include "search/seeds/seed_scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "search/scoring/scoring.hpp"

namespace tercet::search {
namespace {

/// The score whose odds are the mean of the odds of the group's members.
double group_score(Residue query, const std::uint8_t* group_of, int group) {
  constexpr double ungapped_lambda = 0.3176;
  double odds = 0;
  double weight = 0;
  for (int member = 0; member < standard_amino_acids; ++member) {
    if (group_of[member] != group) continue;
    odds +=
        background_percent[member] * std::exp(ungapped_lambda * blosum62().score(query, member));
    weight += background_percent[member];
  }
  return std::log(odds / weight) / ungapped_lambda;
}

void fill_flank_row(SeedScores& scores, Residue code) {
  std::int8_t* row = scores.flank[code];
  std::fill_n(row, flank_groups, -1);
  const Residue letter = code & ~unseeded_flag;
  if (letter >= standard_amino_acids) return;
  for (int group = 0; group < flank_groups - 1; ++group) {
    row[group] =
        static_cast<std::int8_t>(std::lround(group_score(letter, seed_shape.flank_group, group)));
  }
  for (int first = 0; first < flank_groups; ++first) {
    for (int second = 0; second < flank_groups; ++second) {
      std::uint8_t& distance = scores.flank_distance[first][second];
      distance = std::max<std::uint8_t>(distance, std::abs(row[first] - row[second]));
    }
  }
}

void choose_group(KeyChoice& choice, Residue letter, int group) {
  const bool possible = group < key_groups;
  choice.group[letter] = static_cast<std::int8_t>(group);
  choice.rarity[letter] =
      static_cast<std::int8_t>(possible ? seed_shape.group_rarity[group] : key_rarity);
  choice.score[letter] = static_cast<std::int8_t>(
      possible ? std::lround(key_score_parts * group_score(letter, seed_shape.key_group, group))
               : KeyChoice::impossible);
}

void fill_key_choices(SeedScores& scores, Residue letter) {
  const int own = seed_shape.key_group[letter];
  std::vector<int> others;
  for (int group = 0; group < key_groups; ++group) {
    if (group != own) others.push_back(own < key_groups ? group : own);
  }
  if (own < key_groups) {
    std::ranges::stable_sort(others, std::greater(), [&](int group) {
      return group_score(letter, seed_shape.key_group, group);
    });
  }
  choose_group(scores.own, letter, own);
  for (int rank = 0; rank < substitute_ranks; ++rank)
    choose_group(scores.substitutes[rank], letter, others[rank]);
}

SeedScores make_seed_scores() {
  SeedScores scores{};
  for (int code = 0; code < residue_codes; ++code) fill_flank_row(scores, code);
  for (int letter = 0; letter < letter_codes; ++letter) fill_key_choices(scores, letter);
  return scores;
}

}  // namespace

const SeedScores& seed_scores() {
  static const SeedScores scores = make_seed_scores();
  return scores;
}

}  // namespace tercet::search
