// Runs primitives on the host, for shape arithmetic and constant folding.
#pragma once

#include <functional>
#include <vector>

#include "graph/graph.h"

namespace tfdml {

using Elements = std::vector<Scalar>;

// False for inputs, and for work that is only ever worth doing on the device.
bool interpretable(const Node& node);

Elements interpret(const Node& node, const std::vector<const Elements*>& operands);

// The nodes that `target` is computed from, itself included, in an order in which they can run.
std::vector<NodeId> ancestry(const Graph& graph, NodeId target);

// Runs an ancestry and returns the elements of its last node.
Elements interpret(const Graph& graph, const std::vector<NodeId>& nodes,
                   const std::function<Elements(const Node&)>& read_input);

}  // namespace tfdml
