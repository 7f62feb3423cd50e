#pragma once

#include "lp/read/column_parser.hpp"
#include "lp/read/read_problem.hpp"

namespace tercet::lp::read {

/// Collective. Parses the COLUMNS section that `records` has just entered into `problem` and
/// `columns`, and returns where the next section starts.
///
/// The rest of the text is cut between columns into a share for each rank, and each share into
/// stretches for its threads. Nobody looks for the section's end beforehand: whatever was parsed
/// beyond it is thrown away.
const char* read_columns_section(std::string_view text, const Records& records,
                                 const RowTable& rows, const Readers& readers, Problem& problem,
                                 Names& columns);

}  // namespace tercet::lp::read
