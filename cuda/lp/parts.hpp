#pragma once

#include <memory>

#include "cuda/host/card.hpp"
#include "lp/devices.hpp"

/// What lp::Device makes, on a card.
namespace tercet::lp::device {

std::unique_ptr<dense::SweptColumns> make_swept_columns(const gpu::Card& card, const float* entries,
                                                        std::size_t stride, Index count);
std::unique_ptr<dense::TableauPart> make_tableau_part(const gpu::Card& card, Index rows,
                                                      Index columns);
std::unique_ptr<SparsePricer> make_sparse_pricer(const gpu::Card& card, const SparseMatrix& matrix,
                                                 Index resident);

}  // namespace tercet::lp::device
