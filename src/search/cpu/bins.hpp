#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/page_buffer.hpp"

namespace tercet::search {

/// Records that threads sort into bins as they make them, in pages from one pool of fixed size.
/// Once the pool is used up, further records are lost and overflowed() is true.
template <class Record>
class Bins {
  static constexpr std::size_t page_records = 256;

 public:
  static constexpr std::size_t page_bytes = page_records * sizeof(Record);

  /// One thread's way in.
  class alignas(64) Writer {
   public:
    void add(std::size_t bin, Record record) {
      std::size_t& next = next_[bin];
      if (next % page_records == 0) next = bins_->start_page(next);
      records_[next++] = record;
    }

   private:
    friend Bins;
    Bins* bins_ = nullptr;
    Record* records_ = nullptr;
    std::vector<std::size_t> next_;  // by bin: where its next record goes; 0 if it has none
  };

  Bins(std::size_t bytes, int threads) : writers_(threads) { reserve(bytes); }

  /// Forgets all records.
  void reserve(std::size_t bytes) {
    pool_ = {};
    page_before_.resize(bytes / sizeof(Record) / page_records + 1);
    // Each thread has a page after the others for what overflows.
    pool_ = PageBuffer((page_before_.size() + writers_.size()) * page_records * sizeof(Record));
  }

  std::size_t bytes() const { return page_before_.size() * page_records * sizeof(Record); }

  void reset(std::size_t bins) {
    pages_used_ = 1;
    for (Writer& writer : writers_) {
      writer.bins_ = this;
      writer.records_ = pool_.as<Record>().data();
      writer.next_.assign(bins, 0);
    }
  }

  Writer& writer(int thread) { return writers_[thread]; }
  bool overflowed() const { return pages_used_ > page_before_.size(); }
  double fullness() const {
    return static_cast<double>(pages_used_) / static_cast<double>(page_before_.size());
  }

  /// Calls visit(record) for a bin's records, in no particular order.
  template <class Visit>
  void for_each(std::size_t bin, Visit visit) const {
    const Record* records = pool_.as<Record>().data();
    for (const Writer& writer : writers_) {
      for (std::size_t end = writer.next_[bin]; end != 0;) {
        const std::size_t page = (end - 1) / page_records;
        const std::size_t next_end = page_before_[page] * page_records;
        if (next_end != 0) __builtin_prefetch(records + next_end - page_records);
        for (std::size_t i = page * page_records; i < end; ++i) visit(records[i]);
        end = next_end;
      }
    }
  }

 private:
  std::size_t start_page(std::size_t last_end) {
    const std::size_t page = pages_used_++;
    if (page >= page_before_.size())
      return (page_before_.size() + omp_get_thread_num()) * page_records;
    page_before_[page] = last_end / page_records;
    return page * page_records;
  }

  PageBuffer pool_;
  std::vector<std::uint32_t> page_before_;  // by page: one more than the bin's page before, or 0
  std::atomic<std::size_t> pages_used_ = 1;
  std::vector<Writer> writers_;
};

/// A counting sort of one bin into `sorted` by slot_of(record), which is below `slots`. Slot s
/// then runs from starts[s] to starts[s + 1].
template <class Record, class SlotOf>
void sort_bin(const Bins<Record>& bins, std::size_t bin, std::size_t slots, SlotOf slot_of,
              std::vector<Record>& sorted, std::vector<std::uint32_t>& starts) {
  starts.assign(slots + 2, 0);
  bins.for_each(bin, [&](const Record& record) { ++starts[slot_of(record) + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (sorted.size() < starts.back()) sorted.resize(starts.back());
  bins.for_each(bin, [&](const Record& record) { sorted[starts[slot_of(record) + 1]++] = record; });
}

}  // namespace tercet::search
