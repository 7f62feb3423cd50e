#pragma once

#include "core/output.hpp"
#include "lp/model.hpp"

namespace tercet::lp {

/// Writes free MPS with rows R1, R2, ... and columns X1, X2, ..., to be minimised.
void write_mps(const Model& model, OutputFile& file);

}  // namespace tercet::lp
