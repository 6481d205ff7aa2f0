#include "planner/postpone.h"

#include <algorithm>
#include <numeric>

namespace tfdml {
namespace {

constexpr int64_t kMaxLingeringBytes = 128 << 10;
constexpr int kNever = INT32_MAX;

void sort_by_level(Schedule& schedule) {
  std::vector<int> order(schedule.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) { return schedule.groups[index].level; });
  std::vector<Group> sorted;
  std::vector<int> new_index(order.size());
  for (const int index : order) {
    new_index[index] = static_cast<int>(sorted.size());
    sorted.push_back(std::move(schedule.groups[index]));
  }
  schedule.groups = std::move(sorted);
  for (int& index : schedule.group_of) {
    index = index < 0 ? index : new_index[index];
  }
}

// Reductions, and elementwise work on their results alone, which would otherwise hold them back.
std::vector<bool> find_movable(const Graph& graph, const Schedule& schedule) {
  std::vector<bool> movable;
  const auto is_reduced = [&](NodeId id) {
    return schedule.roles[id] == Role::root && movable[schedule.group_of[id]];
  };
  for (const Group& group : schedule.groups) {
    movable.push_back(group.anchors.empty()
                          ? !group.reads.empty() && std::ranges::all_of(group.reads, is_reduced)
                          : graph[group.anchors.front()].is<Reduce>());
  }
  return movable;
}

}  // namespace

void postpone_reductions(const Graph& graph, int first_write_level, Schedule& schedule) {
  std::vector<int> last_read(graph.size());
  for (const Group& group : schedule.groups) {
    for (const NodeId id : group.reads) {
      last_read[id] = group.level;
    }
  }

  // Readers come later in the schedule, so they have moved already.
  std::vector<int> first_read(graph.size(), kNever);
  const std::vector<bool> movable = find_movable(graph, schedule);
  for (size_t index = schedule.groups.size(); index-- > 0;) {
    Group& group = schedule.groups[index];
    if (movable[index]) {
      int latest = first_write_level - 1;
      for (const NodeId id : group.stores) {
        latest = std::min(latest, first_read[id] - 1);
      }
      for (const NodeId id : group.reads) {
        const bool may_linger =
            schedule.roles[id] == Role::given || graph[id].bytes() <= kMaxLingeringBytes;
        latest = may_linger ? latest : std::min(latest, last_read[id]);
      }
      group.level = std::max(group.level, latest);
    }
    for (const NodeId id : group.reads) {
      first_read[id] = std::min(first_read[id], group.level);
    }
  }
  sort_by_level(schedule);
}

}  // namespace tfdml
