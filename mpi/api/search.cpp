#include "tercet/search.hpp"

#include <array>
#include <cmath>

#include "cuda/host/search_backend.hpp"
#include "mpi/api/call.hpp"
#include "search/database/make_database.hpp"
#include "search/results/fields.hpp"
#include "search/search.hpp"

namespace tercet::api {
namespace {

namespace engine = tercet::search;

engine::Mode mode_of(Sensitivity sensitivity) {
  using enum engine::Mode;
  return std::array{fast, standard, sensitive, very_sensitive, exact}.at(
      static_cast<std::size_t>(sensitivity));
}

engine::SearchOptions options_of(const Search& request) {
  if (request.query_files.empty()) throw InputError("the search has no query files");
  if (std::isnan(request.max_evalue) || request.max_evalue < 0 || request.max_targets < 0) {
    throw InputError("max_evalue and max_targets must be 0 or more");
  }
  engine::parse_fields(request.fields);
  engine::SearchOptions options;
  options.database = request.database;
  options.queries = request.query_files;
  options.output = request.output;
  options.molecule =
      request.queries == Queries::dna ? engine::Molecule::dna : engine::Molecule::protein;
  options.mode = mode_of(request.sensitivity);
  options.max_evalue = request.max_evalue;
  options.max_targets = request.max_targets;
  options.fields = request.fields;
  return options;
}

}  // namespace

std::int64_t make_database(MPI_Comm ranks, const std::vector<std::string>& protein_files,
                           const std::string& database, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    if (protein_files.empty()) throw AgreedError(InputError("{}: no protein files", database));
    engine::DatabaseOptions options;
    options.inputs = protein_files;
    options.path = database;
    options.threads = share.threads;
    options.memory_bytes = share.memory_bytes;
    return group.broadcast_value<std::int64_t>(engine::make_database(options, group).sequences);
  });
}

SearchCounts search(MPI_Comm ranks, const Search& request, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    engine::SearchOptions options;
    agreed(group, [&] { options = options_of(request); });
    options.threads = share.threads;
    options.memory_bytes = share.memory_bytes;
    const auto found =
        engine::search(options, gpu::search_backends(share.gpus, options, group), group);
    return SearchCounts{found.queries, found.queries_with_hits, found.rows};
  });
}

}  // namespace tercet::api
