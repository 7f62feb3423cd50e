#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/presolve/postsolve.hpp"

namespace tercet::lp::presolve {

struct Reduced {
  Model model;
  History history;
};

/// A smaller model with the same optimum. Nothing if the model has no optimum, since the proof of
/// that must be in the original's terms, or if the deadline passes. The result depends on the model
/// alone, and the effort is at most proportional to its size.
std::optional<Reduced> reduce(const Model& model, const Deadline& deadline);

}  // namespace tercet::lp::presolve
