// Each root goes to the earliest level at which its operands are ready. It may share that level
// with its newest operands by joining their kernel, if it needs them only at its own index. Since
// only groups of one level ever merge, no merge can close a cycle.
#include "planner/fuse.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/arithmetic.h"
#include "kernels/kernel.h"

namespace tfdml {
namespace {

constexpr int kMaxGroupWeight = 400;
// A product repeats its epilogue many times over.
constexpr int kMaxProductWeight = 160;
constexpr size_t kMaxSiblingReductions = 3;

// Levels are sparse until the end. Recurrent loops start a new phase, so that the two directions
// of a layer run side by side even if one has more work before it.
constexpr int64_t kPhase = 1 << 24;
// Variables are written last: nothing reads their old values later, and their updates batch.
constexpr int64_t kCommitLevel = INT64_MAX / 2;

struct Root {
  // The stored nodes that it reads, and whether only at the index of the element being made.
  std::map<NodeId, bool> reads;
  int weight = 0;
  bool commits = false;
  int64_t level = 0;
  NodeId leader = 0;            // Union-find over groups.
  std::vector<NodeId> anchors;  // Of the whole group, on its leader. So is `weight`, once merged.
};

class Fuser {
 public:
  Fuser(const Graph& graph, const std::vector<Result>& results, std::vector<Role> roles)
      : graph_(graph), results_(results), roles_(std::move(roles)), roots_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (roles_[id] == Role::root) {
        order_.push_back(id);
        describe(id);
      }
    }
    mark_commits();
    for (const NodeId id : order_) {
      place(id);
    }
    merge_siblings();
  }

  // Variables that some kernel may read after, or while, another part of it overwrites them.
  std::set<NodeId> endangered_inputs() {
    std::unordered_map<int, NodeId> writers;
    for (const Result& result : results_) {
      if (result.in_place) {
        writers[result.slot] = result.node;
      }
    }
    std::set<NodeId> endangered;
    for (const NodeId id : order_) {
      for (const auto& [read, same_index] : roots_[id].reads) {
        const auto* input = graph_[read].as<Input>();
        if (input == nullptr || roles_[read] == Role::root || !writers.contains(input->slot)) {
          continue;
        }
        const NodeId writer = writers.at(input->slot);
        const bool own_element = same_index && leader(writer) == leader(id);
        if (roots_[id].level >= roots_[writer].level && !own_element) {
          endangered.insert(read);
        }
      }
    }
    return endangered;
  }

  Schedule schedule() {
    Schedule schedule{.roles = roles_, .group_of = std::vector<int>(graph_.size(), -1)};
    std::vector<NodeId> leaders;
    std::ranges::copy_if(order_, std::back_inserter(leaders),
                         [&](NodeId id) { return leader(id) == id; });
    std::ranges::stable_sort(leaders, {}, [&](NodeId id) { return roots_[id].level; });
    int level = 0;
    for (size_t index = 0; index < leaders.size(); ++index) {
      const Root& root = roots_[leaders[index]];
      level += index > 0 && root.level != roots_[leaders[index - 1]].level ? 1 : 0;
      schedule.group_of[leaders[index]] = static_cast<int>(index);
      schedule.groups.push_back({.level = level, .anchors = root.anchors});
    }

    std::vector<bool> stored(graph_.size());
    for (const Result& result : results_) {
      stored[result.node] = true;
    }
    for (const NodeId id : order_) {
      schedule.group_of[id] = schedule.group_of[leader(id)];
      for (const auto& [read, same_index] : roots_[id].reads) {
        if (roles_[read] == Role::given || leader(read) != leader(id)) {
          stored[read] = true;
          schedule.groups[schedule.group_of[id]].reads.push_back(read);
        }
      }
    }
    for (const NodeId id : order_) {
      if (stored[id]) {
        schedule.groups[schedule.group_of[id]].stores.push_back(id);
      }
    }
    return schedule;
  }

 private:
  void describe(NodeId id) {
    Root& root = roots_[id];
    root.leader = id;
    if (is_anchor(graph_[id])) {
      root.anchors = {id};
    }
    std::set<std::pair<NodeId, bool>> seen;
    collect_reads(root, id, /*same_index=*/true, seen);
  }

  void collect_reads(Root& root, NodeId id, bool same_index,
                     std::set<std::pair<NodeId, bool>>& seen) {
    const Node& node = graph_[id];
    root.weight += weight_of(node);
    same_index = same_index && node.is<Elementwise, Copy>();
    for (const NodeId operand : node.operands) {
      if (roles_[operand] != Role::inlined) {
        root.reads.try_emplace(operand, true).first->second &= same_index;
        ++root.weight;
      } else if (seen.emplace(operand, same_index).second) {
        collect_reads(root, operand, same_index, seen);
      }
    }
  }

  // Elementwise roots that serve only variable updates are part of those updates.
  void mark_commits() {
    std::vector<bool> needed_earlier(graph_.size());
    for (const Result& result : results_) {
      needed_earlier[result.node] = !result.in_place;
    }
    for (auto id = order_.rbegin(); id != order_.rend(); ++id) {
      Root& root = roots_[*id];
      const auto* scatter = graph_[*id].as<Scatter>();
      const bool elementwise = root.anchors.empty() && !graph_[*id].is<Input>();
      root.commits =
          scatter != nullptr ? scatter->into_variable : elementwise && !needed_earlier[*id];
      for (const auto& [read, same_index] : root.reads) {
        if (!root.commits || !same_index) {
          needed_earlier[read] = true;
        }
      }
    }
  }

  NodeId leader(NodeId id) {
    while (roots_[id].leader != id) {
      roots_[id].leader = roots_[roots_[id].leader].leader;
      id = roots_[id].leader;
    }
    return id;
  }

  bool can_share_kernel(const std::vector<NodeId>& anchors, int weight) const {
    if (anchors.empty()) {
      return weight <= kMaxGroupWeight;
    }
    const Node& first = graph_[anchors.front()];
    if (const auto* reduce = first.as<Reduce>()) {
      const auto is_sibling = [&](NodeId id) {
        const auto* other = graph_[id].as<Reduce>();
        return other != nullptr && other->lines == reduce->lines && other->splits == reduce->splits;
      };
      return weight <= kMaxGroupWeight && anchors.size() <= kMaxSiblingReductions &&
             std::ranges::all_of(anchors, is_sibling);
    }
    return anchors.size() == 1 && !first.is<Scatter, DirectmlProduct>() &&
           weight <= kMaxProductWeight;
  }

  bool try_merge(const std::set<NodeId>& leaders) {
    std::vector<NodeId> anchors;
    int weight = 0;
    for (const NodeId id : leaders) {
      anchors.insert(anchors.end(), roots_[id].anchors.begin(), roots_[id].anchors.end());
      weight += roots_[id].weight;
    }
    if (leaders.size() == 1 || !can_share_kernel(anchors, weight)) {
      return false;
    }
    const NodeId first = *leaders.begin();
    for (const NodeId id : leaders) {
      roots_[id].leader = first;
    }
    roots_[first].anchors = std::move(anchors);
    roots_[first].weight = weight;
    return true;
  }

  void place(NodeId id) {
    Root& root = roots_[id];
    int64_t newest = root.commits ? kCommitLevel - 1 : -1;
    for (const auto& [read, same_index] : root.reads) {
      newest = roles_[read] == Role::root ? std::max(newest, roots_[read].level) : newest;
    }

    std::set<NodeId> leaders = {id};
    bool joinable = true;
    for (const auto& [read, same_index] : root.reads) {
      // A snapshot must be complete before anything overwrites its input.
      if (roles_[read] == Role::root && roots_[read].level == newest) {
        leaders.insert(leader(read));
        joinable = joinable && same_index && !graph_[read].is<Input>();
      }
    }
    root.level = joinable && try_merge(leaders) ? newest : newest + 1;
    if (graph_[id].is<Recurrence>()) {
      root.level = round_up(root.level + 1, kPhase);
    }
  }

  // Groups that go over the same memory in the same way do it in one pass. So do scalars.
  void merge_siblings() {
    constexpr NodeId kAnyScalar = -1;
    std::map<std::tuple<int64_t, int64_t, bool, NodeId>, NodeId> last_reader;
    for (const NodeId id : order_) {
      const Node& node = graph_[id];
      const bool reduces = node.is<Reduce>();
      if (!reduces && !roots_[leader(id)].anchors.empty()) {
        continue;
      }
      const auto join_reader_of = [&](NodeId read) {
        const auto [entry, is_new] =
            last_reader.try_emplace({roots_[id].level, node.size, reduces, read}, id);
        if (!is_new && !try_merge({leader(entry->second), leader(id)})) {
          entry->second = id;
        }
      };
      if (!reduces && node.size == 1) {
        join_reader_of(kAnyScalar);
      }
      const int64_t span = reduces ? graph_[node.operands[0]].size : node.size;
      for (const auto& [read, same_index] : roots_[id].reads) {
        if (graph_[read].size == span && (same_index || reduces)) {
          join_reader_of(read);
        }
      }
    }
  }

  const Graph& graph_;
  const std::vector<Result>& results_;
  std::vector<Role> roles_;
  std::vector<Root> roots_;
  std::vector<NodeId> order_;
};

}  // namespace

Schedule fuse(const Graph& graph, const std::vector<Result>& results) {
  std::vector<NodeId> nodes;
  nodes.reserve(results.size());
  for (const Result& result : results) {
    nodes.push_back(result.node);
  }
  std::vector<Role> roles = assign_roles(graph, nodes);
  while (true) {
    Fuser fuser(graph, results, roles);
    const std::set<NodeId> endangered = fuser.endangered_inputs();
    if (endangered.empty()) {
      return fuser.schedule();
    }
    for (const NodeId input : endangered) {
      roles[input] = Role::root;
    }
  }
}

}  // namespace tfdml
