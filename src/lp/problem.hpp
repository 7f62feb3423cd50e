#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lp/model.hpp"
#include "lp/names.hpp"

namespace tercet {
class Communicator;
}

namespace tercet::lp {

enum class Sense : std::uint8_t { minimise, maximise };

/// Which columns' entries each rank holds: rank r those of [first[r], first[r + 1]). In its Model
/// the other columns are empty; costs and bounds are complete everywhere.
struct ColumnShares {
  std::vector<Index> first;  ///< Empty when every rank holds the whole matrix.
  std::vector<Index> start;  ///< That of the whole matrix, if it is split.

  [[nodiscard]] bool is_split() const { return !first.empty(); }
};

/// A model as its file states it. To maximise, `model` holds the negated objective.
struct Problem {
  std::string name;
  std::string objective_name;
  Sense sense = Sense::minimise;
  Model model;
  ColumnShares shares;
  NameList row_names;
  NameList column_names;
  std::vector<Index> integer_columns;
  std::vector<std::string> notes;  ///< What the reader left out, for the user.

  /// Turns an objective value, cost or dual of `model` into the file's sense.
  [[nodiscard]] double in_own_sense(double number) const {
    return (sense == Sense::maximise ? -number : number) + 0.0;  // + 0.0 turns -0 into 0
  }
  [[nodiscard]] Index entries() const {
    return shares.is_split() ? shares.start.back() : model.matrix.entries();
  }

  /// Keeps the objective as the file wrote it, and optimises it in this sense.
  void set_sense(Sense wanted);
  /// Throws an AgreedError if any column is integer; `flag` is what would relax them.
  void require_continuous(const std::string& file, std::string_view flag) const;
  /// Collective: gives every rank the whole matrix.
  void gather_columns(Communicator& ranks);
};

}  // namespace tercet::lp
