#pragma once

// Comes before Highway's headers. Tiles are arrays of vectors, which SVE's sizeless types cannot
// be, and byte permutes add nothing to arithmetic on doubles.
#undef HWY_WANT_AVX3_DL
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSE4 | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
