#pragma once

#include <list>
#include <mutex>

#include "cuda/qr/mirror.hpp"

namespace tercet::qr::device {

/// The mirrors that exist now. Any thread may use it.
class Directory {
 public:
  using Entry = std::list<Mirror>::const_iterator;

  Entry add(Mirror mirror) {
    const std::scoped_lock hold(lock_);
    return mirrors_.insert(mirrors_.end(), std::move(mirror));
  }

  void remove(Entry entry) {
    const std::scoped_lock hold(lock_);
    mirrors_.erase(entry);
  }

  /// Null for an empty view, and for one that is not attached.
  const Mirror* find(ConstView part) const {
    const std::scoped_lock hold(lock_);
    const auto found =
        std::ranges::find_if(mirrors_, [&](const Mirror& each) { return each.holds(part.data); });
    return part.empty() || found == mirrors_.end() ? nullptr : &*found;
  }

  /// What is not attached is the CPU's.
  std::vector<Run> runs(ConstView part) const {
    if (const Mirror* mirror = find(part)) return mirror->runs(part);
    if (part.empty()) return {};
    const View whole{const_cast<double*>(part.data), part.rows, part.columns, part.stride};
    return {{cpu_site, false, whole, {{0, part.columns}}}};
  }

 private:
  mutable std::mutex lock_;
  std::list<Mirror> mirrors_;
};

}  // namespace tercet::qr::device
