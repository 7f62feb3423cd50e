#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// The rows or the columns of a changing matrix, in one pool. A line that outgrows its
/// room moves to the end, and a full pool grows, so the caller carries on where it was.
template <class Item>
class Lines {
 public:
  void reset(Index lines, std::size_t expected_items) {
    extents_.assign(lines, {});
    if (pool_.size() < expected_items) grow_to(expected_items);
    used_ = 0;
  }

  /// Frees the pool until the next reset().
  void release() { pool_ = std::vector<Item>(); }

  [[nodiscard]] std::span<Item> operator[](Index line) {
    return {pool_.data() + extents_[line].start, static_cast<std::size_t>(length(line))};
  }
  [[nodiscard]] std::span<const Item> operator[](Index line) const {
    return {pool_.data() + extents_[line].start, static_cast<std::size_t>(length(line))};
  }
  [[nodiscard]] Index length(Index line) const { return extents_[line].length; }
  [[nodiscard]] std::span<Item> pool() { return pool_; }
  [[nodiscard]] std::size_t used() const { return used_; }

  /// Makes room for `extra` more items, which invalidates spans.
  void reserve(Index line, Index extra) {
    const Index wanted = length(line) + extra;
    if (wanted > extents_[line].room) allot(line, wanted + wanted / 2 + 2);
  }

  /// Moves a line to a place of exactly this size.
  void allot(Index line, Index room) {
    Extent& extent = extents_[line];
    extent.room = room;
    if (used_ + extent.room > pool_.size()) grow_to((used_ + extent.room) * 5 / 4);
    std::copy_n(pool_.data() + extent.start, extent.length, pool_.data() + used_);
    extent.start = used_;
    used_ += extent.room;
  }

  /// Appends to a line that has room.
  void push(Index line, Item item) { pool_[extents_[line].start + extents_[line].length++] = item; }

  /// Removes one of the line's items, moving the last into its place.
  void remove(Index line, Item& item) {
    item = pool_[extents_[line].start + --extents_[line].length];
  }

 private:
  void grow_to(std::size_t items) {
    pool_.reserve(items);  // resize() alone would double
    pool_.resize(items);
  }

  struct Extent {
    std::size_t start = 0;
    Index length = 0;
    Index room = 0;
  };

  std::vector<Extent> extents_;
  std::vector<Item> pool_;
  std::size_t used_ = 0;
};

/// Lines in doubly linked lists by their length. Each list is a ring through its own head node, so
/// that linking and unlinking need no branch.
class LengthLists {
 public:
  void reset(Index lines) {
    lines_ = lines;
    nodes_.resize(2 * static_cast<std::size_t>(lines) + 1);
    for (Index node = 0; node <= 2 * lines; ++node) nodes_[node] = {node, node};
  }

  void insert(Index line, Index length) {
    const Index head = lines_ + length;
    nodes_[line] = {head, nodes_[head].next};
    nodes_[nodes_[head].next].previous = line;
    nodes_[head].next = line;
  }

  void remove(Index line) {
    const Node node = nodes_[line];
    nodes_[node.previous].next = node.next;
    nodes_[node.next].previous = node.previous;
    nodes_[line] = {line, line};
  }

  void move(Index line, Index length) {
    remove(line);
    insert(line, length);
  }

  [[nodiscard]] Index first(Index length) const { return next(lines_ + length); }
  [[nodiscard]] Index next(Index line) const { return nodes_[line].next; }
  [[nodiscard]] bool is_line(Index node) const { return node < lines_; }

 private:
  struct Node {
    Index previous;
    Index next;
  };

  Index lines_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace tercet::lp
