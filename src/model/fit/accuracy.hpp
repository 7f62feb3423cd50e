#pragma once

#include "model/fit/model.hpp"

namespace tercet::model {

/// A table of the model's predictions beside the fastest repeat of each configuration, and its
/// median and worst errors. With `with_counts`, the model is told each run's counted work.
std::string accuracy_text(const Model& model, const std::vector<Repeats>& configurations,
                          bool with_counts);

}  // namespace tercet::model
