#pragma once

#include <vector>

#include "plugin/flow_graph.h"

namespace tfdml {

struct Partition {
  static constexpr int kOutside = -1;

  std::vector<std::vector<int>> clusters;  // Members, in an order in which they can run.
  std::vector<int> cluster_of;
  // Members that the host can compute from shapes and host inputs.
  std::vector<bool> host_computable;
};

// Groups nodes into clusters such that replacing each by one node leaves no cycle.
Partition partition(const FlowGraph& graph, const ProtectedNames& names);

// Whether the lowering of `node` needs the value of its input `position`.
bool needs_on_host(const FlowNode& node, size_t position);

}  // namespace tfdml
