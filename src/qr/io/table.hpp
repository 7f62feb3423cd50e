#pragma once

#include "qr/io/dialect.hpp"
#include "qr/io/source.hpp"

namespace tercet::qr {

/// A table of numbers, a row to a line. A file is read twice, first to count its rows; a pipe
/// cannot be, so its numbers wait in memory.
std::unique_ptr<Source> open_table(std::unique_ptr<TextSlabs> text, Header header, int threads);

}  // namespace tercet::qr
