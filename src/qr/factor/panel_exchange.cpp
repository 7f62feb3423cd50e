#include "qr/factor/panel_exchange.hpp"

#include "parallel/agreement.hpp"

namespace tercet::qr {

PanelExchange::PanelExchange(const DistributedView& matrix, const Blocks& blocks, Backend& backend)
    : matrix_(matrix),
      blocks_(&blocks),
      backend_(&backend),
      steps_(blocks.is_shared() ? std::clamp<Index>(blocks.count() - 1, 0, blocks.panels()) : 0) {
  if (steps_ == 0) return;
  const Index width = std::min(blocks.widest(), matrix.diagonal());
  // One allocation, which the allocator keeps for the next call rather than giving its pages back.
  buffer_size_ = round_up((width + matrix.local.rows) * width, 8);
  agreed(matrix.grid->all(), [&] {
    storage_ =
        std::make_unique_for_overwrite<double[]>(std::min(buffer_count, steps_) * buffer_size_);
  });
}

std::optional<Index> PanelExchange::next() {
  if (all_started() || buffer(started_).transfer) return std::nullopt;
  return started_;
}

void PanelExchange::start_sending(const BlockReflector& reflector) {
  copy(reflector.t_transposed, t_in_buffer(started_));
  backend_->worker(0).read(reflector.v, v_in_buffer(started_));
  start();
}

void PanelExchange::start_receiving() { start(); }

void PanelExchange::start() {
  const View v = v_in_buffer(started_);
  const std::span message(t_in_buffer(started_).data, v.data + v.rows * v.columns);
  buffer(started_).transfer = matrix_.grid->across().start_broadcast(
      std::as_writable_bytes(message), blocks_->owner(started_));
  ++started_;
}

Index PanelExchange::poll() {
  for (Buffer& each : buffers_) {
    if (each.transfer && each.transfer->done()) each.transfer.reset();
  }
  const auto is_here = [&](Index step) { return blocks_->is_mine(step) || !buffer(step).transfer; };
  while (present_ < started_ && is_here(present_)) ++present_;
  return present_;
}

BlockReflector PanelExchange::received(Index step) {
  buffer(step).resident = backend_->attach(v_in_buffer(step));
  return {buffer(step).resident->view(), t_in_buffer(step)};
}

View PanelExchange::t_in_buffer(Index step) {
  const Index width = blocks_->columns(step).size();
  return {storage_.get() + step % buffer_count * buffer_size_, width, width, width};
}

View PanelExchange::v_in_buffer(Index step) {
  const Range columns = blocks_->columns(step);
  const Index rows = matrix_.rows.from(columns.begin).local_size();
  return {t_in_buffer(step).data + columns.size() * columns.size(), rows, columns.size(), rows};
}

}  // namespace tercet::qr
