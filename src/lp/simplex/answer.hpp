#pragma once

#include "lp/model.hpp"
#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/revised_backend.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// The solution at the vertex where a run ended with `status`, in the model's units.
Solution answer(const Model& model, const ScaledModel& scaled, const Pivoting& pivoting,
                RevisedBackend& backend, Status status);

}  // namespace tercet::lp
