#include "search/mode.hpp"

namespace tercet::search {
namespace {

// In the order of Mode. A stride of 3 would fall in step with the key's offsets and find less.
// clang-format off
constexpr Sensitivity sensitivities[] = {
    // name           frames   DNA seeds    protein seeds  short segments     long segments
    {"fast",           70, 60, {5,  0, 48}, {4,  0, 45},  {{60, 88, 128,  8}, {52, 65,  128, 14}}},
    {"default",        62, 40, {2,  0, 45}, {1,  0, 42},  {{55, 78, 128, 10}, {48, 58,  160, 20}}},
    {"sensitive",      40, 30, {1, 17, 34}, {1, 16, 31},  {{52, 72, 256, 10}, {42, 50,  768, 36}}},
    {"very-sensitive", 30, 20, {1, 14, 31}, {1, 10, 26},  {{48, 68, 400, 12}, {40, 45, 2048, 48}}},
    {"exact",           5, 20, {},          {},           {}}};
// clang-format on

}  // namespace

const Sensitivity& sensitivity_of(Mode mode) { return sensitivities[static_cast<int>(mode)]; }

}  // namespace tercet::search
