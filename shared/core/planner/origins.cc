#include "planner/origins.h"

#include <unordered_set>

namespace tfdml {

std::vector<int> origins_of(const Graph& graph, const Fusion& fusion) {
  std::vector<NodeId> computed = fusion.anchors;
  computed.insert(computed.end(), fusion.stores.begin(), fusion.stores.end());
  std::unordered_set<NodeId> seen_nodes(computed.begin(), computed.end());
  std::unordered_set<int> seen_origins;
  std::vector<int> origins;
  for (size_t index = 0; index < computed.size(); ++index) {
    const NodeId id = computed[index];
    // Ops share their constants and inputs, so these say nothing about the kernel.
    if (!graph[id].is<Input, Splat>() && seen_origins.insert(graph.origin_of(id)).second) {
      origins.push_back(graph.origin_of(id));
    }
    for (const NodeId operand : graph[id].operands) {
      if (!fusion.loads(operand) && seen_nodes.insert(operand).second) {
        computed.push_back(operand);
      }
    }
  }
  return origins;
}

}  // namespace tfdml
