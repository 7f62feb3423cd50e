#include <bit>
#include <vector>

#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// Finds the rows, or the columns, that are multiples of an earlier one, by hashing.
template <bool by_row>
class ParallelLines {
 public:
  explicit ParallelLines(WorkingModel& model)
      : matrix_(model.matrix),
        count_(by_row ? model.rows() : model.columns()),
        slots_(std::bit_ceil(2 * static_cast<std::size_t>(count_) + 2)),
        scattered_(by_row ? model.columns() : model.rows()) {}

  /// Calls merge(earlier, later, ratio) where later = ratio * earlier. It may remove either.
  template <class Merge>
  void for_each_pair(Merge merge) {
    for (Index later = 0; later < count_; ++later) {
      if (size(later) == 0) continue;
      Slot& slot = slot_for(hash(later));
      if (slot.line >= 0 && size(slot.line) == size(later)) {
        if (const auto factor = ratio(slot.line, later)) merge(slot.line, later, *factor);
      }
      if (slot.line < 0 || size(slot.line) == 0) slot.line = later;
    }
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    Index line = -1;
  };

  [[nodiscard]] Index size(Index k) const {
    return by_row ? matrix_.row_size(k) : matrix_.column_size(k);
  }
  Line line(Index k) { return by_row ? matrix_.row(k) : matrix_.column(k); }
  static Index place(const Entry& entry) { return by_row ? entry.column : entry.row; }

  /// Depends on neither the entries' order nor their scale: the pattern is hashed, and so is the
  /// quotient of two weighted sums of the values, rounded to single precision.
  std::uint64_t hash(Index k) {
    std::uint64_t pattern = 0;
    double signed_sum = 0;
    double absolute_sum = 0;
    for (const Entry& entry : line(k)) {
      std::uint64_t mixed = (static_cast<std::uint64_t>(place(entry)) + 1) * golden_ratio;
      mixed = (mixed ^ (mixed >> 32)) * golden_ratio;
      pattern += mixed;
      signed_sum += entry.value * static_cast<double>(static_cast<std::int64_t>(mixed >> 40));
      absolute_sum += std::abs(entry.value);
    }
    const auto shape = static_cast<float>(std::abs(signed_sum) / absolute_sum);
    return (pattern ^ std::bit_cast<std::uint32_t>(shape)) * golden_ratio;
  }

  Slot& slot_for(std::uint64_t key) {
    const auto tag = static_cast<std::uint32_t>(key);
    for (std::size_t at = key >> 32;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.line < 0) slot.tag = tag;
      if (slot.tag == tag) return slot;
    }
  }

  std::optional<double> ratio(Index earlier, Index later) {
    const Line first = line(earlier);
    const Line second = line(later);
    for (const Entry& entry : first) scattered_[place(entry)] = entry.value;
    const double factor = second[0].value / scattered_[place(second[0])];
    bool parallel = true;
    for (const Entry& entry : second) {
      const double error = entry.value - factor * scattered_[place(entry)];
      parallel = parallel && std::abs(error) <= 1e-14 * std::abs(entry.value);
    }
    for (const Entry& entry : first) scattered_[place(entry)] = 0;
    return parallel ? std::optional(factor) : std::nullopt;
  }

  LinkedMatrix& matrix_;
  Index count_;
  std::vector<Slot> slots_;
  std::vector<double> scattered_;
};

bool can_rest_at_zero(Interval bounds) {
  return bounds.is_free() || bounds.lower == 0 || bounds.upper == 0;
}

}  // namespace

void Reducer::merge_parallel_rows() {
  ParallelLines<true>(model).for_each_pair([&](Index kept, Index removed, double ratio) {
    Interval bounds = model.row_bounds(kept);
    const Tightened tightened = tighten(bounds, model.row_bounds(removed) / ratio);
    history.steps.emplace_back(ParallelRow{kept, removed, ratio, tightened});
    model.remove_row(removed);
    model.set_row_bounds(kept, bounds);
  });
}

void Reducer::merge_parallel_columns() {
  ParallelLines<false>(model).for_each_pair([&](Index earlier, Index later, double ratio) {
    const double excess = model.cost[later] - ratio * model.cost[earlier];
    if (std::abs(excess) <= 1e-14 * std::abs(model.cost[later])) {
      merge_columns(earlier, later, ratio);
    } else if (!fix_if_dominated(later, earlier, ratio)) {
      fix_if_dominated(earlier, later, 1 / ratio);
    }
  });
}

void Reducer::merge_columns(Index kept, Index removed, double ratio) {
  const Interval first = model.column_bounds(kept);
  const Interval second = model.column_bounds(removed);
  const Interval sum = first + ratio * second;
  // A free sum may end nonbasic at zero, and then both parts must be nonbasic there too.
  if (sum.is_free() && !(can_rest_at_zero(first) && can_rest_at_zero(second))) return;
  history.steps.emplace_back(ParallelColumn{kept, removed, ratio, first, second});
  model.remove_column(removed);
  model.set_column_bounds(kept, sum);
}

/// Column j is `ratio` times `other`. Moving x_j and making up for it with x_other leaves every row
/// as it is; where that pays and no bound of `other` can stop it, x_j goes all the way.
bool Reducer::fix_if_dominated(Index j, Index other, double ratio) {
  const double direction = model.cost[j] > ratio * model.cost[other] ? -1 : 1;
  const Interval own = model.column_bounds(j);
  if (!(direction > 0 ? own.has_upper() : own.has_lower())) return false;
  const Interval bounds = model.column_bounds(other);
  const bool rises = direction * ratio < 0;
  if (rises ? bounds.has_upper() : bounds.has_lower()) {
    if (!bounds.has_lower() || !bounds.has_upper()) return false;
    const Interval implied = model.implied_bounds(other);
    if (!(rises ? covers_upper(implied, bounds) : covers_lower(implied, bounds))) return false;
    model.set_column_bounds(
        other, rises ? Interval{bounds.lower, infinity} : Interval{-infinity, bounds.upper});
  }
  fix_column_towards(j, direction);
  return true;
}

}  // namespace tercet::lp::presolve
