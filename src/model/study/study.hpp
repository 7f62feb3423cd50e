#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tercet::model {

using Words = std::vector<std::string>;

/// One configuration of a study.
struct Point {
  double cores() const { return static_cast<double>(ranks) * threads; }
  auto operator<=>(const Point&) const = default;  // NOLINT(modernize-use-nullptr)

  std::int64_t base_size;
  int gpus;
  int threads;
  int ranks;
  std::int64_t size;  // what {size} stands for: the base size, grown in a weak study
};

/// A scaling study: one command on every combination of ranks, threads, GPUs and sizes.
struct Study {
  /// Throws if the settings do not make a study.
  void check() const;
  /// Creates the folder, or checks that it holds this study; its lists may have changed.
  void claim_folder() const;

  /// The fewest cores come first.
  std::vector<Point> points() const;
  /// The start of the names of one run's files.
  std::string stem(const Point& point, int repeat) const;

  std::filesystem::path folder;
  /// The last is timed; those before it make its input.
  std::vector<Words> commands;
  std::vector<std::int64_t> ranks{1};
  std::vector<std::int64_t> threads{1};
  std::vector<std::int64_t> gpus{0};
  std::vector<std::int64_t> sizes;
  int repeats = 3;
  bool weak = false;
  double growth = 1;        // a weak study's size goes with cores to this power
  std::string on = "here";  // or slurm, pbs, simulated
  Words launcher;           // here, the launcher; elsewhere, options for the script
};

/// With {ranks}, {threads}, {gpus} and {size} filled in.
Words expand(Words words, const Point& point);

}  // namespace tercet::model
