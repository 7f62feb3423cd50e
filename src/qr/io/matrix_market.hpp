#pragma once

#include "qr/io/source.hpp"
#include "qr/io/text.hpp"

namespace tercet::qr {

/// Whether a banner comes before the first numbers of `text`.
bool is_matrix_market(std::string_view text);

std::unique_ptr<Source> open_matrix_market(std::unique_ptr<TextSlabs> text, int threads);

}  // namespace tercet::qr
