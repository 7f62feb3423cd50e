#include "cuda/qr/worker.hpp"

#include "qr/factor/plan.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr::device {
namespace {

void copy_unless_same(ConstView from, View to) {
  if (from.data != to.data) copy(from, to);
}

/// A run's columns of `whole`, side by side.
Matrix columns_of_run(ConstView whole, const Run& run) {
  Matrix some(whole.rows, run.columns.columns);
  Index first = 0;
  for (const Range place : run.places) {
    copy(whole.column_block(place), some.view().column_block({first, first + place.size()}));
    first += place.size();
  }
  return some;
}

void place_run(ConstView some, const Run& run, View whole) {
  Index first = 0;
  for (const Range place : run.places) {
    copy(some.column_block({first, first + place.size()}), whole.column_block(place));
    first += place.size();
  }
}

}  // namespace

Courier::Courier(std::span<const gpu::Card> cards, const Directory& directory)
    : directory_(directory) {
  for (const gpu::Card& card : cards) {
    lanes_.push_back(std::make_unique<Lane>(card, "copies", gpu::Stream::Priority::high));
  }
}

void Courier::read(ConstView from, View host) {
  for (const Run& run : directory_.runs(from)) {
    run.for_places([&](Range place, View columns) {
      run.is_resident ? lanes_[run.site]->read(columns, host.column_block(place))
                      : copy_unless_same(columns, host.column_block(place));
    });
  }
}

void Courier::write(ConstView host, View to) {
  for (const Run& run : directory_.runs(to)) {
    run.for_places([&](Range place, View columns) {
      run.is_resident ? lanes_[run.site]->write(host.column_block(place), columns)
                      : copy_unless_same(host.column_block(place), columns);
    });
    if (run.is_resident) lanes_[run.site]->wait();
  }
}

Worker::Worker(std::span<const gpu::Card> cards, const Directory& directory)
    : cards_(cards), directory_(directory), courier_(cards, directory) {
  for (const gpu::Card& card : cards) desks_.push_back(std::make_unique<Desk>(card));
}

void Worker::release_buffers() {
  for (std::size_t card = 0; card < cards_.size(); ++card) {
    desks_[card]->reflectors = BlockBuffer(cards_[card]);
    desks_[card]->visitors = BlockBuffer(cards_[card]);
  }
}

void Worker::with_panel(View panel, const Backend::PanelWork& work, Backend& cpu) {
  const Mirror* mirror = directory_.find(panel);
  (mirror == nullptr ? workload_.on_cpu : workload_.on_cards) += flops(panel.rows, panel.columns);
  if (mirror == nullptr) return cpu.with_panel(panel, work);
  const std::vector<Run> runs = mirror->runs(panel);
  const int card = std::max(runs.front().site, 0);
  Lane& lane = desks_[card]->urgent;
  const View there = bring(panel, card, lane, desks_[card]->visitors, mirror->host.rows);
  work(lane, there);
  for (const Run& run : runs) {
    if (run.columns.data == there.data) break;
    run.for_places([&](Range place, View columns) {
      run.is_resident ? lane.copy(there.column_block(place), columns)
                      : lane.read(there.column_block(place), columns);
    });
  }
  lane.wait();
}

void Worker::reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
                     const Poll& poll, Backend& cpu) {
  for (const Run& run : directory_.runs(c)) {
    (run.site == cpu_site ? workload_.on_cpu : workload_.on_cards) +=
        4 * static_cast<double>(c.rows * h.v.columns) * static_cast<double>(run.columns.columns);
  }
  if (down.size() == 1) {
    return visit_sites({h, c, true, poll, cpu,
                        [&](PanelBackend& site, const BlockReflector& here, View columns,
                            const Run&) { site.reflect(here, apply, columns, down, poll); }});
  }
  Matrix product(h.v.columns, c.columns);
  visit_sites({h, c, false, poll, cpu,
               [&](PanelBackend& site, const BlockReflector& here, View columns, const Run& run) {
                 place_run(site.cross_product(here.v, columns), run, product);
               }});
  sum_over(down, product);
  visit_sites({h, c, true, poll, cpu,
               [&](PanelBackend& site, const BlockReflector& here, View columns, const Run& run) {
                 site.finish_reflection(here, apply, columns_of_run(product, run), columns);
               }});
}

/// A thread to each site, since staging a copy keeps one busy.
void Worker::visit_sites(const Visit& visit) {
  std::vector<std::vector<Run>> by_site(cards_.size() + 1);
  for (Run& run : directory_.runs(visit.c)) by_site[run.site - cpu_site].push_back(std::move(run));
  std::erase_if(by_site, [](const std::vector<Run>& runs) { return runs.empty(); });
  for_parts(std::ssize(by_site), static_cast<int>(by_site.size()), [&](Index part) {
    const std::vector<Run>& runs = by_site[part];
    runs[0].site == cpu_site ? visit_cpu(visit, runs) : visit_card(visit, runs, runs[0].site);
  });
}

void Worker::visit_cpu(const Visit& visit, std::span<const Run> runs) {
  BlockReflector here = visit.h;
  Matrix copy_of_v;
  if (!is_on_host(here.v)) {
    copy_of_v = Matrix(here.v.rows, here.v.columns);
    courier_.read(here.v, copy_of_v);
    here.v = copy_of_v;
  }
  for (const Run& run : runs) {
    visit.cpu.with_panel(run.columns, [&](PanelBackend& site, View columns) {
      visit.work(site, here, columns, run);
    });
  }
}

void Worker::visit_card(const Visit& visit, std::span<const Run> runs, int card) {
  Desk& desk = *desks_[card];
  Lane& lane = visit.c.columns <= visit.h.v.columns ? desk.urgent : desk.bulk;
  const Index most_rows = directory_.find(visit.c)->host.rows;
  const BlockReflector here{bring(visit.h.v, card, lane, desk.reflectors, most_rows),
                            visit.h.t_transposed};
  // The card starts on what it has while the host stages the rest.
  for (const Run& run : runs) {
    if (run.is_resident) visit.work(lane, here, run.columns, run);
  }
  for (const Run& run : runs) {
    if (run.is_resident) continue;
    const View there = bring(run.columns, card, lane, desk.visitors, most_rows);
    visit.work(lane, here, there, run);
    if (visit.changes_c) lane.read(there, run.columns);
    if (visit.poll) visit.poll();
  }
  lane.wait(visit.poll);
}

View Worker::bring(ConstView part, int card, Lane& lane, BlockBuffer& buffer,
                   Index most_rows) const {
  const std::vector<Run> runs = directory_.runs(part);
  if (runs.size() == 1 && runs[0].is_resident && runs[0].site == card) return runs[0].columns;
  if (!buffer.fits(most_rows, part.columns)) lane.wait();
  const View there = buffer.take(part.rows, part.columns, most_rows);
  for (const Run& run : runs) {
    run.for_places([&](Range place, View columns) {
      run.is_resident ? lane.copy(columns, there.column_block(place))
                      : lane.write(columns, there.column_block(place));
    });
  }
  return there;
}

bool Worker::is_on_host(ConstView part) const {
  return std::ranges::none_of(directory_.runs(part), &Run::is_resident);
}

}  // namespace tercet::qr::device
