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
bool is_kept(double x) { return std::abs(x) > negligible; }

/// Appends to a PackedVector with the count held in a register, which a store could otherwise
/// alias.
class Packer {
 public:
  explicit Packer(PackedVector& target)
      : target_(target), index_(target.index.data()), value_(target.value.data()) {}
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer() { target_.count = static_cast<Index>(count_); }

  void push(Index index, double value) {
    index_[count_] = index;
    value_[count_] = value;
    count_ += static_cast<std::size_t>(is_kept(value));
  }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  PackedVector& target_;
  Index* index_;
  double* value_;
  std::size_t count_ = 0;
};

template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::size_t word, std::uint64_t bits,
                                                const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(word * SlotSet::word_size + std::countr_zero(bits));
}

/// Calls visit(slot) for the bits that select(word, marks) gives for each word that has marks.
/// Returns the counted work.
template <class Select, class Visit>
[[gnu::always_inline]] inline std::int64_t for_each_marked(const SlotSet& marked, Index slots,
                                                           const Select& select,
                                                           const Visit& visit) {
  const std::uint64_t* const words = marked.words();
  const std::size_t count = SlotSet::words_for(slots);
  auto cycles = static_cast<std::int64_t>(count);
  for (std::size_t word = 0; word < count; ++word) {
    if (words[word] == 0) continue;
    cycles += 20;
    for_each_bit(word, select(word, words[word]), [&](std::size_t slot) {
      visit(slot);
      cycles += cycles_per_nonzero;
    });
  }
  return cycles;
}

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

/// Between the two triangles: clears the retired slots, and keeps what an update needs.
template <class Value>
void Factor::save_half_solved(SlotVector<Value>& x, PackedVector& saved) {
  Value* const values = x.value.data();
  Packer packer(saved);
  const auto live = [&](std::size_t word, std::uint64_t marks) {
    const std::uint64_t dead = marks & retired_.words()[word];
    for_each_bit(word, dead, [&](std::size_t slot) { values[slot] = Value{}; });
    return x.marked.words()[word] = marks ^ dead;
  };
  work_.total += for_each_marked(x.marked, lower_.slots(), live, [&](std::size_t slot) {
    packer.push(static_cast<Index>(slot), first_of(values[slot]));
  });
}

template <class Value, class Take>
[[gnu::always_inline]] inline void Factor::unload(SlotVector<Value>& x, const Take& take) {
  Value* const values = x.value.data();
  const Slot* const slots = slots_.data();
  const auto unmark = [&](std::size_t word, std::uint64_t) {
    return std::exchange(x.marked.words()[word], 0);
  };
  work_.total += for_each_marked(x.marked, lower_.slots(), unmark, [&](std::size_t slot) {
    take(slots[slot], std::exchange(values[slot], Value{}));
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
  Packer packer(result);
  unload(single_,
         [&](const Slot& slot, double x) { packer.push(slot.position, x * slot.inverse_pivot); });
}

void Factor::solve_entering(SparseView column, PackedVector& result, SparseView other,
                            std::span<double> other_result) {
  load_rows(column, first_side, pair_);
  load_rows(other, second_side, pair_);
  solve_forward(lower_, pair_, work_);
  save_half_solved(pair_, spike_);
  solve_backward(upper_, pair_, work_);
  Packer packer(result);
  unload(pair_, [&](const Slot& slot, ValuePair x) {
    x *= slot.inverse_pivot;
    other_result[packer.count()] = x[1];
    packer.push(slot.position, x[0]);
  });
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
  drop_appended(single_);
  Packer packer(result);
  unload(single_, [&](const Slot& slot, double x) { packer.push(slot.row, x); });
}

void Factor::solve_leaving(Index position, PackedVector& result, SparseView other,
                           PackedVector& other_result) {
  leaving_ = slot_of_position_[position];
  pair_.add(leaving_, first_side * slots_[leaving_].inverse_pivot);
  load_positions(other, second_side, pair_);
  solve_forward(upper_, pair_, work_);
  save_half_solved(pair_, row_eta_);
  solve_backward(lower_, pair_, work_);
  drop_appended(pair_);
  Packer packer(result);
  Packer other_packer(other_result);
  unload(pair_, [&](const Slot& slot, ValuePair x) {
    packer.push(slot.row, x[0]);
    other_packer.push(slot.row, x[1]);
  });
}

/// Appended slots stand for no row of the basis.
template <class Value>
void Factor::drop_appended(SlotVector<Value>& x) const {
  std::uint64_t appended = ~std::uint64_t{0} << (size_ % SlotSet::word_size);
  for (Index word = size_ / SlotSet::word_size; word < SlotSet::words_for(lower_.slots()); ++word) {
    std::uint64_t& marks = x.marked.words()[word];
    for_each_bit(word, marks & appended, [&](std::size_t slot) { x.value[slot] = Value{}; });
    marks &= ~std::exchange(appended, ~std::uint64_t{0});
  }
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
  slots_[leaving_].inverse_pivot = 0;
  slots_[slot] = {-1, old.position, inverse_pivot};
  slot_of_position_[old.position] = slot;
  work_.total += 200 + 10 * (spike_.count + row_eta_.count);
}

// If the updates' cost for each solve grows evenly, the mean cost of an iteration is least when
// they have cost as much in all as the factorisation did.
bool Factor::worn() const {
  return inaccurate_ || lower_.slots() == capacity_ || work_.in_updates > factorisation_work_;
}

}  // namespace tercet::lp
