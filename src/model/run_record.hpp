#pragma once

#include <compare>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace tercet::model {

/// Sizes, counts or times, by name.
using Quantities = std::map<std::string, double>;

/// Zero for a name that is absent.
double value_of(const Quantities& quantities, const std::string& name);

struct Layout {
  double cores() const { return static_cast<double>(ranks) * threads; }
  auto operator<=>(const Layout&) const = default;  // NOLINT(modernize-use-nullptr)

  int ranks = 1;
  int threads = 1;
  int gpus = 0;  // a node
  int nodes = 1;
};

/// What a run's report says.
struct RunRecord {
  std::string path;
  std::string command;
  /// The command and what else sets its costs, as in "blastx sensitive" or "lp dense".
  std::string kind;
  Layout layout;
  Quantities quantities;  // the numbers of "problem" and "result"
  double seconds = 0;
  /// The first rank's main thread, so they add up to `seconds`. Collectives are one stage, "MPI",
  /// and the time outside all stages is "other".
  Quantities stages;
  /// The first rank's stages that ran only beside its main thread.
  Quantities background;
  double memory_bytes = 0;  // of the rank with the most
  bool simulated = false;
  bool whole = true;  // neither stopped nor resumed
};

RunRecord read_report(const std::string& path);

/// Reads reports, and all of those in a study's folder or another. Refuses runs that are not whole.
std::vector<RunRecord> read_reports(std::span<const std::string> paths);

/// The repeats of one run.
struct Repeats {
  explicit Repeats(std::vector<RunRecord> runs);

  /// With the mean times of the faster half. Other work on a machine only ever adds time, but the
  /// very fastest run may have been lucky.
  RunRecord undisturbed;
  RunRecord median;
  double least_seconds;
  double most_seconds;
  std::size_t count;
};

}  // namespace tercet::model
