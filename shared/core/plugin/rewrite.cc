#include "plugin/rewrite.h"

#include <algorithm>
#include <map>

#include "base/log.h"
#include "plugin/cluster_op.h"
#include "plugin/partition.h"

namespace tfdml {
namespace {

struct Boundary {
  // The cluster's node, as yet without control inputs, and with its arguments' old names.
  NodeDef node;
  std::map<TensorName, BoundaryTensor> arguments;
  std::map<TensorName, BoundaryTensor> outputs;
  std::set<int> constants;
};

std::vector<BoundaryTensor> sorted_by_place(const std::map<TensorName, BoundaryTensor>& tensors) {
  std::vector<BoundaryTensor> sorted;
  sorted.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) {
    sorted.push_back(tensor);
  }
  std::ranges::stable_sort(sorted, {}, &BoundaryTensor::place);
  return sorted;
}

class Rewriter {
 public:
  Rewriter(const GraphDef& graph, const ProtectedNames& names)
      : names_(names),
        graph_(graph),
        partition_(partition(graph_, names)),
        boundaries_(partition_.clusters.size()) {
    for (const int index : graph_.order) {
      find_crossings(index);
    }
    for (size_t cluster = 0; cluster < boundaries_.size(); ++cluster) {
      Boundary& boundary = boundaries_[cluster];
      boundary.node = bare_node(cluster);
      int position = 0;
      for (const BoundaryTensor& output : sorted_by_place(boundary.outputs)) {
        new_names_[output.name] = {boundary.node.name, position++};
      }
    }
  }

  std::vector<NodeDef> nodes() const {
    const std::vector<bool> kept = outside_nodes_in_use();
    std::vector<NodeDef> result;
    for (const int index : graph_.order) {
      const NodeDef& def = *node(index).def;
      const int cluster = partition_.cluster_of[index];
      if (kept[index]) {
        result.push_back(def);
        result.back().attributes.erase("_XlaMustCompile");
        rename_inputs(result.back());
      } else if (cluster != Partition::kOutside && names_.preserved.contains(def.name)) {
        result.push_back({def.name, "NoOp", def.device, {control(boundaries_[cluster].node.name)}});
      }
    }
    for (size_t cluster = 0; cluster < boundaries_.size(); ++cluster) {
      result.push_back(cluster_node(static_cast<int>(cluster)));
    }
    return result;
  }

  void log() const {
    std::map<std::string, int> outside;
    for (const int index : graph_.order) {
      const FlowNode& current = node(index);
      if (partition_.cluster_of[index] == Partition::kOutside && !current.embeddable) {
        const bool lacks_kernel = !current.on_gpu() && current.spec == nullptr;
        const char* where = lacks_kernel ? " on the CPU, which has the only kernel for its types"
                                         : " placed on the CPU";
        const bool plumbing = current.def->op.starts_with('_');
        ++outside[current.def->op + (current.on_gpu() || plumbing ? "" : where)];
      }
    }
    for (size_t cluster = 0; cluster < boundaries_.size(); ++cluster) {
      log_line(cat("cluster of ", partition_.clusters[cluster].size(), " ops, ",
                   boundaries_[cluster].arguments.size(), " arguments and ",
                   boundaries_[cluster].outputs.size(),
                   " outputs: ", boundaries_[cluster].node.name));
    }
    for (const auto& [op, count] : outside) {
      log_line(cat("outside clusters: ", count, " x ", op));
    }
  }

 private:
  const FlowNode& node(int index) const { return graph_.nodes[index]; }
  static TensorName control(const std::string& name) { return {name, TensorName::kControl}; }

  Place output_place(int producer) const {
    return partition_.host_computable[producer] ? Place::host : Place::device;
  }

  // Taking host data as it is saves TensorFlow's own upload and its events.
  Place argument_place(const FlowNode& consumer, size_t position) const {
    const int producer = consumer.producers[position];
    const int type = consumer.inputs[position].type;
    if (type == kResourceType) {
      return Place::variable;
    }
    if (needs_on_host(consumer, position) || partition_.host_computable[producer]) {
      return Place::host;
    }
    const bool from_cluster = partition_.cluster_of[producer] != Partition::kOutside;
    const bool is_integer = type == static_cast<int>(DType::int32);
    const bool on_host =
        (is_integer && node(producer).gives_integers_on_host()) || !node(producer).on_gpu();
    return on_host && !from_cluster ? Place::host : Place::device;
  }

  void find_crossings(int index) {
    const FlowNode& consumer = node(index);
    const int cluster = partition_.cluster_of[index];
    for (size_t position = 0; position < consumer.producers.size(); ++position) {
      const TensorName& name = consumer.def->inputs[position];
      const int producer = consumer.producers[position];
      const int source = partition_.cluster_of[producer];
      if (name.is_control() || source == cluster) {
        continue;
      }
      if (source != Partition::kOutside) {
        const int type = node(producer).outputs.at(name.output).type;
        boundaries_[source].outputs[name] = {name, type, output_place(producer)};
      }
      if (cluster != Partition::kOutside && node(producer).embeddable) {
        boundaries_[cluster].constants.insert(producer);
      } else if (cluster != Partition::kOutside) {
        const BoundaryTensor tensor{name, consumer.inputs[position].type,
                                    argument_place(consumer, position)};
        Place& place = boundaries_[cluster].arguments.try_emplace(name, tensor).first->second.place;
        place = std::min(place, tensor.place);
      }
    }
  }

  // Constants that only clusters used are gone.
  std::vector<bool> outside_nodes_in_use() const {
    std::vector<bool> kept(graph_.nodes.size());
    std::vector<bool> used(graph_.nodes.size());
    for (auto index = graph_.order.rbegin(); index != graph_.order.rend(); ++index) {
      const FlowNode& current = node(*index);
      const bool needed =
          !current.embeddable || used[*index] || names_.preserved.contains(current.def->name);
      kept[*index] = needed && partition_.cluster_of[*index] == Partition::kOutside;
      for (const int producer : current.producers) {
        used[producer] = used[producer] || kept[*index];
      }
    }
    return kept;
  }

  void rename_inputs(NodeDef& def) const {
    std::vector<TensorName> inputs;
    std::set<std::string> awaited;
    for (const TensorName& input : def.inputs) {
      const int cluster = partition_.cluster_of[graph_.index_of.at(input.node)];
      if (!input.is_control()) {
        inputs.push_back(cluster == Partition::kOutside ? input : new_names_.at(input));
        continue;
      }
      const std::string& name =
          cluster == Partition::kOutside ? input.node : boundaries_[cluster].node.name;
      if (awaited.insert(name).second) {
        inputs.push_back(control(name));
      }
    }
    def.inputs = std::move(inputs);
  }

  NodeDef bare_node(size_t cluster) const {
    const Boundary& boundary = boundaries_[cluster];
    std::vector<const NodeDef*> members;
    const auto add = [&](int index) { members.push_back(node(index).def); };
    std::ranges::for_each(boundary.constants, add);
    std::ranges::for_each(partition_.clusters[cluster], add);
    NodeDef def = make_cluster_node(members, sorted_by_place(boundary.arguments),
                                    sorted_by_place(boundary.outputs));
    def.device = members.back()->device;
    // A session shares stateful kernels by name among its sets of feeds and fetches, each of which
    // clusters the graph in its own way.
    def.name =
        cat(members.back()->name, "/tfdml_cluster_", std::hash<std::string>()(def.serialize()));
    return def;
  }

  NodeDef cluster_node(int cluster) const {
    const Boundary& boundary = boundaries_[cluster];
    std::set<int> awaited;
    for (const int index : partition_.clusters[cluster]) {
      awaited.insert(node(index).predecessors.begin(), node(index).predecessors.end());
    }
    for (const auto& [name, argument] : boundary.arguments) {
      awaited.erase(graph_.index_of.at(name.node));
    }

    NodeDef def = boundary.node;
    for (const int index : awaited) {
      if (partition_.cluster_of[index] != cluster) {
        def.inputs.push_back(control(node(index).def->name));
      }
    }
    rename_inputs(def);
    return def;
  }

  const ProtectedNames& names_;
  FlowGraph graph_;
  Partition partition_;
  std::vector<Boundary> boundaries_;
  std::map<TensorName, TensorName> new_names_;
};

}  // namespace

GraphDef rewrite_graph(const GraphDef& graph, const ProtectedNames& names) {
  const Rewriter rewriter(graph, names);
  if (logging("debug")) {
    rewriter.log();
  }
  return {rewriter.nodes(), graph.other_fields};
}

}  // namespace tfdml
