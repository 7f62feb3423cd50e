// Factor's solves and updates.
#include "lp/factor/factor.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tercet::lp {
namespace {

constexpr ValuePair first_side = {1, 0};
constexpr ValuePair second_side = {0, 1};
constexpr std::int64_t cycles_per_nonzero = 5;

double first_of(double x) { return x; }
double first_of(ValuePair x) { return x[0]; }

template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::size_t word, std::uint64_t bits,
                                                const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(word * SlotSet::word_size + std::countr_zero(bits));
}

/// Zeroes the marked slots of one word that are `unwanted`, and returns the other marks.
template <class Value>
std::uint64_t without(SlotVector<Value>& x, Index word, std::uint64_t marks,
                      std::uint64_t unwanted) {
  for_each_bit(word, marks & unwanted, [&](std::size_t slot) { x.value[slot] = Value{}; });
  return marks & ~unwanted;
}

/// Calls visit(k, slot) for the k-th of the bits that select(word, marks) gives for the words that
/// have marks. Returns their number.
template <class Select, class Visit>
[[gnu::always_inline]] inline Index for_each_marked(const SlotSet& marked, Index slots,
                                                    SolveWork& work, const Select& select,
                                                    const Visit& visit) {
  const std::uint64_t* const words = marked.words();
  const Index count = SlotSet::words_for(slots);
  std::size_t visited = 0;
  std::int64_t cycles = count / 2;
  for (Index word = next_word(words, words, 0, count); word < count;
       word = next_word(words, words, word + 1, count)) {
    cycles += 25;
    for_each_bit(word, select(word, words[word]),
                 [&](std::size_t slot) { visit(visited++, slot); });
  }
  work.total += cycles + cycles_per_nonzero * static_cast<std::int64_t>(visited);
  return static_cast<Index>(visited);
}

/// A PackedVector's arrays, held in registers.
struct Places {
  explicit Places(PackedVector& vector) : index(vector.index.data()), value(vector.value.data()) {}

  void set(std::size_t k, Index i, double entry) const {
    index[k] = i;
    value[k] = entry;
  }

  Index* index;
  double* value;
};

}  // namespace

template <class Value>
void Factor::load_rows(SparseView rhs, Value unit, SlotVector<Value>& x) const {
  for (Index k = 0; k < rhs.size(); ++k) x.add(slot_of_row_[rhs.index[k]], unit * rhs.value[k]);
}

template <class Value>
void Factor::load_positions(SparseView rhs, Value unit, SlotVector<Value>& x) const {
  for (Index k = 0; k < rhs.size(); ++k) {
    const Index slot = slot_of_position_[rhs.index[k]];
    x.add(slot, unit * (rhs.value[k] * slots_[slot].inverse_pivot));
  }
}

/// Between the two triangles: keeps what an update needs.
template <class Value>
void Factor::save_half_solved(SlotVector<Value>& x, PackedVector& saved) {
  const Value* const values = x.value.data();
  const Places places(saved);
  const auto live = [&](Index word, std::uint64_t marks) {
    return x.marked.words()[word] = without(x, word, marks, retired_.words()[word]);
  };
  saved.count =
      for_each_marked(x.marked, lower_.slots(), work_, live, [=](std::size_t k, std::size_t slot) {
        places.set(k, static_cast<Index>(slot), first_of(values[slot]));
      });
  saved.drop_negligible();
}

/// Empties x, calling take(k, slot, value) for the k-th marked slot that is not `ignored`.
template <class Value, class Take>
[[gnu::always_inline]] inline Index Factor::unload(SlotVector<Value>& x, const SlotSet& ignored,
                                                   Take take) {
  Value* const values = x.value.data();
  const Slot* const slots = slots_.data();
  const auto wanted = [&](Index word, std::uint64_t marks) {
    x.marked.words()[word] = 0;
    return without(x, word, marks, ignored.words()[word]);
  };
  return for_each_marked(x.marked, lower_.slots(), work_, wanted,
                         [=](std::size_t k, std::size_t slot) {
                           take(k, slots[slot], std::exchange(values[slot], Value{}));
                         });
}

void Factor::add_to_right_side(SparseView term, double factor) { load_rows(term, factor, single_); }

void Factor::solve(SparseView rhs, PackedVector& result) {
  load_rows(rhs, 1.0, single_);
  solve_forward(lower_, single_, work_);
  finish_solve(result);
}

void Factor::solve_entering(SparseView column, PackedVector& result) {
  load_rows(column, 1.0, single_);
  solve_forward(lower_, single_, work_);
  save_half_solved(single_, spike_);
  finish_solve(result);
}

void Factor::finish_solve(PackedVector& result) {
  solve_backward(upper_, single_, work_);
  result.count =
      unload(single_, retired_, [places = Places(result)](std::size_t k, Slot slot, double x) {
        places.set(k, slot.position, x * slot.inverse_pivot);
      });
  result.drop_negligible();
}

void Factor::solve_entering(SparseView column, PackedVector& result, SparseView other,
                            std::span<double> other_result) {
  load_rows(column, first_side, pair_);
  load_rows(other, second_side, pair_);
  solve_forward(lower_, pair_, work_);
  save_half_solved(pair_, spike_);
  solve_backward(upper_, pair_, work_);
  const Places places(result);
  result.count = unload(pair_, retired_, [=](std::size_t k, Slot slot, ValuePair x) {
    x *= slot.inverse_pivot;
    places.set(k, slot.position, x[0]);
    other_result[k] = x[1];
  });
  result.drop_negligible(other_result.data());
}

void Factor::solve_transposed(SparseView rhs, PackedVector& result) {
  load_positions(rhs, 1.0, single_);
  finish_transposed_solve(discarded_, result);
}

void Factor::solve_leaving(Index position, PackedVector& result) {
  leaving_ = slot_of_position_[position];
  single_.add(leaving_, slots_[leaving_].inverse_pivot);
  finish_transposed_solve(row_eta_, result);
}

void Factor::finish_transposed_solve(PackedVector& half_solved, PackedVector& result) {
  solve_forward(upper_, single_, work_);
  save_half_solved(single_, half_solved);
  solve_backward(lower_, single_, work_);
  const Places places(result);
  result.count = unload(single_, appended_,
                        [=](std::size_t k, Slot slot, double x) { places.set(k, slot.row, x); });
  result.drop_negligible();
}

void Factor::solve_leaving(Index position, PackedVector& result, SparseView other,
                           PackedVector& other_result) {
  leaving_ = slot_of_position_[position];
  pair_.add(leaving_, first_side * slots_[leaving_].inverse_pivot);
  load_positions(other, second_side, pair_);
  solve_forward(upper_, pair_, work_);
  save_half_solved(pair_, row_eta_);
  solve_backward(lower_, pair_, work_);
  const Places places(result);
  const Places other_places(other_result);
  result.count = other_result.count =
      unload(pair_, appended_, [=](std::size_t k, Slot slot, ValuePair x) {
        places.set(k, slot.row, x[0]);
        other_places.set(k, slot.row, x[1]);
      });
  result.drop_negligible();
  other_result.drop_negligible();
}

// With z the leaving row of (U D)^-1, the rows of U combined by z / z_leaving vanish outside the
// leaving column. That combination is the new last row, and its product with the spike the new
// pivot, which must agree with the old pivot times the simplex pivot.
void Factor::update(double pivot) {
  const Slot old = slots_[leaving_];
  const double old_pivot = 1 / old.inverse_pivot;
  spike_.view().add_to(single_.value, 1);
  const double new_pivot = old_pivot * row_eta_.view().dot(single_.value);
  for (const Index slot : spike_.view().index) single_.value[slot] = 0;
  const double expected = old_pivot * pivot;
  inaccurate_ |= !(std::abs(new_pivot - expected) <= 1e-8 * std::abs(expected));
  const double inverse_pivot = 1 / (inaccurate_ ? expected : new_pivot);

  const Index slot = lower_.slots();
  lower_.append(row_eta_.view(), -old_pivot);
  upper_.append(spike_.view(), inverse_pivot);
  upper_.retire(leaving_);
  retired_.insert(leaving_);
  appended_.insert(slot);
  slots_[leaving_].inverse_pivot = 0;
  slots_[slot] = {-1, old.position, inverse_pivot};
  slot_of_position_[old.position] = slot;
  work_.total += 200 + 10 * (spike_.count + row_eta_.count);
}

// If the updates' cost for each solve grows evenly, the mean cost of an iteration is least when
// they have cost as much in all as the factorisation did.
bool Factor::worn() const {
  return inaccurate_ || lower_.slots() == capacity_ || work_.in_updates > factorisation_work_ ||
         std::ssize(lower_.border.slot) + std::ssize(upper_.border.slot) > most_update_entries_;
}

}  // namespace tercet::lp
