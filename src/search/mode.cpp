#include "search/mode.hpp"

#include <cstdio>
#include <cstdlib>

namespace tercet::search {
namespace {

// In the order of Mode. A protein's hits are longer and more distant than a read's, and its
// ungapped scores rank them less well.
// clang-format off
constexpr Sensitivity for_dna[] = {
    {"fast",           70, 60, {3,  0, 46}, 55, 80, 128, 16},
    {"default",        56, 40, {2,  0, 42}, 48, 70, 128, 24},
    {"sensitive",      40, 30, {1, 18, 38}, 42, 60, 192, 32},
    {"very-sensitive", 30, 20, {1, 15, 35}, 38, 50, 256, 48},
    {"exact",           5, 20, {1,  0,  0},  0,  0,   0,  0}};
constexpr Sensitivity for_proteins[] = {
    {"fast",           0, 0, {3,  0, 46}, 50, 60, 128, 16},
    {"default",        0, 0, {1,  0, 42}, 45, 55, 192, 24},
    {"sensitive",      0, 0, {1, 17, 38}, 40, 45, 512, 48},
    {"very-sensitive", 0, 0, {1, 14, 34}, 38, 40, 1024, 64},
    {"exact",          0, 0, {1,  0,  0},  0,  0,   0,  0}};
// clang-format on

}  // namespace

Sensitivity sensitivity_of(Mode mode, Molecule queries) {
  Sensitivity s = (queries == Molecule::dna ? for_dna : for_proteins)[static_cast<int>(mode)];
  if (const char* t = std::getenv("TUNE"))
    std::sscanf(t, "%d %d %d %d %d %d %d %d %d %d", &s.open_frame_percent, &s.open_frame_residues,
                &s.seeds.stride, &s.seeds.neighbour_worth, &s.seeds.window_score, &s.diagonal_score,
                &s.estimate_percent, &s.aligned_percent, &s.band_margin, &least_substitute_score);
  return s;
}

}  // namespace tercet::search
