// Highway includes this header once for each target.
#if defined(TERCET_SCORE_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_SCORE_LOOKUP_INL
#undef TERCET_SCORE_LOOKUP_INL
#else
#define TERCET_SCORE_LOOKUP_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "search/alphabet.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Sixteen bytes, looked up by the low byte of each lane of D. An index byte with its top bit set
/// gives zero.
template <class D, bool OneLane = hn::MaxLanes(D()) == 1>
class ByteTable {
 public:
  ByteTable() = default;
  HWY_INLINE explicit ByteTable(const std::int8_t* bytes, std::int8_t offset = 0)
      : table_(hn::Add(hn::LoadDup128(Bytes(), bytes), hn::Set(Bytes(), offset))) {}

  HWY_INLINE hn::Vec<D> operator[](hn::Vec<D> indices) const {
    return hn::BitCast(D(), hn::TableLookupBytesOr0(table_, hn::BitCast(Bytes(), indices)));
  }

 private:
  using Bytes = hn::Repartition<std::int8_t, D>;
  hn::Vec<Bytes> table_;
};

template <class D>
class ByteTable<D, true> {
 public:
  ByteTable() = default;
  explicit ByteTable(const std::int8_t* bytes, std::int8_t offset = 0)
      : bytes_(bytes), offset_(offset) {}

  hn::Vec<D> operator[](hn::Vec<D> indices) const {
    const auto index = static_cast<std::int8_t>(hn::GetLane(indices));
    return hn::Set(D(), static_cast<hn::TFromD<D>>(index < 0 ? 0 : bytes_[index] + offset_));
  }

 private:
  const std::int8_t* bytes_ = nullptr;
  std::int8_t offset_ = 0;
};

/// One residue a lane, as indices into the two halves of a row of 32 scores.
template <class D>
struct SplitLetters {
  HWY_INLINE static SplitLetters of(hn::Vec<D> residues) {
    const D d;
    using Lane = hn::TFromD<D>;
    const auto letters = hn::And(residues, hn::Set(d, letter_codes - 1));
    const auto in_high_half = hn::VecFromMask(d, hn::TestBit(letters, hn::Set(d, 16)));
    const auto index =
        hn::Or(hn::And(letters, hn::Set(d, 15)), hn::Set(d, static_cast<Lane>(~0xff)));
    return {hn::Or(index, in_high_half), hn::Or(index, hn::Not(in_high_half))};
  }

  hn::Vec<D> low;
  hn::Vec<D> high;
};

/// A query residue's scores, plus `offset`, against one subject residue a lane. Lanes wider than a
/// byte need an offset that leaves no score negative.
template <class D>
class ScoreRow {
 public:
  HWY_INLINE ScoreRow(const std::int8_t* row, int offset)
      : low_(row, static_cast<std::int8_t>(offset)),
        high_(row + 16, static_cast<std::int8_t>(offset)) {}

  HWY_INLINE hn::Vec<D> against(const SplitLetters<D>& letters) const {
    return hn::Or(low_[letters.low], high_[letters.high]);
  }

 private:
  ByteTable<D> low_;
  ByteTable<D> high_;
};

/// The lanes that are set, as bits.
template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
