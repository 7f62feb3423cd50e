// Included once for each vector target.
#if defined(TERCET_LP_MERIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_LP_MERIT_INL
#undef TERCET_LP_MERIT_INL
#else
#define TERCET_LP_MERIT_INL
#endif

#include <hwy/highway.h>

#include "lp/simplex/ranking.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {

/// Ranking::merit_of() for a vector, of which only the `eligible` lanes are candidates.
template <class Tag, class Mask, class Vector>
HWY_INLINE void store_merits(Tag d, Mask eligible, Vector infeasibility, Vector weight,
                             float* merits) {
  namespace hn = hwy::HWY_NAMESPACE;
  const auto ratio = hn::Div(hn::Mul(infeasibility, infeasibility), weight);
  const auto merit =
      hn::Min(hn::Add(ratio, hn::Set(d, Ranking::least)), hn::Set(d, Ranking::greatest));
  const hn::Rebind<float, Tag> floats;
  hn::StoreU(hn::DemoteTo(floats, hn::IfThenElseZero(eligible, merit)), floats, merits);
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
