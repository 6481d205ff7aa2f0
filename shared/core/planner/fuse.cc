// Each root goes to the earliest level at which its operands are ready. It may share that level
// with its newest operands by joining their kernel, if it needs them only at its own index or
// in its own row. Since only groups of one level ever merge, no merge can close a cycle.
#include "planner/fuse.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/arithmetic.h"
#include "kernels/kernel.h"
#include "kernels/row_kernel.h"
#include "planner/access.h"
#include "planner/postpone.h"

namespace tfdml {
namespace {

constexpr int kMaxGroupWeight = 400;
// A product repeats its epilogue many times over.
constexpr int kMaxProductWeight = 160;
constexpr size_t kMaxSiblingReductions = 3;
// A row kernel repeats its code for each element that a thread holds.
constexpr size_t kMaxRowReductions = 6;
constexpr int64_t kMaxRowElements = 32;
constexpr int64_t kMaxRowWeight = 4000;

// Levels are sparse until the end. Recurrent loops start a new phase, so that the two directions
// of a layer run side by side even if one has more work before it.
constexpr int64_t kPhase = 1 << 24;
// Variables are written last: nothing reads their old values later, and their updates batch.
constexpr int64_t kCommitLevel = INT64_MAX / 2;

struct Root {
  std::map<NodeId, Access> reads;  // Of stored nodes.
  int weight = 0;
  bool commits = false;
  int64_t level = 0;
  NodeId leader = 0;  // Union-find over groups.
  // Of the whole group, on its leader. So is `weight`, once merged.
  std::vector<NodeId> anchors;
  Access inner_access = Access::same_index();  // Of its members to each other.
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
      for (const auto& [read, access] : roots_[id].reads) {
        const auto* input = graph_[read].as<Input>();
        if (input == nullptr || roles_[read] == Role::root || !writers.contains(input->slot)) {
          continue;
        }
        const NodeId writer = writers.at(input->slot);
        const bool own_element = access.is_same_index() && leader(writer) == leader(id);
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
    int first_write_level = 0;
    for (size_t index = 0; index < leaders.size(); ++index) {
      const Root& root = roots_[leaders[index]];
      level += index > 0 && root.level != roots_[leaders[index - 1]].level ? 1 : 0;
      first_write_level = root.level < kCommitLevel ? level + 1 : first_write_level;
      schedule.group_of[leaders[index]] = static_cast<int>(index);
      schedule.groups.push_back(
          {.level = level, .anchors = root.anchors, .row_length = root.inner_access.row_length()});
    }

    std::vector<bool> stored(graph_.size());
    for (const Result& result : results_) {
      stored[result.node] = true;
    }
    for (const NodeId id : order_) {
      schedule.group_of[id] = schedule.group_of[leader(id)];
      for (const auto& [read, access] : roots_[id].reads) {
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
    postpone_reductions(graph_, first_write_level, schedule);
    return schedule;
  }

 private:
  void describe(NodeId id) {
    Root& root = roots_[id];
    root.leader = id;
    if (is_anchor(graph_[id])) {
      root.anchors = {id};
    }
    std::set<std::pair<NodeId, Access>> seen;
    collect_reads(root, id, Access::same_index(), seen);
  }

  void collect_reads(Root& root, NodeId id, Access access,
                     std::set<std::pair<NodeId, Access>>& seen) {
    const Node& node = graph_[id];
    root.weight += weight_of(node);
    access = access | Access::of_operands(graph_, node);
    for (const NodeId operand : node.operands) {
      if (roles_[operand] != Role::inlined) {
        Access& known = root.reads.try_emplace(operand, access).first->second;
        known = known | access;
        ++root.weight;
      } else if (seen.emplace(operand, access).second) {
        collect_reads(root, operand, access, seen);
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
      for (const auto& [read, access] : root.reads) {
        if (!root.commits || !access.is_same_index()) {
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

  bool can_share_rows(const std::vector<NodeId>& anchors, int weight, Access access) const {
    const auto reduces_the_rows = [&](NodeId id) {
      return Access::of_operands(graph_, graph_[id]) == access;
    };
    if (access.row_length() < 0 || anchors.empty() ||
        !std::ranges::all_of(anchors, reduces_the_rows)) {
      return false;
    }
    const int64_t elements = row_elements_per_thread(access.row_length());
    return anchors.size() <= kMaxRowReductions && elements <= kMaxRowElements &&
           weight * elements <= kMaxRowWeight;
  }

  bool try_merge(const std::set<NodeId>& leaders, Access access = Access::same_index()) {
    std::vector<NodeId> anchors;
    int weight = 0;
    for (const NodeId id : leaders) {
      anchors.insert(anchors.end(), roots_[id].anchors.begin(), roots_[id].anchors.end());
      weight += roots_[id].weight;
      access = access | roots_[id].inner_access;
    }
    const bool fits = access.is_same_index() ? can_share_kernel(anchors, weight)
                                             : can_share_rows(anchors, weight, access);
    if (leaders.size() == 1 || !fits) {
      return false;
    }
    const NodeId first = *leaders.begin();
    for (const NodeId id : leaders) {
      roots_[id].leader = first;
    }
    roots_[first].anchors = std::move(anchors);
    roots_[first].weight = weight;
    roots_[first].inner_access = access;
    return true;
  }

  void place(NodeId id) {
    Root& root = roots_[id];
    int64_t newest = root.commits ? kCommitLevel - 1 : -1;
    for (const auto& [read, access] : root.reads) {
      newest = roles_[read] == Role::root ? std::max(newest, roots_[read].level) : newest;
    }

    std::set<NodeId> leaders = {id};
    bool joinable = true;
    Access to_newest = Access::same_index();
    for (const auto& [read, access] : root.reads) {
      // A snapshot must be complete before anything overwrites its input.
      if (roles_[read] == Role::root && roots_[read].level == newest) {
        leaders.insert(leader(read));
        joinable = joinable && !graph_[read].is<Input>();
        to_newest = to_newest | access;
      }
    }
    root.level = joinable && try_merge(leaders, to_newest) ? newest : newest + 1;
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
      for (const auto& [read, access] : roots_[id].reads) {
        if (graph_[read].size == span && (access.is_same_index() || reduces)) {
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
