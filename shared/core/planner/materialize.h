#pragma once

#include <vector>

#include "graph/graph.h"

namespace tfdml {

enum class Role : uint8_t {
  unused,
  given,    // In memory before the program starts.
  inlined,  // Computed again by each kernel that needs it.
  root,     // Computed once. It is stored unless all its users end up in its own kernel.
};

// Decides which nodes are worth computing only once. The results always are.
std::vector<Role> assign_roles(const Graph& graph, const std::vector<NodeId>& results);

// Roughly, the statements that a node adds to a shader.
int weight_of(const Node& node);

}  // namespace tfdml
