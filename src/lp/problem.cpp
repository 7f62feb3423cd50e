#include "lp/problem.hpp"

#include "core/huge_pages.hpp"
#include "core/stage_timer.hpp"
#include "core/text.hpp"
#include "parallel/agreement.hpp"

namespace tercet::lp {
namespace {

/// Every rank's `mine`, end to end; rank r's starts at first[r].
template <class T>
std::vector<T> joined(const std::vector<T>& mine, const std::vector<Index>& first,
                      Communicator& ranks) {
  std::vector<T> all;
  reserve_huge(all, first.back());
  all.resize(first.back());
  std::ranges::copy(mine, all.begin() + first[ranks.rank()]);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    ranks.broadcast(std::span(all).subspan(first[rank], first[rank + 1] - first[rank]), rank);
  }
  return all;
}

}  // namespace

void Problem::set_sense(Sense wanted) {
  if (wanted == sense) return;
  sense = wanted;
  for (double& cost : model.cost) cost = 0 - cost;
  model.offset = 0 - model.offset;
}

void Problem::require_continuous(const std::string& file, std::string_view flag) const {
  if (integer_columns.empty()) return;
  throw AgreedError(InputError(
      "{}: column {} is integer ({} in all); give {} to solve the continuous relaxation", file,
      excerpt(column_names[integer_columns.front()]), integer_columns.size(), flag));
}

void Problem::gather_columns(Communicator& ranks) {
  if (!shares.is_split()) return;
  const StageTimer timer("gather columns");
  std::vector<Index> first_entry;
  for (const Index j : shares.first) first_entry.push_back(shares.start[j]);
  SparseMatrix& matrix = model.matrix;
  matrix.index = joined(matrix.index, first_entry, ranks);
  matrix.value = joined(matrix.value, first_entry, ranks);
  matrix.start = std::move(shares.start);
  shares = {};
}

}  // namespace tercet::lp
