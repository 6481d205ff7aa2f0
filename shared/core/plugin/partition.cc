// Nodes get stages that never fall along an edge, and rise along each edge that leaves a cluster.
// A cluster is the members with one stage, device and execution context.
#include "plugin/partition.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "plugin/attr_value.h"

namespace tfdml {
namespace {

constexpr int kInt32 = static_cast<int>(DType::int32);

bool is_variable_port(const Port& port) {
  return port.type == kResourceType;
}

bool is_index_type(const Port& port) {
  return !is_variable_port(port) && !is_float(static_cast<DType>(port.type));
}

bool gives_reference(const NodeDef& node) {
  const OpDef* op = find_op_def(node.op);
  return op != nullptr && op->returns_reference();
}

// A branch's constants wait for an Identity behind a Switch of the predicate by itself.
bool is_predicate_switch(const NodeDef& node) {
  return node.op == "Switch" && node.inputs.at(0) == node.inputs.at(1);
}

class Partitioner {
 public:
  Partitioner(const FlowGraph& graph, const ProtectedNames& names)
      : graph_(graph),
        contexts_(execution_contexts(graph)),
        member_(graph.nodes.size()),
        host_computable_(graph.nodes.size()),
        stages_(graph.nodes.size()) {
    choose_members(names);
    find_values_awaited_on_host();
    assign_early_stages();
    delay_toward_users();
  }

  Partition result() const {
    std::map<Key, std::vector<int>> groups;
    for (const int index : graph_.order) {
      if (member_[index]) {
        groups[key_of(index)].push_back(index);
      }
    }
    Partition result{.cluster_of = std::vector<int>(graph_.nodes.size(), Partition::kOutside),
                     .host_computable = host_computable_};
    for (auto& [key, members] : groups) {
      release_plain_reads(members);
      // TensorFlow forwards tensors for free, where a cluster would copy them.
      const auto computes = [&](int index) {
        return !node(index).spec->cluster_only || node(index).spec->writes_variable;
      };
      if (std::ranges::any_of(members, computes)) {
        for (const int index : members) {
          result.cluster_of[index] = static_cast<int>(result.clusters.size());
        }
        result.clusters.push_back(std::move(members));
      }
    }
    return result;
  }

 private:
  using Key = std::tuple<int, int, std::string_view>;

  const FlowNode& node(int index) const { return graph_.nodes[index]; }

  Key key_of(int index) const {
    return {stages_[index], contexts_[index], node(index).def->device};
  }

  // In a session's graph, nodes behind a feed or outside the fetches must not run.
  std::vector<bool> nodes_that_run(const ProtectedNames& names, bool is_function) const {
    std::vector<bool> runs(graph_.nodes.size());
    std::vector<int> pending;
    for (const std::string& name : is_function ? names.preserved : names.fetched) {
      if (const auto found = graph_.index_of.find(name); found != graph_.index_of.end()) {
        pending.push_back(found->second);
      }
    }
    while (!pending.empty()) {
      const int index = pending.back();
      pending.pop_back();
      const std::string& name = node(index).def->name;
      const bool may_be_fed =
          !is_function && names.preserved.contains(name) && !names.fetched.contains(name);
      if (!runs[index] && !may_be_fed) {
        runs[index] = true;
        pending.insert(pending.end(), node(index).producers.begin(), node(index).producers.end());
      }
    }
    return runs;
  }

  // A cluster assigns in place, which cannot create a variable or change its shape.
  bool has_fixed_shape(int handle) const {
    while (!node(handle).producers.empty() && passes_handle_on(*node(handle).def)) {
      handle = node(handle).producers.front();
    }
    const NodeDef& def = *node(handle).def;
    const auto found = def.attributes.find(def.op == "_Arg" ? "_handle_shapes" : "shape");
    const Attribute value =
        found == def.attributes.end() ? Attribute() : parse_attribute(found->second);
    const auto* shape = std::get_if<ShapeAttribute>(&value);
    return shape != nullptr && shape->dims &&
           std::ranges::all_of(*shape->dims, [](int64_t dim) { return dim >= 0; });
  }

  static bool passes_handle_on(const NodeDef& def) {
    return def.op == "Identity" || def.op == "Enter" || def.op == "Switch";
  }

  void choose_members(const ProtectedNames& names) {
    const bool is_function = std::ranges::any_of(graph_.nodes, [](const FlowNode& other) {
      return other.def->op == "_Arg" || other.def->op == "_Retval";
    });
    const std::vector<bool> runs = nodes_that_run(names, is_function);
    std::set<TensorName> existing_variables;
    for (const int index : graph_.order) {
      const FlowNode& current = node(index);
      const std::string& name = current.def->name;
      if (current.spec == nullptr || current.spec->data_dependent || !current.on_gpu() ||
          !runs[index]) {
        continue;
      }
      // Scripts count on this "read" to share the variable's memory, and so to see later updates.
      if (current.def->op == "Identity" && gives_reference(*node(current.producers[0]).def)) {
        continue;
      }
      // If a cluster took the place of one branch's Identity, TensorFlow's next constant folding
      // could tie the other's into a cycle, and then drop every optimisation of the graph.
      if (current.def->op == "Identity" && is_predicate_switch(*node(current.producers[0]).def)) {
        continue;
      }
      // A preserved member lives on as a NoOp, which is enough if nothing fetches its outputs.
      const bool outputs_wanted = names.fetched.contains(name) || !is_function;
      if (names.preserved.contains(name) && !current.outputs.empty() && outputs_wanted) {
        continue;
      }
      // A session keeps one generator for a random node, whichever fetches reach it.
      if (!is_function && current.stateful && current.spec->draws_random_numbers) {
        continue;
      }
      if (current.def->op == "AssignVariableOp") {
        if (!existing_variables.contains(current.def->inputs[0]) ||
            !has_fixed_shape(current.producers[0])) {
          // Reads that follow this assignment do not show that the variable existed before.
          created_here_.insert(current.def->inputs[0]);
          continue;
        }
      } else if (!current.inputs.empty() && is_variable_port(current.inputs[0]) &&
                 !created_here_.contains(current.def->inputs[0])) {
        existing_variables.insert(current.def->inputs[0]);
      }
      member_[index] = true;
      host_computable_[index] = is_host_computable(current);
    }
  }

  bool is_host_computable(const FlowNode& current) const {
    if (current.spec->reads_only_shapes) {
      return true;
    }
    if (current.spec->draws_random_numbers ||
        !std::ranges::all_of(current.outputs, is_index_type)) {
      return false;
    }
    for (size_t position = 0; position < current.inputs.size(); ++position) {
      const int producer = current.producers[position];
      const bool arrives_on_host = !member_[producer] && node(producer).gives_integers_on_host() &&
                                   current.inputs[position].type == kInt32;
      if (!node(producer).embeddable && !host_computable_[producer] && !arrives_on_host) {
        return false;
      }
    }
    return true;
  }

  // Whether `consumer` may be in the same cluster as its predecessor.
  bool may_join(int predecessor, int consumer) const {
    return member_[consumer] && contexts_[predecessor] == contexts_[consumer] &&
           node(predecessor).def->device == node(consumer).def->device &&
           !awaited_on_host_.contains({predecessor, consumer});
  }

  void find_values_awaited_on_host() {
    for (const int index : graph_.order) {
      const FlowNode& current = node(index);
      for (size_t position = 0; member_[index] && position < current.inputs.size(); ++position) {
        const int producer = current.producers[position];
        if (needs_on_host(current, position) && !host_computable_[producer]) {
          awaited_on_host_.emplace(producer, index);
        }
      }
    }
  }

  int rise(int predecessor, int consumer) const {
    return member_[predecessor] && !may_join(predecessor, consumer) ? 1 : 0;
  }

  void assign_early_stages() {
    for (const int index : graph_.order) {
      for (const int predecessor : node(index).predecessors) {
        stages_[index] = std::max(stages_[index], stages_[predecessor] + rise(predecessor, index));
      }
    }
  }

  // Work that only a later cluster needs moves there, so that its results never leave a cluster.
  void delay_toward_users() {
    constexpr int kUnbounded = INT32_MAX;
    std::vector<int> latest(graph_.nodes.size(), kUnbounded);
    std::vector<int> earliest_joinable(graph_.nodes.size(), kUnbounded);
    for (auto index = graph_.order.rbegin(); index != graph_.order.rend(); ++index) {
      if (member_[*index] && latest[*index] != kUnbounded &&
          earliest_joinable[*index] == latest[*index]) {
        stages_[*index] = latest[*index];
      }
      if (node(*index).embeddable) {
        continue;
      }
      for (const int predecessor : node(*index).predecessors) {
        const int step = rise(predecessor, *index);
        latest[predecessor] = std::min(latest[predecessor], stages_[*index] - step);
        if (step == 0) {
          earliest_joinable[predecessor] =
              std::min(earliest_joinable[predecessor], stages_[*index]);
        }
      }
    }
  }

  // A cluster that takes a variable makes TensorFlow copy it if it is shared, and locks it against
  // other readers. So reads of variables that the cluster does not write stay outside.
  void release_plain_reads(std::vector<int>& members) const {
    const std::set<int> inside(members.begin(), members.end());
    std::set<TensorName> taken;
    const auto is_plain_read = [&](int index) {
      return node(index).def->op == "ReadVariableOp" &&
             std::ranges::none_of(node(index).predecessors,
                                  [&](int other) { return inside.contains(other); });
    };
    for (const int index : members) {
      for (size_t position = 0; position < node(index).inputs.size(); ++position) {
        if (is_variable_port(node(index).inputs[position]) && !is_plain_read(index)) {
          taken.insert(node(index).def->inputs[position]);
        }
      }
    }
    std::erase_if(members, [&](int index) {
      return is_plain_read(index) && !taken.contains(node(index).def->inputs[0]);
    });
  }

  const FlowGraph& graph_;
  std::vector<int> contexts_;
  std::vector<bool> member_;
  std::vector<bool> host_computable_;
  std::vector<int> stages_;
  std::set<TensorName> created_here_;
  std::set<std::pair<int, int>> awaited_on_host_;  // Producers and their consumers.
};

}  // namespace

bool needs_on_host(const FlowNode& node, size_t position) {
  const std::vector<std::string>& names = node.spec->host_inputs;
  return std::ranges::find(names, node.inputs[position].argument->name) != names.end();
}

Partition partition(const FlowGraph& graph, const ProtectedNames& names) {
  return Partitioner(graph, names).result();
}

}  // namespace tfdml
