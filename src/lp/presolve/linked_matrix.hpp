#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp::presolve {

struct Entry {
  Index row;
  Index column;
  double value;  ///< Zero once erased.
};

/// The entries of one row or column. Erasing entries leaves it valid; inserting any does not.
class Line {
 public:
  struct Iterator {
    Entry* entries;
    const Index* id;
    Entry& operator*() const { return entries[*id]; }
    void operator++() { ++id; }
    bool operator!=(const Iterator& other) const { return id != other.id; }
  };

  Line(Entry* entries, std::span<const Index> ids) : entries_(entries), ids_(ids) {}
  [[nodiscard]] Iterator begin() const { return {entries_, ids_.data()}; }
  [[nodiscard]] Iterator end() const { return {entries_, ids_.data() + ids_.size()}; }
  Entry& operator[](Index k) const { return entries_[ids_[k]]; }

 private:
  Entry* entries_;
  std::span<const Index> ids_;
};

/// A sparse matrix that can be walked by row and by column while it changes. Each value is stored
/// once, so a change costs O(1); a line sheds its erased entries when it is next walked.
class LinkedMatrix {
 public:
  explicit LinkedMatrix(const SparseMatrix& matrix);

  Line row(Index i) { return walk(rows_, i); }
  Line column(Index j) { return walk(columns_, j); }
  [[nodiscard]] Index row_size(Index i) const { return rows_.lists[i].live; }
  [[nodiscard]] Index column_size(Index j) const { return columns_.lists[j].live; }
  [[nodiscard]] Index entries() const { return live_; }

  /// The entry at (i, j), or null.
  Entry* find(Index i, Index j);
  void insert(const Entry& entry);
  void erase(Entry& entry) {
    entry.value = 0;
    --rows_.lists[entry.row].live;
    --columns_.lists[entry.column].live;
    --live_;
  }

  /// Entries walked so far: the measure of presolve's effort.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct List {
    Index start = 0;
    Index size = 0;  ///< Counts erased entries too.
    Index capacity = 0;
    Index live = 0;
  };
  struct Lists {
    std::vector<List> lists;
    std::vector<Index> ids;
    void append(Index line, Index id);
  };

  Line walk(Lists& lines, Index line) {
    List& list = lines.lists[line];
    if (list.size != list.live) shed(lines, list);
    work_ += list.size;
    return {entries_.data(), {lines.ids.data() + list.start, static_cast<std::size_t>(list.size)}};
  }
  void shed(Lists& lines, List& list);

  std::vector<Entry> entries_;
  Lists rows_;
  Lists columns_;
  Index live_;
  std::int64_t work_ = 0;
};

}  // namespace tercet::lp::presolve
