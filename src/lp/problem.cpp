#include "lp/problem.hpp"

#include "core/stage_timer.hpp"
#include "core/text.hpp"
#include "lp/joined.hpp"
#include "parallel/agreement.hpp"

namespace tercet::lp {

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
  SparseMatrix& matrix = model.matrix;
  matrix.index = join_parts(matrix.index, ranks).all;
  matrix.value = join_parts(matrix.value, ranks).all;
  matrix.start = std::move(shares.start);
  shares = {};
}

}  // namespace tercet::lp
