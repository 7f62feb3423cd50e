#pragma once

#include "model/fit/model.hpp"

namespace tercet::model {

/// A table of the model's predictions beside the fastest repeat of each configuration, and its
/// median and worst errors.
std::string accuracy_text(const Model& model, const std::vector<Repeats>& configurations);

}  // namespace tercet::model
