#include <gmock/gmock.h>

#include <map>
#include <set>

#include "search/cpu/bucket_scanner.hpp"
#include "search/cpu/key_finder.hpp"
#include "search/fixtures.hpp"
#include "support/vector_targets.hpp"

namespace tercet::test {
namespace {

using FoundKeys = std::multiset<std::tuple<int, std::uint32_t, int>>;
using SeedPairs = std::multiset<std::pair<std::uint32_t, std::uint32_t>>;

void collect_keys(KeyPrefix prefix, std::vector<std::uint32_t>& keys) {
  if (prefix.rarity() >= key_rarity) return keys.push_back(prefix.key());
  for (int group = 0; group < key_groups; ++group)
    collect_keys(seed_shape.extend(prefix, group), keys);
}

TEST(SeedShape, NumbersEveryKeyOnceInOrder) {
  std::vector<std::uint32_t> keys;
  collect_keys({}, keys);
  ASSERT_EQ(keys.size(), seed_shape.key_count);
  for (std::uint32_t i = 0; i < keys.size(); ++i) ASSERT_EQ(keys[i], i);
}

TEST(KeyFinder, MatchesThePlainRuleOnEveryTarget) {
  Random random(1);
  PaddedQuery query(
      random_protein(700, random) + "X*" + std::string(30, 'W') + std::string(30, 'L'), random);
  for (int i = 0; i < 12; ++i)
    query.residues()[random.below(700)] |= i % 2 == 0 ? masked_flag : unseeded_flag;
  const int length = query.rows().length;
  for (const SeedRule rule : {SeedRule{5, 0, 48}, SeedRule{1, 18, 35}, SeedRule{1, 10, 26}}) {
    FoundKeys expected;
    for (int position = 0; position < length; position += rule.stride) {
      for_each_key(seed_shape, seed_scores(), rule, query.residues() + position,
                   [&](std::uint32_t key, int least) { expected.emplace(position, key, least); });
    }
    EXPECT_GT(expected.size(), 100U);
    on_each_vector_target([&] {
      FoundKeys found;
      std::vector<KeyedSeed> seeds(most_keys_a_position * tile_size);
      for (int first = 0; first < length; first += tile_size) {
        const std::size_t count = find_keys(rule, query.residues(), first,
                                            std::min(length, first + tile_size), seeds.data());
        for (const KeyedSeed& seed : std::span(seeds).first(count))
          found.emplace(first + seed.offset, seed.key, seed.least_flank_score);
      }
      EXPECT_TRUE(found == expected);
    });
  }
}

TEST(FlankFilter, MatchesThePlainSumOnEveryTarget) {
  Random random(2);
  PaddedQuery query(random_protein(100, random), random);
  std::vector<Seed> seeds(20 + seed_lookahead);
  for (Seed& seed : seeds)
    seed = {static_cast<std::uint32_t>(random.below(100)), 0,
            static_cast<std::int8_t>(random.below(20) - 15)};
  for (const std::uint32_t size : {1, 31, 64, 65, 1024, 2500}) {
    std::vector<std::uint8_t> data(size * entry_bytes + table_padding);
    for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(random.bits());
    const Bucket bucket{data.data(), size};
    SeedPairs expected;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
      for (std::uint32_t entry = 0; entry < size; ++entry) {
        const int score = seed_scores().flank_score(query.residues() + seeds[seed].position,
                                                    bucket.flanks(entry));
        if (score >= seeds[seed].least_flank_score - 3) expected.emplace(seed, entry);
      }
    }
    on_each_vector_target([&] {
      std::vector<FlankMatch> matches;
      matches.resize(
          filter_flanks(bucket, std::span(seeds).first(20), query.residues(), 3, matches));
      SeedPairs found;
      for (const FlankMatch& match : matches) found.emplace(match.seed, match.entry);
      EXPECT_TRUE(found == expected) << size;
    });
  }
}

constexpr SeedRule lenient_rule{1, 14, 30};

/// Each seed hit as (query tile, chunk position), through the chunk's index.
SeedPairs hits_through_index(const Chunk& chunk, PaddedQuery& query) {
  Bins<Seed> seeds(1 << 22, 1);
  seeds.reset(key_ranges);
  for (int position = 0; position < query.rows().length; ++position) {
    for_each_key(seed_shape, seed_scores(), lenient_rule, query.residues() + position,
                 [&](std::uint32_t key, int least) {
                   seeds.writer(0).add(key / keys_a_range,
                                       {static_cast<std::uint32_t>(position),
                                        static_cast<std::uint16_t>(key % keys_a_range),
                                        static_cast<std::int8_t>(least)});
                 });
  }
  Bins<SeedHit> hits(1 << 22, 1);
  hits.reset(1);
  const std::vector<std::uint16_t> one_bin(query.rows().length);
  HitRouter router{hits.writer(0), one_bin.data(), 0};
  BucketScanner scanner;
  for (std::uint32_t range = 0; range < key_ranges; ++range)
    scanner.scan(seeds, range, query.residues(), chunk, router);
  SeedPairs found;
  hits.for_each(0, [&](const SeedHit& hit) { found.emplace(hit.tile, hit.chunk_position); });
  return found;
}

SeedPairs hits_without_index(const Chunk& chunk, PaddedQuery& query) {
  std::multimap<std::uint32_t, std::pair<std::uint32_t, std::uint64_t>> by_key;
  for (std::uint32_t subject = 0; subject < chunk.sequence_count(); ++subject) {
    std::vector<Residue> padded(chunk.length(subject) + 2 * seed_reach, padding_residue);
    std::ranges::copy(chunk.sequence(subject), &padded[seed_reach]);
    for (int i = 0; i < chunk.length(subject); ++i) {
      const Residue* seed = &padded[seed_reach + i];
      if (const KeyPrefix key = seed_shape.key_at(seed); key.valid()) {
        by_key.insert(
            {key.key(), {chunk.subjects().starts[subject] + i, seed_shape.flanks_at(seed)}});
      }
    }
  }
  SeedPairs found;
  for (int position = 0; position < query.rows().length; ++position) {
    const Residue* seed = query.residues() + position;
    for_each_key(seed_shape, seed_scores(), lenient_rule, seed, [&](std::uint32_t key, int least) {
      for (auto [entry, end] = by_key.equal_range(key); entry != end; ++entry) {
        if (seed_scores().flank_score(seed, entry->second.second) < least) continue;
        found.emplace(position / tile_size, entry->second.first - position % tile_size);
      }
    });
  }
  return found;
}

TEST(Clustering, DropsNoHitThatTheUnclusteredFilterKeepsAndAddsNone) {
  const Generator strains{.family_size = 40, .divergence = 0.08};
  const std::string fasta = fasta_of("p", 240, [&](std::size_t i) { return strains.protein(i); });
  Random random(3);
  std::string relatives;
  for (int i = 0; i < 12; ++i) relatives += strains.relative(i, 240);
  PaddedQuery query(relatives, random);

  for (const Clustering clustering : {Clustering::never, Clustering::always}) {
    DatabaseOptions options;
    options.clustering = clustering;
    const SearchBench bench(alone(), fasta, options);
    const Database database(bench.database);
    Chunk chunk(database, 0);
    chunk.ensure_index(2);
    EXPECT_EQ(chunk.index().members.size() > database.residues() / 2,
              clustering == Clustering::always);
    const SeedPairs expected = hits_without_index(chunk, query);
    EXPECT_GT(expected.size(), 10'000U);
    EXPECT_TRUE(hits_through_index(chunk, query) == expected);
  }
}

TEST(Clustering, IsChosenForRedundantChunksOnly) {
  for (const double divergence : {0.02, 0.5}) {
    const Generator generator{.family_size = 50, .divergence = divergence};
    const SearchBench bench(
        alone(), fasta_of("p", 7000, [&](std::size_t i) { return generator.protein(i); }));
    EXPECT_EQ(bench.made.clustered_chunks, divergence < 0.1 ? 1U : 0U);
    EXPECT_TRUE(Database(bench.database).chunks()[0].has_index());
    EXPECT_LE(bench.made.bytes, 12 * bench.made.residues);
  }
}

}  // namespace
}  // namespace tercet::test
