#pragma once

#include <atomic>

#include "cuda/qr/desk.hpp"
#include "cuda/qr/directory.hpp"

namespace tercet::qr::device {

/// Copies between host memory and wherever a view's columns are, on streams of its own.
class Courier {
 public:
  Courier(std::span<const gpu::Card> cards, const Directory& directory);

  void read(ConstView from, View host);
  void write(ConstView host, View to);

 private:
  const Directory& directory_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

/// Runs one task at a time, on all the sites that hold its columns at once. A call returns when its
/// work is done, so tasks of different workers need no events between them.
class Worker {
 public:
  Worker(std::span<const gpu::Card> cards, const Directory& directory);

  Courier& courier() { return courier_; }
  void with_panel(View panel, const Backend::PanelWork& work, Backend& cpu);
  void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down, const Poll& poll,
               Backend& cpu);
  /// Frees the buffers whose size follows the matrix's.
  void release_buffers();
  const Workload& workload() const { return workload_; }

 private:
  /// Given the reflector and a run's columns in one memory.
  using RunWork = std::function<void(PanelBackend&, const BlockReflector&, View, const Run&)>;
  struct Visit {
    const BlockReflector& h;
    View c;
    bool changes_c;
    const Poll& poll;
    Backend& cpu;
    RunWork work;
  };

  void visit_sites(const Visit& visit);
  void visit_cpu(const Visit& visit, std::span<const Run> runs);
  void visit_card(const Visit& visit, std::span<const Run> runs, int card);
  /// The part where it lies, if that is on the card, or else a copy in the buffer.
  View bring(ConstView part, int card, Lane& lane, BlockBuffer& buffer, Index most_rows) const;
  bool is_on_host(ConstView part) const;

  std::span<const gpu::Card> cards_;
  const Directory& directory_;
  Courier courier_;
  std::vector<std::unique_ptr<Desk>> desks_;
  Workload workload_;
};

}  // namespace tercet::qr::device
