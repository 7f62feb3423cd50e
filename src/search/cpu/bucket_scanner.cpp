#include "search/cpu/bucket_scanner.hpp"

#include "search/seeds/cluster_members.hpp"

namespace tercet::search {
namespace {

/// Bounds the matches held at once, however many seeds share a key.
constexpr std::size_t most_pairs_at_once = 1 << 18;

constexpr std::size_t prefetched_bytes = 2048;

void prefetch_flanks(const Bucket& bucket) {
  const std::size_t bytes = std::min<std::size_t>(bucket.size * flank_planes, prefetched_bytes);
  for (std::size_t offset = 0; offset < bytes + 63; offset += 64)
    __builtin_prefetch(bucket.data + offset, 0, 2);
}

/// A small bucket is scanned sooner than the next arrives from memory.
std::size_t buckets_ahead(const SeedTable& table) {
  const std::size_t mean_bytes = table.entries.size() / seed_shape.key_count;
  return 1 + prefetched_bytes / (mean_bytes + 128);
}

}  // namespace

std::int64_t BucketScanner::scan(const Bins<Seed>& seeds, std::size_t key_range,
                                 const Residue* queries, const Chunk& chunk, HitRouter& router) {
  sort_bin(
      seeds, key_range, keys_a_range, [](const Seed& seed) { return seed.key_in_range; }, seeds_,
      seed_starts_);
  const std::size_t count = seed_starts_.back();
  seeds_.resize(std::max(seeds_.size(), count + seed_lookahead));
  const SeedIndex& index = chunk.index();
  const std::uint32_t first_key = key_range * keys_a_range;
  std::size_t ahead = 0;  // the first seed whose bucket has not been prefetched
  const auto prefetch_bucket = [&] {
    if (ahead == count) return;
    prefetch_flanks(index.singles.bucket(first_key + seeds_[ahead].key_in_range));
    ahead = seed_starts_[seeds_[ahead].key_in_range + 1];
  };
  for (std::size_t i = buckets_ahead(index.singles); i > 0; --i) prefetch_bucket();
  std::int64_t pairs = 0;
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    const std::uint32_t key = first_key + seeds_[first].key_in_range;
    const Bucket singles = index.singles.bucket(key);
    const Bucket clusters =
        index.representatives.empty() ? Bucket{} : index.representatives.bucket(key);
    const std::size_t entries = singles.size + clusters.size;
    end = seed_starts_[key - first_key + 1];
    if ((end - first) * entries > most_pairs_at_once) {
      end = first + std::max<std::size_t>(1, most_pairs_at_once / entries);
    } else {
      prefetch_bucket();
    }

    const std::span<const Seed> group(&seeds_[first], end - first);
    if (!chunk.verify(singles.bytes()).empty()) scan_singles(singles, group, queries, router);
    if (!chunk.verify(clusters.bytes()).empty())
      scan_clusters(clusters, group, queries, chunk, router);
    pairs += static_cast<std::int64_t>(group.size() * entries);
  }
  return pairs;
}

void BucketScanner::scan_singles(const Bucket& bucket, std::span<const Seed> seeds,
                                 const Residue* queries, HitRouter& router) {
  const std::size_t count = filter_flanks(bucket, seeds, queries, 0, matches_);
  for (const FlankMatch& match : std::span(matches_).first(count)) {
    router.add(seeds[match.seed].position, bucket.word(match.entry));
  }
}

/// A cluster whose representative misses by more than the radius is skipped unread.
void BucketScanner::scan_clusters(const Bucket& bucket, std::span<const Seed> seeds,
                                  const Residue* queries, const Chunk& chunk, HitRouter& router) {
  const SeedScores& scores = seed_scores();
  const std::size_t count = filter_flanks(bucket, seeds, queries, cluster_radius, matches_);
  for (const FlankMatch& match : std::span(matches_).first(count)) {
    const Seed& seed = seeds[match.seed];
    for_each_passing_member(
        scores, queries + seed.position, seed.least_flank_score, bucket, match.entry,
        [&](std::size_t index) { return chunk.verify(chunk.index().members.subspan(index, 1))[0]; },
        [&](std::uint32_t position) { router.add(seed.position, position); });
  }
}

void release_key_range(const Chunk& chunk, std::size_t key_range) {
  const SeedIndex& index = chunk.index();
  for (const SeedTable& table : {index.singles, index.representatives}) {
    if (table.empty()) continue;
    const std::size_t first = table.starts[key_range * keys_a_range];
    const std::size_t end = table.starts[end_of_key_range(key_range)];
    chunk.release(
        std::as_bytes(table.entries.subspan(first * entry_bytes, (end - first) * entry_bytes)));
  }
  chunk.release(std::as_bytes(index.members));
}

}  // namespace tercet::search
