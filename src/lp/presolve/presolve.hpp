#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/presolve/postsolve.hpp"

namespace tercet::lp::presolve {

struct Reduced {
  Model model;
  History history;
};

/// False for very wide models with long rows: the simplex sifts through their columns in less time
/// than presolve needs to walk them.
inline bool is_worth_trying(std::int64_t rows, std::int64_t columns, std::int64_t entries) {
  return columns < 20 * rows || entries < 100 * rows || rows == 0;
}

/// A smaller model with the same optimum. Nothing if the model has no optimum, since the proof of
/// that must be in the original's terms, or if the deadline passes. The result depends on the model
/// alone, and the effort is at most proportional to its size.
std::optional<Reduced> reduce(const Model& model, const Deadline& deadline);

}  // namespace tercet::lp::presolve
