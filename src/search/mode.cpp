#include "search/mode.hpp"

#include <algorithm>

namespace tercet::search {
namespace {

// In the order of Mode. A stride of 3 would fall in step with the key's offsets and find less.
// clang-format off
constexpr Sensitivity sensitivities[] = {
    // name           frames   DNA seeds    protein seeds  short segments     long segments
    {"fast",           70, 60, {5,  0, 48}, {4,  0, 45},   {60, 88, 128,  8}, {52, 65,  128, 14}},
    {"default",        62, 40, {2,  0, 45}, {1,  0, 42},   {55, 78, 128, 10}, {48, 58,  160, 20}},
    {"sensitive",      40, 30, {1, 18, 35}, {1, 16, 31},   {52, 72, 256, 10}, {42, 50,  768, 36}},
    {"very-sensitive", 30, 20, {1, 14, 31}, {1, 10, 26},   {48, 68, 400, 12}, {40, 45, 2048, 48}},
    {"exact",           5, 20, {},          {},            {},                {}}};
// clang-format on

}  // namespace

ExtensionRule Sensitivity::extension_for(int segment_length, int least_score) const {
  constexpr int short_length = 50;
  constexpr int long_length = 170;
  const int along = std::clamp(segment_length, short_length, long_length) - short_length;
  const auto between = [&](int ExtensionRule::*field) {
    return short_segments.*field +
           (long_segments.*field - short_segments.*field) * along / (long_length - short_length);
  };
  const int estimate_percent = between(&ExtensionRule::estimate_percent);
  // A generous e-value, or a small database, lowers the bar for diagonals too.
  return {
      std::clamp(least_score * estimate_percent / 100, 1, between(&ExtensionRule::diagonal_score)),
      estimate_percent, between(&ExtensionRule::aligned_percent),
      between(&ExtensionRule::band_margin)};
}

const Sensitivity& sensitivity_of(Mode mode) { return sensitivities[static_cast<int>(mode)]; }

}  // namespace tercet::search
