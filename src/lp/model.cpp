#include "lp/model.hpp"

#include <numeric>

namespace tercet::lp {

SparseMatrix SparseMatrix::transposed() const {
  SparseMatrix result;
  result.rows = columns();
  result.start.assign(static_cast<std::size_t>(rows) + 1, 0);
  for (const Index row : index) ++result.start[row + 1];
  std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
  result.index.resize(index.size());
  result.value.resize(value.size());
  std::vector<Index> next(result.start.begin(), result.start.end() - 1);
  for (Index j = 0; j < columns(); ++j) {
    for (Index k = start[j]; k < start[j + 1]; ++k) {
      const Index place = next[index[k]]++;
      result.index[place] = j;
      result.value[place] = value[k];
    }
  }
  return result;
}

}  // namespace tercet::lp
