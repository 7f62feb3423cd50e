#include "qr/factor/task_graph.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

namespace tercet::qr {
namespace {

/// The tasks in the order that they start when one runs at a time, as "P0 U0:1 ...".
std::string serial_order(Schedule schedule, Index blocks_a_side) {
  const Blocks blocks(blocks_a_side * 8, Axis{blocks_a_side * 8}, 8);
  TaskGraph graph(blocks, {.workers = 64, .schedule = schedule});
  std::string order;
  while (const auto task = graph.take()) {
    order += fmt::format(" {}{}", task->is_panel() ? 'P' : 'U', task->step);
    if (!task->is_panel()) order += fmt::format(":{}", task->first);
    graph.finish(*task);
  }
  EXPECT_TRUE(graph.done());
  return order.substr(1);
}

/// Runs the graph on a virtual clock, checking each task's place. Returns the time that it takes.
double simulate(const Blocks& blocks, Schedule schedule, std::size_t workers) {
  TaskGraph graph(blocks, {.workers = static_cast<int>(workers), .schedule = schedule});
  std::multimap<double, Task> running;
  std::vector<Index> applied(blocks.count());
  double now = 0;
  while (!graph.done()) {
    for (std::optional<Task> task; running.size() < workers && (task = graph.take());) {
      EXPECT_LT(task->step, graph.available() + (task->is_panel() ? 1 : 0));
      for (Index j = task->first; j <= task->last; ++j) EXPECT_EQ(applied[j], task->step);
      const double blocks_worth =
          task->is_panel() ? 1.25 : static_cast<double>(task->last - task->first + 1);
      running.emplace(now + blocks_worth * static_cast<double>(blocks.panel_rows(task->step)),
                      *task);
    }
    const auto [end, task] = *running.begin();
    running.erase(running.begin());
    now = end;
    for (Index j = task.first; j <= task.last; ++j) ++applied[j];
    graph.finish(task);
  }
  for (Index j = 0; j < blocks.count(); ++j)
    EXPECT_EQ(applied[j], std::min(j + 1, blocks.panels()));
  return now;
}

TEST(TaskGraph, FifoNeverLooksAhead) {
  EXPECT_EQ(serial_order(Schedule::fifo, 4), "P0 U0:1 U0:2 U0:3 P1 U1:2 U1:3 P2 U2:3 P3");
}

TEST(TaskGraph, PanelFirstLooksOnePanelAhead) {
  EXPECT_EQ(serial_order(Schedule::panel_first, 4), "P0 U0:1 P1 U0:2 U0:3 U1:2 P2 U1:3 U2:3 P3");
}

TEST(TaskGraph, DeepFeedsTheNearestPanel) {
  EXPECT_EQ(serial_order(Schedule::deep, 4), "P0 U0:1 P1 U0:2 U1:2 P2 U0:3 U1:3 U2:3 P3");
}

TEST(TaskGraph, SwitchStartsDeepAndEndsPanelFirst) {
  const std::string order = serial_order(Schedule::switching, 12);
  EXPECT_TRUE(order.starts_with("P0 U0:1 P1 U0:2 U1:2 P2 U0:3")) << order;
  EXPECT_TRUE(order.ends_with("P9 U8:10 U8:11 U9:10 P10 U9:11 U10:11 P11")) << order;
}

TEST(TaskGraph, CriticalPathRunsDiagonally) {
  EXPECT_EQ(serial_order(Schedule::critical_path, 5),
            "P0 U0:1 U0:2 P1 U0:3 U1:2 U0:4 U1:3 P2 U1:4 U2:3 U2:4 P3 U3:4 P4");
}

TEST(TaskGraph, EveryOrderRespectsTheDependences) {
  for (const auto& [name, schedule] : named_schedules) {
    for (const std::size_t workers : {1, 2, 5}) {
      SCOPED_TRACE(name);
      simulate(Blocks(1000, Axis{333}, 16), schedule, workers);
      simulate(Blocks(100, Axis{3001}, 16), schedule, workers);
    }
  }
}

TEST(TaskGraph, NoPublishedOrderBeatsTheCriticalPathOnAVirtualClock) {
  for (const Index size : {1920, 4800, 9600}) {
    const Blocks blocks(size, Axis{size}, 96);
    for (const std::size_t workers : {2, 4, 8, 16, 32}) {
      const double ours = simulate(blocks, Schedule::critical_path, workers);
      for (const auto& [name, schedule] : named_schedules) {
        EXPECT_LT(ours, 1.01 * simulate(blocks, schedule, workers))
            << name << ", " << size << " on " << workers;
      }
    }
  }
}

TEST(TaskGraph, UpdatesWaitForOtherRanksPanels) {
  const Blocks blocks(32, Axis{32, 8, 2, 1}, 8);
  TaskGraph graph(blocks, {});
  EXPECT_EQ(graph.take(), std::nullopt);
  graph.arrive(0);
  EXPECT_EQ(graph.take(), (Task{0, 1, 1}));
  graph.finish({0, 1, 1});
  EXPECT_EQ(graph.take(), (Task{1, 1, 1}));
  EXPECT_FALSE(graph.is_retired(0));
}

}  // namespace
}  // namespace tercet::qr
