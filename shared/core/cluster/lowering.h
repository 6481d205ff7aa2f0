#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cluster/cluster.h"
#include "graph/interpreter.h"
#include "planner/fuse.h"

namespace tfdml {

// A stateful random op's use of its generator. Its state is an extra host argument.
struct RandomDraw {
  int node;
  int64_t blocks;
};

// A cluster as primitives, for one set of argument shapes. Slot i is argument i; the states of the
// random draws follow the arguments.
struct LoweredCluster {
  std::unique_ptr<Graph> graph = std::make_unique<Graph>();
  std::vector<Value> outputs;
  std::vector<Result> assignments;
  std::vector<RandomDraw> draws;
  std::vector<int> evaluated_arguments;  // Host arguments whose values have shaped the graph.
  bool saw_device_data = false;
};

// Computes a value on the device and waits for it.
using DeviceEvaluator = std::function<Elements(const Value&)>;

LoweredCluster lower(const Cluster& cluster, std::span<const Argument> arguments,
                     const DeviceEvaluator& evaluate_on_device);

// Whether the host can run these nodes from the host arguments alone.
bool runs_on_host(const Graph& graph, const std::vector<NodeId>& nodes,
                  std::span<const Place> arguments);

Elements elements_of(std::span<const std::byte> bytes, DType dtype);

}  // namespace tfdml
