#pragma once

#include "model/study/results.hpp"

namespace tercet::model {

/// Writes study.csv, study.html, which needs no other file, and each plot as SVG into the folder.
void write_results(const Study& study, const Results& results);

}  // namespace tercet::model
