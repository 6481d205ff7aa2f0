#include "cluster/lowering.h"

#include <algorithm>
#include <map>

#include "ops/precision.h"

namespace tfdml {
namespace {

// What the nodes of a cluster share while they are lowered.
struct Progress {
  const Cluster& cluster;
  std::span<const Argument> arguments;
  const DeviceEvaluator& evaluate_on_device;
  LoweredCluster lowered;
  std::vector<std::vector<Value>> node_outputs;
  std::map<int, Value> assigned;

  Value argument(int index) const {
    const Argument& given = arguments[index];
    return make_value(*lowered.graph, Input{index}, given.dtype, given.shape);
  }

  Value value(Source source) const {
    if (source.node == Source::kArgument) {
      return argument(source.index);
    }
    const std::vector<Value>& outputs = node_outputs[source.node];
    expect(source.index < std::ssize(outputs), cluster.nodes[source.node].spec->name,
           " has no output ", source.index);
    return outputs[source.index];
  }
};

class NodeOp final : public Op {
 public:
  NodeOp(Progress& progress, int index)
      : Op(progress.cluster.nodes[index].attributes),
        progress_(progress),
        node_(progress.cluster.nodes[index]),
        index_(index),
        widens_(gets_widened_inputs(*node_.spec)) {}

  Graph& graph() const override { return *progress_.lowered.graph; }
  int input_count() const override { return static_cast<int>(node_.inputs.size()); }

  Value input(int index) const override {
    const Value value = progress_.value(node_.inputs.at(index));
    return widens_ ? widened(value) : value;
  }

  Value variable(int index) override {
    const int slot = slot_of(index);
    const auto assigned = progress_.assigned.find(slot);
    return assigned == progress_.assigned.end() ? progress_.argument(slot) : assigned->second;
  }

  void assign(int index, const Value& value) override {
    const Value old = variable(index);
    require(old.dtype() == value.dtype() && old.shape() == value.shape(), "cannot assign ",
            name_of(value.dtype()), " of shape ", value.shape(), " to a variable that holds ",
            name_of(old.dtype()), " of shape ", old.shape());
    progress_.assigned.insert_or_assign(slot_of(index), value);
  }

  Elements evaluate(const Value& value) override {
    const std::vector<NodeId> nodes = ancestry(graph(), value.id());
    if (!runs_on_host(graph(), nodes, progress_.cluster.arguments)) {
      progress_.lowered.saw_device_data = true;
      return progress_.evaluate_on_device(value);
    }
    return interpret(graph(), nodes, [&](const Node& node) {
      const int slot = node.as<Input>()->slot;
      progress_.lowered.evaluated_arguments.push_back(slot);
      return elements_of(progress_.arguments[slot].host_bytes(), node.dtype);
    });
  }

  Value next_random_state(int64_t blocks) override {
    std::vector<RandomDraw>& draws = progress_.lowered.draws;
    const auto slot = static_cast<int>(progress_.arguments.size() + draws.size());
    draws.push_back({index_, blocks});
    return make_value(graph(), Input{slot}, DType::uint32, {6});
  }

 private:
  int slot_of(int index) const {
    return progress_.arguments[node_.inputs.at(index).index].first_alias;
  }

  Progress& progress_;
  const ClusterNode& node_;
  int index_;
  bool widens_;
};

std::vector<Value> in_declared_types(const ClusterNode& node, std::vector<Value> outputs) {
  for (size_t index = 0; index < outputs.size(); ++index) {
    outputs[index] = rounded_to(outputs[index], node.output_types.at(index));
  }
  return outputs;
}

}  // namespace

LoweredCluster lower(const Cluster& cluster, std::span<const Argument> arguments,
                     const DeviceEvaluator& evaluate_on_device) {
  Progress progress{cluster, arguments, evaluate_on_device};
  for (int index = 0; index < std::ssize(cluster.nodes); ++index) {
    const ClusterNode& node = cluster.nodes[index];
    NodeOp op(progress, index);
    op.graph().set_origin_of_new_nodes(index);
    try {
      progress.node_outputs.push_back(in_declared_types(node, node.spec->lower(op).values));
    } catch (const Error& error) {
      if (cluster.nodes.size() == 1) {
        throw;
      }
      fail(error.code(), error.what(), " (in ", node.spec->name, " node '", node.name, "')");
    }
  }
  for (const ClusterOutput& output : cluster.outputs) {
    progress.lowered.outputs.push_back(progress.value(output.source));
  }
  for (const auto& [slot, value] : progress.assigned) {
    progress.lowered.assignments.push_back({value.id(), slot, /*in_place=*/true});
  }
  return std::move(progress.lowered);
}

bool runs_on_host(const Graph& graph, const std::vector<NodeId>& nodes,
                  std::span<const Place> arguments) {
  return std::ranges::all_of(nodes, [&](NodeId id) {
    const auto* input = graph[id].as<Input>();
    if (input == nullptr) {
      return interpretable(graph[id]);
    }
    return input->slot < std::ssize(arguments) && arguments[input->slot] == Place::host;
  });
}

Elements elements_of(std::span<const std::byte> bytes, DType dtype) {
  const size_t width = byte_width(dtype);
  Elements elements(bytes.size() / width);
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = load_scalar(&bytes[i * width], dtype);
  }
  return elements;
}

}  // namespace tfdml
