#pragma once

#include "cuda/host/gpus.hpp"
#include "search/search.hpp"

namespace tercet::gpu {

/// Collective. Makes the back end for this rank's threads and, if the search is large enough, its
/// cards. `gpus` must outlast the result.
search::BackendFactory search_backends(Gpus& gpus, const search::SearchOptions& options,
                                       Communicator& ranks);

}  // namespace tercet::gpu
