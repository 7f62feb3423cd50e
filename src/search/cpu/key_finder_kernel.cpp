#include <algorithm>
#include <bit>

#include "search/cpu/key_finder.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/cpu/key_finder_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<std::int8_t, 64>;
using Vector = hn::Vec<D>;
constexpr int lanes = hn::MaxLanes(D());

/// The rarity and score of one key a lane, or of one letter of it.
struct Spelling {
  HWY_INLINE hn::Mask<D> is_open() const { return hn::Lt(rarity, hn::Set(D(), key_rarity)); }

  HWY_INLINE Spelling with(const Spelling& letter) const {
    return {hn::Add(rarity, hn::IfThenElseZero(is_open(), letter.rarity)),
            hn::SaturatedAdd(score, hn::IfThenElseZero(is_open(), letter.score))};
  }

  HWY_INLINE hn::Mask<D> is_worth(int least) const {
    const Vector charge = hn::ShiftRight<1>(hn::Sub(rarity, hn::Set(D(), key_rarity)));
    return hn::Gt(hn::SaturatedSub(score, charge),
                  hn::Set(D(), static_cast<std::int8_t>(least - 1)));
  }

  Vector rarity;
  Vector score;
};

/// Vectors decide which keys are worth a lookup; only those are then numbered, one by one.
class KeyBlock {
 public:
  KeyBlock(const SeedRule& rule, const Residue* residues, int offset, std::uint64_t wanted,
           KeyedSeed* out)
      : rule_(rule), offset_(offset), wanted_(wanted), out_(out) {
    const hn::RebindToUnsigned<D> bytes;
    for (int letter = 0; letter < longest_key; ++letter) {
      const auto plain = hn::Min(hn::LoadU(bytes, residues + offset + key_offset(letter)),
                                 hn::Set(bytes, padding_residue));
      residues_[letter] = SplitLetters<D>::of(hn::BitCast(D(), plain));
      own_[letter] = choose(scores_.own, letter);
    }
  }

  KeyedSeed* find() {
    Spelling before{hn::Zero(D()), hn::Zero(D())};
    emit(finish(before, 0), wanted_, 0);
    for (int letter = 0; letter < longest_key && rule_.neighbour_worth > 0; ++letter) {
      const std::uint64_t open = wanted_ & bits_of(D(), before.is_open());
      for (const KeyChoice& substitute : scores_.substitutes) {
        emit(finish(before.with(choose(substitute, letter)), letter + 1), open,
             rule_.neighbour_worth * key_score_parts);
      }
      before = before.with(choose(scores_.own, letter));
    }
    return out_;
  }

 private:
  /// Also notes the groups, for emit().
  HWY_INLINE Spelling choose(const KeyChoice& choice, int letter) {
    const auto look_up = [&](const std::int8_t* row)
                             HWY_ATTR { return ScoreRow<D>(row, 0).against(residues_[letter]); };
    hn::Store(look_up(choice.group), D(), groups_[letter]);
    return {look_up(choice.rarity), look_up(choice.score)};
  }

  HWY_INLINE Spelling finish(Spelling key, int first_letter) const {
    for (int letter = first_letter; letter < longest_key; ++letter) key = key.with(own_[letter]);
    return key;
  }

  HWY_INLINE void emit(const Spelling& keys, std::uint64_t candidates, int least_worth) {
    HWY_ALIGN std::int8_t scores[lanes];
    hn::Store(keys.score, D(), scores);
    KeyedSeed* out = out_;
    for (std::uint64_t bits = candidates & bits_of(D(), keys.is_worth(least_worth)); bits != 0;
         bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      KeyPrefix prefix;
      for (const auto& groups : groups_) prefix = seed_shape.extend(prefix, groups[lane]);
      *out++ = {prefix.key(), static_cast<std::uint8_t>(offset_ + lane),
                static_cast<std::int8_t>(least_flank_score(rule_, scores[lane]))};
    }
    out_ = out;
  }

  SplitLetters<D> residues_[longest_key];
  Spelling own_[longest_key];
  HWY_ALIGN std::int8_t groups_[longest_key][lanes];
  const SeedScores& scores_ = seed_scores();
  SeedRule rule_;
  int offset_;
  std::uint64_t wanted_;
  KeyedSeed* out_;
};

}  // namespace

std::size_t find_tile_keys(const SeedRule& rule, const Residue* protein, int first, int end,
                           KeyedSeed* seeds) {
  std::uint64_t wanted = 0;
  for (int position = hwy::RoundUpTo(first, rule.stride); position < end; position += rule.stride) {
    wanted |= std::uint64_t{1} << (position - first);
  }
  KeyedSeed* out = seeds;
  for (int offset = 0; offset < end - first; offset += lanes) {
    out = KeyBlock(rule, protein + first, offset, wanted >> offset, out).find();
  }
  return out - seeds;
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(find_tile_keys);

std::size_t find_keys(const SeedRule& rule, const Residue* protein, int first, int end,
                      KeyedSeed* seeds) {
  return HWY_DYNAMIC_DISPATCH(find_tile_keys)(rule, protein, first, end, seeds);
}

}  // namespace tercet::search
#endif
