#include "lp/presolve/linked_matrix.hpp"

#include <algorithm>
#include <numeric>

#include "core/huge_pages.hpp"

namespace tercet::lp::presolve {

LinkedMatrix::LinkedMatrix(const SparseMatrix& matrix) : live_(matrix.entries()) {
  // Room that is never touched costs no memory, and saves a copy when fill-in arrives.
  const auto count = static_cast<std::size_t>(live_);
  reserve_huge(entries_, 2 * count);
  for (Lists* lines : {&rows_, &columns_}) {
    reserve_huge(lines->ids, 4 * count);
    lines->ids.resize(count);
  }
  std::iota(columns_.ids.begin(), columns_.ids.end(), 0);

  rows_.lists.resize(matrix.rows);
  for (const Index i : matrix.index) ++rows_.lists[i].live;
  Index start = 0;
  for (List& list : rows_.lists) {
    list.start = start;
    list.capacity = list.live;
    start += list.live;
  }

  columns_.lists.resize(matrix.columns());
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index size = matrix.start[j + 1] - matrix.start[j];
    columns_.lists[j] = {matrix.start[j], size, size, size};
    for (Index id = matrix.start[j]; id < matrix.start[j + 1]; ++id) {
      List& list = rows_.lists[matrix.index[id]];
      rows_.ids[list.start + list.size++] = id;
      entries_.push_back({matrix.index[id], j, matrix.value[id]});
    }
  }
}

Entry* LinkedMatrix::find(Index i, Index j) {
  for (Entry& entry : row_size(i) < column_size(j) ? row(i) : column(j)) {
    if (entry.row == i && entry.column == j) return &entry;
  }
  return nullptr;
}

void LinkedMatrix::insert(const Entry& entry) {
  const auto id = static_cast<Index>(entries_.size());
  entries_.push_back(entry);
  rows_.append(entry.row, id);
  columns_.append(entry.column, id);
  ++live_;
}

void LinkedMatrix::Lists::append(Index line, Index id) {
  List& list = lists[line];
  if (list.size == list.capacity) {
    const auto start = static_cast<Index>(ids.size());
    list.capacity += list.capacity / 2 + 4;
    ids.resize(ids.size() + list.capacity);
    std::copy_n(ids.begin() + list.start, list.size, ids.begin() + start);
    list.start = start;
  }
  ids[list.start + list.size++] = id;
  ++list.live;
}

void LinkedMatrix::shed(Lists& lines, List& list) {
  Index* ids = lines.ids.data() + list.start;
  Index kept = 0;
  for (Index k = 0; kept < list.live; ++k) {
    ids[kept] = ids[k];
    kept += entries_[ids[k]].value != 0 ? 1 : 0;
  }
  list.size = kept;
}

}  // namespace tercet::lp::presolve
