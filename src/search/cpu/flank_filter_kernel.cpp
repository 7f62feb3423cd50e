#include <algorithm>
#include <bit>

#include "search/cpu/flank_filter.hpp"
#include "search/seeds/seed_scores.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/cpu/flank_filter_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<std::int8_t, 64>;
constexpr std::size_t lanes = hn::MaxLanes(D());
/// Entries unpacked at a time: 12 KiB, which stays in the first-level cache for all the seeds.
constexpr std::size_t block_entries = std::min<std::size_t>(1024, 64 * lanes);

/// Gives each column a byte an entry: the twelve columns of one vector of entries, then the next.
HWY_INLINE void unpack(const Bucket& bucket, std::size_t first, std::size_t vectors,
                       std::int8_t* HWY_RESTRICT columns) {
  const hn::RebindToUnsigned<D> d;
  auto* out = reinterpret_cast<std::uint8_t*>(columns);
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    for (int plane = 0; plane < flank_planes; ++plane, out += 2 * lanes) {
      const auto pairs = hn::LoadU(d, bucket.plane(plane) + first + vector * lanes);
      hn::Store(hn::And(pairs, hn::Set(d, 15)), d, out);
      hn::Store(hn::ShiftRight<4>(pairs), d, out + lanes);
    }
  }
}

/// Scores one seed against the unpacked vectors. Gives each vector's passing lanes in `passing`,
/// and returns a bit for each vector that has any.
HWY_INLINE std::uint64_t scan(const SeedScores& scores, const Residue* seed, int least_score,
                              const std::int8_t* HWY_RESTRICT columns, std::size_t vectors,
                              std::uint64_t* HWY_RESTRICT passing) {
  const D d;
  ByteTable<D> rows[flank_count];
  for (int column = 0; column < flank_count; ++column) {
    rows[column] = ByteTable<D>(scores.flank[seed[flank_offset(column)]]);
  }
  const auto failing = hn::Set(d, static_cast<std::int8_t>(least_score - 1));
  std::uint64_t found = 0;
  for (std::size_t vector = vectors; vector-- > 0;) {
    const std::int8_t* column_of = columns + vector * flank_count * lanes;
    auto sum = rows[0][hn::Load(d, column_of)];
    for (int column = 1; column < flank_count; ++column) {
      sum = hn::SaturatedAdd(sum, rows[column][hn::Load(d, column_of + column * lanes)]);
    }
    passing[vector] = bits_of(d, hn::Gt(sum, failing));
    found = 2 * found + (passing[vector] != 0 ? 1 : 0);
  }
  return found;
}

}  // namespace

std::size_t filter_bucket(const Bucket& bucket, std::span<const Seed> seeds, const Residue* queries,
                          int slack, std::vector<FlankMatch>& matches) {
  const SeedScores& scores = seed_scores();
  HWY_ALIGN std::int8_t columns[block_entries * flank_count];
  std::uint64_t passing[block_entries / lanes];
  std::size_t count = 0;
  for (std::size_t first = 0; first < bucket.size; first += block_entries) {
    const std::size_t vectors = hwy::DivCeil(std::min(block_entries, bucket.size - first), lanes);
    unpack(bucket, first, vectors, columns);
    for (std::uint32_t seed = 0; seed < seeds.size(); ++seed) {
      const Residue* ahead = queries + seeds.data()[seed + seed_lookahead].position;
      __builtin_prefetch(ahead + flank_offset(0));
      __builtin_prefetch(ahead + flank_offset(flank_count - 1));
      std::uint64_t found = scan(scores, queries + seeds[seed].position,
                                 seeds[seed].least_flank_score - slack, columns, vectors, passing);
      if (found == 0) continue;
      if (matches.size() < count + block_entries) matches.resize(2 * count + block_entries);
      for (; found != 0; found &= found - 1) {
        const std::size_t vector = std::countr_zero(found);
        for (std::uint64_t bits = passing[vector]; bits != 0; bits &= bits - 1) {
          const std::size_t entry = first + vector * lanes + std::countr_zero(bits);
          if (entry >= bucket.size) break;
          __builtin_prefetch(bucket.plane(flank_planes) + sizeof(std::uint32_t) * entry);
          matches[count++] = {seed, static_cast<std::uint32_t>(entry)};
        }
      }
    }
  }
  return count;
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(filter_bucket);

std::size_t filter_flanks(const Bucket& bucket, std::span<const Seed> seeds, const Residue* queries,
                          int slack, std::vector<FlankMatch>& matches) {
  return HWY_DYNAMIC_DISPATCH(filter_bucket)(bucket, seeds, queries, slack, matches);
}

}  // namespace tercet::search
#endif
