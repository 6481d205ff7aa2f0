// The core's part in tfdml/adjustments/inline.py, which runs a graph as one eager op.
//
// That is safe only for a graph that sends nothing between devices or kinds of memory, since all
// eager ops share one mailbox for such tensors. So the graph carries a guard. The graph pass turns
// it into an empty vector if the graph is safe. If not, it leaves a graph that does nothing, and
// whose outputs are all scalars.
#pragma once

#include "plugin/flow_graph.h"

namespace tfdml {

bool is_inline_call(const GraphDef& graph);

// Like rewrite_graph.
GraphDef rewrite_inline_call(const GraphDef& graph, const ProtectedNames& names);

// The guard, and the op that brings a call's host tensors to the device. Call it before any
// other kernel is registered, as that reads TensorFlow's ops once and for all.
void register_inline_call_ops();

}  // namespace tfdml
