// The triangular solves. Each stage follows the marked slots while that is cheap, and turns to a
// sweep over all its entries, which has no branch to mispredict, once the vector has filled in.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lp/factor/packed_vector.hpp"
#include "lp/factor/triangle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/factor/triangle_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE::triangular {
namespace hn = hwy::HWY_NAMESPACE;

// Measured costs in cycles. A visit is mostly one mispredicted branch.
constexpr std::int64_t visit_cycles = 24;
constexpr std::int64_t marked_step_cycles = 4;
constexpr std::int64_t swept_step_cycles = 2;
constexpr std::int64_t link_cycles = 10;
constexpr Index word_size = SlotSet::word_size;

HWY_INLINE bool matters(double x) { return std::abs(x) > negligible; }
HWY_INLINE bool matters(ValuePair x) { return std::abs(x[0]) + std::abs(x[1]) > negligible; }

/// Calls visit(slot), in order, for the marked slots of one word that are among `wanted`. A visit
/// may mark slots further on, so the word is read again after each.
template <bool Ascending, class Visit>
HWY_INLINE void visit_word(const std::uint64_t* marks, Index word, std::uint64_t wanted,
                           const Visit& visit) {
  while (const std::uint64_t pending = marks[word] & wanted) {
    const int bit = Ascending ? std::countr_zero(pending) : 63 - std::countl_zero(pending);
    wanted &= ~(std::uint64_t{1} << bit);
    visit(word * word_size + bit);
  }
}

/// Marks exactly the nonzeros of the words that hold slots [first, last).
template <class Value>
void mark_nonzeros(SlotVector<Value>& x, Index first, Index last, SolveWork& work) {
  const hn::CappedTag<double, 8> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const auto* values = reinterpret_cast<const double*>(x.value.data());
  for (Index word = first / word_size; word < SlotSet::words_for(last); ++word) {
    std::uint64_t bits = 0;
    for (Index lane = 0; lane < word_size; lane += lanes) {
      const std::ptrdiff_t slot = word * word_size + lane;
      auto entries = hn::Zero(d);
      if constexpr (std::is_same_v<Value, double>) {
        entries = hn::LoadU(d, values + slot);
      } else {
        auto second = hn::Zero(d);
        hn::LoadInterleaved2(d, values + 2 * slot, entries, second);
        entries = hn::Add(hn::Abs(entries), hn::Abs(second));
      }
      std::uint8_t byte[8] = {};
      hn::StoreMaskBits(d, hn::Ne(entries, hn::Zero(d)), byte);
      bits |= std::uint64_t{byte[0]} << lane;
    }
    x.marked.words()[word] = bits;
  }
  work.total += (last - first) / 2;
}

/// Applies every step whose source is in [first, last).
template <bool Ascending, class Value>
void sweep(const StepLists& lists, Index first, Index last, Value* HWY_RESTRICT x) {
  constexpr std::ptrdiff_t way = Ascending ? 1 : -1;
  const Step* const steps = lists.steps.data();
  std::ptrdiff_t k = Ascending ? lists.start[first] : lists.start[last] - 1;
  Index left = lists.start[last] - lists.start[first];
  for (; left >= 4; left -= 4, k += 4 * way) {
    // Indices first: a load that follows a store may have to wait for the store's address.
    std::size_t source[4];
    std::size_t target[4];
    for (int n = 0; n < 4; ++n) {
      source[n] = steps[k + n * way].source;
      target[n] = steps[k + n * way].target;
    }
    for (int n = 0; n < 4; ++n) x[target[n]] -= steps[k + n * way].value * x[source[n]];
  }
  for (; left > 0; --left, k += way) x[steps[k].target] -= steps[k].value * x[steps[k].source];
}

/// One triangle's steps in one direction, applied to one vector.
template <bool Ascending, class Value>
class SparseStage {
 public:
  SparseStage(const Triangle& triangle, SlotVector<Value>& x, SolveWork& work)
      : lists_(Ascending ? triangle.by_column : triangle.by_row),
        first_(triangle.low),
        last_(triangle.high),
        x_(x),
        work_(work) {}

  void run() {
    const std::uint64_t* const occupied = lists_.occupied.words();
    const std::uint64_t* const marks = x_.marked.words();
    const Index first_word = first_ / word_size;
    const Index words = SlotSet::words_for(last_) - first_word;
    work_.total += words / 2;
    for (Index k = 0; k < words; ++k) {
      const Index word = first_word + (Ascending ? k : words - 1 - k);
      if ((marks[word] & occupied[word]) != 0) {
        if (!advance(word, std::popcount(marks[word] & occupied[word]))) return;
        continue;
      }
      const Index ahead = Ascending ? word + 1 : std::max(word - 3, 0);
      const auto meet = [&](Index n) HWY_ATTR { return marks[ahead + n] & occupied[ahead + n]; };
      if ((meet(0) | meet(1) | meet(2)) == 0) k += 3;
    }
  }

 private:
  [[nodiscard]] HWY_INLINE std::int64_t sweep_cycles(Index from, Index to) const {
    return swept_step_cycles * (lists_.start[to] - lists_.start[from]);
  }

  /// Follows the marks of one word, unless that has lately cost so much more than sweeping that the
  /// rest is better swept. Returns whether anything is left.
  HWY_INLINE bool advance(Index word, int sources) {
    const Index from = std::max(first_, word * word_size);
    const Index to = std::min(last_, (word + 1) * word_size);
    const Index rest_first = Ascending ? from : first_;
    const Index rest_last = Ascending ? last_ : to;
    const std::int64_t rest = sweep_cycles(rest_first, rest_last);
    regret_ -= sweep_cycles(from, to);
    if (8 * (regret_ + visit_cycles * sources) > rest + last_ - first_) {
      sweep<Ascending>(lists_, rest_first, rest_last, x_.value.data());
      mark_nonzeros(x_, rest_first, rest_last, work_);
      work_.total += rest;
      return false;
    }
    const std::int64_t spent = follow_marks(word, rest_first, rest_last);
    regret_ = std::max<std::int64_t>(0, regret_ + spent);
    work_.total += spent;
    return true;
  }

  HWY_INLINE std::int64_t follow_marks(Index word, Index rest_first, Index rest_last) {
    Value* const values = x_.value.data();
    std::uint64_t* const marks = x_.marked.words();
    const Step* const steps = lists_.steps.data();
    const Index long_list = word_size + (rest_last - rest_first) / 8;
    std::int64_t cycles = 0;
    visit_word<Ascending>(marks, word, lists_.occupied.words()[word], [&](Index slot) HWY_ATTR {
      const Value source = values[slot];
      if (!matters(source)) return;
      const Step* const end = steps + lists_.start[slot + 1];
      const Step* step = steps + lists_.start[slot];
      if (HWY_UNLIKELY(end - step > long_list)) {  // cheaper to mark afterwards
        sweep<true>(lists_, slot, slot + 1, values);
        mark_nonzeros(x_, rest_first, rest_last, work_);
        cycles += sweep_cycles(slot, slot + 1);
        return;
      }
      cycles += visit_cycles + marked_step_cycles * (end - step);
      do {
        values[step->target] -= step->value * source;
        SlotSet::insert(marks, step->target);
      } while (++step != end);
    });
    return cycles;
  }

  const StepLists& lists_;
  Index first_;
  Index last_;
  SlotVector<Value>& x_;
  SolveWork& work_;
  std::int64_t regret_ = 0;
};

template <bool Forward, class Value>
void solve_core(const DenseTriangle& core, SlotVector<Value>& x, SolveWork& work) {
  if (core.first() == core.last()) return;
  const std::uint64_t* const marks = x.marked.words();
  std::uint64_t any = marks[core.first() / word_size] >> (core.first() % word_size);
  for (Index word = core.first() / word_size + 1; word < SlotSet::words_for(core.last()); ++word) {
    any |= marks[word];
  }
  if (any == 0) return;
  constexpr int sides = std::is_same_v<Value, double> ? 1 : 2;
  work.total += core.solve(reinterpret_cast<double*>(x.value.data()), sides, Forward);
  mark_nonzeros(x, core.first(), core.last(), work);
}

/// Whether following the chains of the marked slots is cheaper than reading every appended row.
template <class Value>
bool chains_are_cheaper(const Triangle& triangle, const SlotVector<Value>& x) {
  const Border& border = triangle.border;
  std::int64_t allowance = (border.start.back() + visit_cycles * border.rows()) / 2;
  const Index words = SlotSet::words_for(triangle.slots());
  const std::uint64_t* const marks = x.marked.words();
  const std::uint64_t* const chained = border.chained.words();
  for (Index word = next_word(marks, chained, 0, words); word < words && allowance > 0;
       word = next_word(marks, chained, word + 1, words)) {
    for (std::uint64_t bits = marks[word] & chained[word]; bits != 0; bits &= bits - 1) {
      const Index slot = word * word_size + std::countr_zero(bits);
      allowance -= visit_cycles + link_cycles * border.chain[slot].length;
    }
  }
  return allowance > 0;
}

template <class Value>
std::int64_t forward_by_chains(const Triangle& triangle, SlotVector<Value>& x) {
  const Border& border = triangle.border;
  const std::uint64_t* const chained = border.chained.words();
  const Index words = SlotSet::words_for(triangle.slots());
  std::int64_t cycles = 0;
  for (Index word = next_word(x.marked.words(), chained, 0, words); word < words;
       word = next_word(x.marked.words(), chained, word + 1, words)) {
    visit_word<true>(x.marked.words(), word, chained[word], [&](Index slot) HWY_ATTR {
      const Value source = x.value[slot];
      if (!matters(source)) return;
      for (Index k = border.chain[slot].head; k >= 0; k = border.link[k].next) {
        x.add(border.link[k].row, -border.value[k] * source);
      }
      cycles += visit_cycles + link_cycles * border.chain[slot].length;
    });
  }
  return cycles;
}

template <class Value>
HWY_INLINE Value row_times(const Border& border, Index row, const Value* x) {
  const Index* const slot = border.slot.data();
  const double* const value = border.value.data();
  const std::ptrdiff_t end = border.start[row + 1];
  std::ptrdiff_t k = border.start[row];
  Value sum[4] = {};
  for (; k + 4 <= end; k += 4) {
    for (int lane = 0; lane < 4; ++lane) sum[lane] += value[k + lane] * x[slot[k + lane]];
  }
  for (; k < end; ++k) sum[0] += value[k] * x[slot[k]];
  return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

template <class Value>
std::int64_t forward_by_rows(const Triangle& triangle, SlotVector<Value>& x, SolveWork& work) {
  const Border& border = triangle.border;
  Value* const values = x.value.data();
  for (Index row = 0; row < border.rows(); ++row) {
    if (border.occupied.contains(triangle.size + row)) {
      values[triangle.size + row] -= row_times(border, row, values);
    }
  }
  mark_nonzeros(x, triangle.size, triangle.slots(), work);
  return border.start.back() * std::int64_t{3} / 2 + visit_cycles * border.rows();
}

template <bool Marking, class Value>
HWY_INLINE Index subtract_row(const Triangle& triangle, Index row_slot, SlotVector<Value>& x) {
  Value* HWY_RESTRICT const values = x.value.data();
  std::uint64_t* HWY_RESTRICT const marks = x.marked.words();
  const Value source = values[row_slot];
  if (!matters(source)) return 0;
  const Border& border = triangle.border;
  const Index* const slot = border.slot.data();
  const double* const value = border.value.data();
  const Index first = border.start[row_slot - triangle.size];
  const Index end = border.start[row_slot - triangle.size + 1];
  const auto subtract = [&](std::size_t target, double entry) HWY_ATTR {
    values[target] -= entry * source;
    if constexpr (Marking) SlotSet::insert(marks, static_cast<Index>(target));
  };
  std::ptrdiff_t k = first;
  for (; k + 4 <= end; k += 4) {
    const Index targets[] = {slot[k], slot[k + 1], slot[k + 2], slot[k + 3]};
    for (int n = 0; n < 4; ++n) subtract(targets[n], value[k + n]);
  }
  for (; k < end; ++k) subtract(slot[k], value[k]);
  return end - first + visit_cycles / swept_step_cycles;
}

/// Marks as it goes until that has cost more than marking the whole vector afterwards.
template <class Value>
std::int64_t backward_border(const Triangle& triangle, SlotVector<Value>& x, SolveWork& work) {
  const SlotSet& occupied = triangle.border.occupied;
  std::int64_t steps = 0;
  Index done = triangle.slots();
  for (Index word = SlotSet::words_for(done) - 1; word >= triangle.size / word_size; --word) {
    visit_word<false>(x.marked.words(), word, occupied.words()[word], [&](Index slot) HWY_ATTR {
      if (steps > triangle.size / 4) return;
      steps += subtract_row<true>(triangle, slot, x);
      done = slot;
    });
  }
  if (steps <= triangle.size / 4) return marked_step_cycles * steps;
  for (Index slot = done - 1; slot >= triangle.size; --slot) {
    if (occupied.contains(slot)) steps += subtract_row<false>(triangle, slot, x);
  }
  mark_nonzeros(x, 0, triangle.slots(), work);
  return swept_step_cycles * steps;
}

HWY_INLINE void count_update_work(std::int64_t cycles, SolveWork& work) {
  work.total += cycles;
  work.in_updates += cycles;
}

template <class Value>
void forward(const Triangle& triangle, SlotVector<Value>& x, SolveWork& work) {
  SparseStage<true, Value>(triangle, x, work).run();
  solve_core<true>(triangle.core, x, work);
  if (triangle.border.slot.empty()) return;
  count_update_work(chains_are_cheaper(triangle, x) ? forward_by_chains(triangle, x)
                                                    : forward_by_rows(triangle, x, work),
                    work);
}

template <class Value>
void backward(const Triangle& triangle, SlotVector<Value>& x, SolveWork& work) {
  if (!triangle.border.slot.empty()) count_update_work(backward_border(triangle, x, work), work);
  solve_core<false>(triangle.core, x, work);
  SparseStage<false, Value>(triangle, x, work).run();
}

}  // namespace tercet::lp::HWY_NAMESPACE::triangular

namespace tercet::lp::HWY_NAMESPACE {
void forward_one(const Triangle& triangle, SlotVector<double>& x, SolveWork& work) {
  triangular::forward(triangle, x, work);
}
void forward_two(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work) {
  triangular::forward(triangle, x, work);
}
void backward_one(const Triangle& triangle, SlotVector<double>& x, SolveWork& work) {
  triangular::backward(triangle, x, work);
}
void backward_two(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work) {
  triangular::backward(triangle, x, work);
}
}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(forward_one);
HWY_EXPORT(forward_two);
HWY_EXPORT(backward_one);
HWY_EXPORT(backward_two);

void solve_forward(const Triangle& triangle, SlotVector<double>& x, SolveWork& work) {
  HWY_DYNAMIC_DISPATCH(forward_one)(triangle, x, work);
}

void solve_forward(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work) {
  HWY_DYNAMIC_DISPATCH(forward_two)(triangle, x, work);
}

void solve_backward(const Triangle& triangle, SlotVector<double>& x, SolveWork& work) {
  HWY_DYNAMIC_DISPATCH(backward_one)(triangle, x, work);
}

void solve_backward(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work) {
  HWY_DYNAMIC_DISPATCH(backward_two)(triangle, x, work);
}

}  // namespace tercet::lp
#endif
