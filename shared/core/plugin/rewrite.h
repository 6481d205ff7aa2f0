#pragma once

#include "plugin/flow_graph.h"

namespace tfdml {

// Replaces each run of supported nodes by one cluster op, and turns requests for XLA off. Applying
// it to its own result changes nothing that matters.
GraphDef rewrite_graph(const GraphDef& graph, const ProtectedNames& names);

}  // namespace tfdml
