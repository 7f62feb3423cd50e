#include "lp/saves.hpp"

#include <algorithm>

#include "core/packing.hpp"
#include "parallel/checkpoint/checkpoint.hpp"

namespace tercet::lp {

Saves::Saves(Checkpoint& checkpoint, Communicator& ranks) : checkpoint_(checkpoint) {
  if (!checkpoint.resumes()) {
    checkpoint.save({});  // records the identity, without which slots do not count
    return;
  }
  for (int number = 0; number < slots; ++number) {
    Bytes bytes;
    agreed_on_root(ranks, [&] { bytes = checkpoint.read_slot(number); });
    ranks.broadcast_resizing(bytes);
    if (!bytes.empty()) Unpacker(bytes).get(slots_[number].stage, slots_[number].content);
  }
}

int Saves::last_stage() const { return std::ranges::max_element(slots_, {}, &Slot::stage)->stage; }

void Saves::agree_on_failure(Communicator& ranks) const {
  if (checkpoint_.is_on()) failure_.agree(ranks);
}

std::span<const std::byte> SaveStage::saved(int slot) const {
  if (saves == nullptr || saves->slots_[slot].stage != stage) return {};
  return saves->slots_[slot].content;
}

bool SaveStage::are_on() const { return saves != nullptr && saves->checkpoint_.is_on(); }

bool Saver::is_due(bool stops) const {
  if (!stage_.are_on() || stage_.have_failed()) return false;
  return stops || since_save_.seconds() >= stage_.saves->checkpoint_.interval_after(save_seconds_);
}

void Saver::keep(const Bytes& content) {
  Saves& saves = *stage_.saves;
  const std::scoped_lock lock(saves.mutex_);
  const Stopwatch saving;
  saves.failure_.attempt(
      [&] { saves.checkpoint_.replace_slot(slot_, Packer(stage_.stage, content).bytes()); });
  saves.has_failed_ = saves.failure_.failed();
  save_seconds_ = saving.seconds();
  since_save_ = {};
}

}  // namespace tercet::lp
