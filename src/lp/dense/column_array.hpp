#pragma once

#include <hwy/aligned_allocator.h>
#include <omp.h>

#include <algorithm>
#include <new>
#include <span>
#include <vector>

#include "core/huge_pages.hpp"
#include "lp/model.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp::dense {

inline std::size_t rounded_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// A matrix by columns, each starting on a cache line. It is not initialised, so that the thread
/// that fills a column is the first to touch it.
template <class T>
class ColumnArray {
 public:
  ColumnArray(std::size_t rows, std::size_t columns)
      : stride_(rounded_up(rows, 64 / sizeof(T))),
        entries_(hwy::AllocateAligned<T>(stride_ * columns + 1)) {
    if (!entries_) throw std::bad_alloc();
    prefer_huge_pages(entries_.get(), stride_ * columns * sizeof(T));
  }

  [[nodiscard]] std::size_t stride() const { return stride_; }
  T* operator[](std::size_t j) { return entries_.get() + j * stride_; }
  const T* operator[](std::size_t j) const { return entries_.get() + j * stride_; }
  T* cleared(std::size_t j) { return std::fill_n((*this)[j], stride_, T{0}) - stride_; }

 private:
  std::size_t stride_;
  hwy::AlignedFreeUniquePtr<T[]> entries_;
};

/// Runs passes over columns on threads. Each thread takes the same columns in every pass, so they
/// stay in its cache and sums repeat exactly.
template <class T>
class ColumnPasses {
 public:
  ColumnPasses(Index rows, int threads) : rows_(rows), threads_(threads), sums_(rows, threads) {}

  /// Calls visit(k) for k below `count`; `depth` says how many columns' worth each call reads.
  template <class Visit>
  void each(Index count, Visit visit, Index depth = 1) const {
#pragma omp parallel for schedule(static) num_threads(team(std::int64_t{count} * depth))
    for (Index k = 0; k < count; ++k) visit(k);
  }

  /// Calls visit(k, sum), which adds to a vector with one entry a row. Returns the threads' total.
  template <class Visit>
  std::vector<double> sum(Index count, Visit visit, Index depth = 1) {
    const auto visit_all = [&](Index first, Index last, T* partial) {
      for (Index k = first; k < last; ++k) visit(k, partial);
    };
    return sum_of_shares(count, visit_all, depth);
  }

  /// The same with one call a thread, visit(first, last, sum).
  template <class Visit>
  std::vector<double> sum_of_shares(Index count, Visit visit, Index depth = 1) {
    const int threads = team(std::int64_t{count} * depth);
    const auto start = [=](std::int64_t share) {
      return static_cast<Index>(count * share / threads);
    };
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int share = 0; share < threads; ++share)
      visit(start(share), start(share + 1), sums_.cleared(share));
    std::vector<double> total(sums_[0], sums_[0] + rows_);
    for (int thread = 1; thread < threads; ++thread) {
      std::transform(total.begin(), total.end(), sums_[thread], total.begin(), std::plus{});
    }
    return total;
  }

 private:
  [[nodiscard]] int team(std::int64_t columns) const {
    constexpr std::int64_t entries_worth_a_thread = 20'000;
    return static_cast<int>(
        std::clamp<std::int64_t>(columns * rows_ / entries_worth_a_thread, 1, threads_));
  }

  Index rows_;
  int threads_;
  ColumnArray<T> sums_;
};

/// Collective: sums over the ranks, to the same bits on each.
inline void sum_alike(std::span<double> values, Communicator& ranks) {
  if (ranks.size() == 1) return;
  ranks.allreduce(values, Reduction::sum);
  ranks.broadcast(values);
}

}  // namespace tercet::lp::dense
