#include "qr/restart/restart.hpp"

#include <utility>

#include "core/packing.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "qr/factor/orthogonal.hpp"

namespace tercet::qr {

Restart::Restart(Checkpoint& checkpoint, const Deadline& deadline, Communicator& ranks)
    : checkpoint_(checkpoint), deadline_(deadline), ranks_(ranks) {
  if (!checkpoint.resumes()) return;
  agreed(ranks, [&] {
    Unpacker state(checkpoint.state());
    state.get(is_forming_q_);
    for (std::optional<Saved>& part : saved_) {
      bool is_there = false;
      state.get(is_there);
      if (!is_there) continue;
      part.emplace();
      state.get(part->layout, part->notes);
    }
  });
}

Index Restart::saved_columns() const {
  const std::optional<Saved>& factors = saved_[static_cast<int>(Part::factors)];
  if (!factors) return 0;
  return is_forming_q_ ? std::min(factors->layout.rows, factors->layout.columns)
                       : std::ssize(factors->notes);
}

std::optional<Restart::Notes> Restart::keep(Part part, const DistributedView& matrix) {
  const int number = static_cast<int>(part);
  std::optional<Saved> found = std::exchange(saved_[number], std::nullopt);
  kept_[number] = {matrix, found ? found->notes : Notes()};
  if (!found) return std::nullopt;
  const StageTimer timer("checkpoint");
  if (matrix.grid != nullptr) restore_matrix(checkpoint_, number, found->layout, matrix);
  return std::move(found->notes);
}

void Restart::note(Part part, Notes notes) {
  std::optional<Kept>& kept = kept_[static_cast<int>(part)];
  kept = {kept ? kept->matrix : DistributedView(), std::move(notes)};
}

void Restart::rest() {
  if (!ranks_.any(wants_rest())) return;
  save();
  if (!ranks_.any(deadline_.passed())) return;
  throw AgreedError(Stopped("stopped before the work was complete{}",
                            is_on() ? "; run the same command to resume" : ""));
}

void Restart::save() {
  Packer state(is_forming_q_);
  for (const std::optional<Kept>& part : kept_) {
    state.put(part.has_value());
    if (part) state.put(layout_of(part->matrix), part->notes);
  }
  checkpoint_.save(state.bytes(), [&](const PutBlock& put) {
    for (int number = 0; number < part_count; ++number) {
      if (kept_[number]) save_matrix(kept_[number]->matrix, number, put);
    }
  });
}

/// Tau stands for the T factors, as it holds for any block size.
void Restart::note_reflectors(const Factorisation& qr) {
  const Axis diagonal = qr.matrix.columns.slice({0, qr.matrix.diagonal()});
  Matrix mine(diagonal.local_size(), 1);
  qr.copy_tau(mine.values().data());
  const Matrix tau = all_rows(mine, diagonal, qr.matrix.grid->across());
  const auto first = tau.values().begin();
  note(Part::factors, {first, first + qr.blocks.columns_before(qr.steps)});
}

Factorisation Restart::factor(const DistributedView& matrix, const Plan& plan, Backend& backend,
                              Use use, const Monitor& monitor) {
  if (!is_on()) return qr::factor(matrix, plan, backend, use, monitor);
  checkpoint_.expect_bytes(matrix.rows.size * matrix.columns.size * sizeof(double));
  Factorisation qr =
      partly_factored(matrix, plan, keep(Part::factors, matrix).value_or(Notes()), backend);
  while (!is_forming_q_ && !qr.is_complete()) {
    continue_factoring(qr, plan, backend, use, monitor, [this] { return wants_rest(); });
    note_reflectors(qr);
    if (!qr.is_complete()) rest();
  }
  return qr;
}

DistributedView Restart::form_q(Factorisation qr, Backend& backend) {
  is_forming_q_ = true;
  while (qr.steps > 0) {
    continue_forming_q(qr, backend, [this] { return wants_rest(); });
    if (qr.steps == 0) break;
    note_reflectors(qr);
    rest();
  }
  return qr::form_q(std::move(qr), backend);
}

}  // namespace tercet::qr
