#include "planner/plan.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/arithmetic.h"
#include "base/bounds_check.h"
#include "base/error.h"
#include "kernels/dispatch_builder.h"
#include "planner/arena.h"
#include "planner/directml_steps.h"
#include "planner/origins.h"

namespace tfdml {
namespace {

// Small enough that an allocator can usually find room, large enough to pack well.
constexpr int64_t kChunkBytes = int64_t{256} << 20U;
constexpr size_t kTensorAlignment = 16;

// A scatter from a variable back into it need not touch the other rows.
std::optional<NodeId> as_scatter_into_variable(Graph& graph, const Result& result) {
  const Node& node = graph[result.node];
  if (!result.in_place || !node.is<Scatter>()) {
    return std::nullopt;
  }
  const auto* base = graph[graph[node.operands[0]].operands[0]].as<Input>();
  if (base == nullptr || base->slot != result.slot) {
    return std::nullopt;
  }
  Scatter scatter = *node.as<Scatter>();
  scatter.into_variable = true;
  return graph.add({scatter, node.dtype, node.size, {node.operands[1], node.operands[2]}});
}

// Gives each result a node of its own, which a kernel can write straight into the result's slot.
std::vector<Result> with_own_nodes(Graph& graph, const std::vector<Result>& results) {
  std::vector<Result> own;
  std::unordered_set<NodeId> taken;
  for (Result result : results) {
    const Node& node = graph[result.node];
    const auto* input = node.as<Input>();
    if (node.size == 0 || (input != nullptr && input->slot == result.slot)) {
      continue;
    }
    graph.set_origin_of_new_nodes(graph.origin_of(result.node));
    // Two variables with equal updates would share one scatter node, so only the first gets it.
    const std::optional<NodeId> scatter = as_scatter_into_variable(graph, result);
    if (scatter && taken.insert(*scatter).second) {
      result.node = *scatter;
    } else if (result.in_place || node.is<Input, Literal, Splat, Iota, View>() ||
               !taken.insert(result.node).second) {
      result.node = graph.add_copy(result.node);
    }
    own.push_back(result);
  }
  return own;
}

class MemoryMap {
 public:
  MemoryMap(const Graph& graph, const Schedule& schedule, const std::vector<Result>& results,
            int slot_count, const PlanLimits& limits, Plan& plan)
      : graph_(graph), locations_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      if (schedule.roles[id] == Role::unused) {
        continue;
      }
      if (const auto* input = node.as<Input>()) {
        plan.slot_is_read[input->slot] = true;
        locations_[id].slot = schedule.roles[id] == Role::given ? input->slot : -1;
      } else if (node.is<Literal>()) {
        locations_[id] = {slot_count, append_literal(plan.constants, node)};
      } else if (node.is<Scatter>() && !node.as<Scatter>()->into_variable) {
        updated_by_[node.operands[0]] = id;
      }
    }
    for (const Result& result : results) {
      locations_[result.node] = {result.slot};
    }
    plan.chunk_bytes = place_temporaries(schedule, slot_count + 1, limits);
  }

  Location locate(const BufferUse& use) const {
    return use.original ? Location{graph_[use.node].as<Input>()->slot}
                        : locations_[owner(use.node)];
  }

 private:
  static uint32_t append_literal(std::vector<std::byte>& constants, const Node& node) {
    const size_t first = constants.size();
    constants.resize(first + round_up(static_cast<size_t>(node.bytes()), kTensorAlignment));
    std::byte* element = &constants[first];
    for (const Scalar value : node.as<Literal>()->values) {
      store_scalar(element, value, node.dtype);
      element += byte_width(node.dtype);
    }
    return static_cast<uint32_t>(first);
  }

  // A scatter and the copy that it updates are the same memory.
  NodeId owner(NodeId id) const {
    const auto found = updated_by_.find(id);
    return found == updated_by_.end() ? id : found->second;
  }

  std::vector<int64_t> place_temporaries(const Schedule& schedule, int first_slot,
                                         const PlanLimits& limits) {
    std::vector<Lifetime> lifetimes;
    std::unordered_map<NodeId, size_t> lifetime_of;
    const auto touch = [&](NodeId node, int level) {
      const NodeId id = owner(node);
      if (locations_[id].slot >= 0) {
        return;
      }
      const auto [entry, is_new] = lifetime_of.try_emplace(id, lifetimes.size());
      if (is_new) {
        lifetimes.push_back({graph_[id].bytes(), level, level});
      }
      lifetimes[entry->second].last_level = level;
    };
    for (const Group& group : schedule.groups) {
      std::ranges::for_each(group.stores, [&](NodeId id) { touch(id, group.level); });
      std::ranges::for_each(group.reads, [&](NodeId id) { touch(id, group.level); });
    }

    ArenaLayout layout = limits.separate_temporaries
                             ? separate_arena(lifetimes)
                             : pack_arena(lifetimes, std::min(kChunkBytes, limits.heap_bytes / 2));
    for (const auto& [id, index] : lifetime_of) {
      const ArenaPlace place = layout.places[index];
      locations_[id] = {first_slot + place.chunk, static_cast<uint32_t>(place.offset)};
    }
    return std::move(layout.chunk_bytes);
  }

  const Graph& graph_;
  std::vector<Location> locations_;
  std::unordered_map<NodeId, NodeId> updated_by_;
};

// TensorFlow's allocator would retry for seconds before it gave up on such a tensor.
void refuse_oversized(const Graph& graph, const Schedule& schedule, int64_t max_heap_bytes) {
  for (const Group& group : schedule.groups) {
    for (const NodeId id : group.stores) {
      if (graph[id].bytes() > max_heap_bytes) {
        fail(ErrorCode::resource_exhausted, "a tensor of ", graph[id].bytes(),
             " bytes is over this GPU's limit of ", max_heap_bytes, " bytes for one tensor");
      }
    }
  }
}

}  // namespace

// Windows resets a GPU that is busy for two seconds. No API tells a GPU's speed, but a card's own
// memory is a fair guide to it: speed grows about as its square, up to the largest cards.
PlanLimits plan_limits(const Adapter& adapter, const DeviceLimits& device) {
  // A fifth of a second at 100 GFLOP/s and 5 GB/s, as on a slow integrated GPU.
  constexpr double kSlowestSubmitCost = 1e9;
  constexpr double kLargestScale = 128;
  constexpr double kGigabyte = 1 << 30;
  const bool is_card = !adapter.integrated && !adapter.software;
  const double gigabytes = is_card ? static_cast<double>(adapter.memory_bytes) / kGigabyte : 0;
  const double scale = std::clamp(gigabytes * gigabytes / 4, 1.0, kLargestScale);
  return {static_cast<int64_t>(device.max_heap_bytes), kSlowestSubmitCost * scale};
}

Plan make_plan(Graph& graph, const std::vector<Result>& results, int slot_count,
               const PlanLimits& limits) {
  const std::vector<Result> own_results = with_own_nodes(graph, results);
  const Schedule schedule = fuse(graph, own_results);
  refuse_oversized(graph, schedule, limits.heap_bytes);

  Plan plan{.slot_is_read = std::vector<bool>(slot_count)};
  const MemoryMap memory(graph, schedule, own_results, slot_count, limits, plan);
  const auto locate = [&](const BufferUse& use) { return memory.locate(use); };
  DispatchBuilder builder(locate, limits.submit_cost);
  const int workspace_slot = slot_count + 1 + add_directml_workspace(graph, schedule, plan);
  std::vector<Kernel> level;
  for (int index = 0; index < std::ssize(schedule.groups); ++index) {
    const Group& group = schedule.groups[index];
    const auto loads = [&](NodeId id) {
      return schedule.roles[id] != Role::inlined && schedule.group_of[id] != index;
    };
    if (is_directml_step(graph, group)) {
      builder.add(directml_step(graph, group, locate, workspace_slot));
    } else {
      const Fusion fusion{group.anchors, group.stores, loads, group.row_length};
      level.push_back(generate_kernel(graph, fusion));
      level.back().origins = origins_of(graph, fusion);
    }
    if (index + 1 == std::ssize(schedule.groups) ||
        schedule.groups[index + 1].level != group.level) {
      builder.add_level(level);
      level.clear();
    }
  }
  plan.program = builder.finish();
  return plan;
}

}  // namespace tfdml
