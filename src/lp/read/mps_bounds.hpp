#pragma once

#include <string_view>
#include <vector>

#include "lp/interval.hpp"
#include "lp/problem.hpp"
#include "lp/read/mps_records.hpp"

namespace tercet::lp::read {

/// RHS, RANGES and BOUNDS may each hold several named sets, of which the first counts.
class FirstSet {
 public:
  explicit FirstSet(std::string_view section) : section_(section) {}

  /// Whether `set` is the first one. The first time that it is not, the problem gets a note.
  bool admits(std::string_view set, Problem& problem);

 private:
  std::string_view section_;
  std::string_view first_;
  bool noted_ = false;
};

/// The BOUNDS section of an MPS file, and the bounds of the columns that it leaves out.
class BoundsSection {
 public:
  BoundsSection(Problem& problem, const Names& columns) : problem_(problem), columns_(columns) {}

  /// Once the columns are known.
  void begin();
  /// type [set] column [number]
  void take(const Record& record);
  void finish();

 private:
  struct Stated {
    bool any = false;
    bool lower = false;
  };

  Index column_named(std::string_view name);

  Problem& problem_;
  const Names& columns_;
  FirstSet set_{"BOUNDS"};
  std::vector<Stated> stated_;
  std::vector<std::pair<Index, std::string_view>> negative_uppers_;
  Index last_column_ = 0;
};

}  // namespace tercet::lp::read
