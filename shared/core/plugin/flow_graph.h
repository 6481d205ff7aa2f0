#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ops/registry.h"
#include "plugin/node_def.h"
#include "plugin/op_def.h"

namespace tfdml {

// The nodes that TensorFlow will ask for by name.
struct ProtectedNames {
  std::set<std::string> preserved;
  std::set<std::string> fetched;
};

struct FlowNode {
  const NodeDef* def = nullptr;
  std::vector<int> producers;  // One for each of def->inputs.
  // The nodes that must run first, seen through embeddable constants. No loop's back edge is here.
  std::vector<int> predecessors;

  // Set if the node has a lowering for its types. The ports are then known too.
  const OpSpec* spec = nullptr;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  bool stateful = false;
  // A small constant, of which each cluster that needs it gets a copy.
  bool embeddable = false;

  bool on_gpu() const { return def->device.find("GPU:") != std::string::npos; }
  // TensorFlow's convention for the int32 outputs of nodes outside clusters.
  bool gives_integers_on_host() const { return def->op != "_DeviceArg"; }
};

// A GraphDef with its edges resolved.
struct FlowGraph {
  explicit FlowGraph(const GraphDef& graph);

  std::vector<FlowNode> nodes;
  std::unordered_map<std::string_view, int> index_of;
  std::vector<int> order;  // Predecessors first, and otherwise as in the GraphDef.
};

// Numbers the nodes so that two share a number only if they run in the same loop frame and under
// the same conditions.
std::vector<int> execution_contexts(const FlowGraph& graph);

}  // namespace tfdml
