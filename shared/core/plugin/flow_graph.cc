#include "plugin/flow_graph.h"

#include <algorithm>
#include <map>
#include <queue>

#include "plugin/attr_value.h"

namespace tfdml {
namespace {

bool has_types_of(const OpSpec& spec, const Attributes& attributes) {
  return std::ranges::all_of(spec.types, [&](const TypeConstraint& constraint) {
    const int number = std::get<TypeAttribute>(attributes.at(constraint.attribute)).number;
    const std::optional<DType> dtype = dtype_from_tensorflow(number);
    return dtype && std::ranges::find(constraint.allowed, *dtype) != constraint.allowed.end();
  });
}

bool is_handled(const Port& port) {
  return port.argument->fixed_type == kResourceType || dtype_from_tensorflow(port.type);
}

void find_lowering(FlowNode& node) {
  const OpDef* op = find_op_def(node.def->op);
  const OpSpec* spec = op_registry().find(node.def->op);
  if (op == nullptr || spec == nullptr || spec->takes_references) {
    return;
  }
  const Attributes attributes = attributes_of(*node.def, *op);
  node.inputs = ports_of(op->inputs, attributes);
  node.outputs = ports_of(op->outputs, attributes);
  node.stateful = op->stateful;
  if (node.def->op == "Const") {
    node.embeddable = std::holds_alternative<TensorAttribute>(attributes.at("value"));
  } else if (has_types_of(*spec, attributes) && std::ranges::all_of(node.inputs, is_handled) &&
             std::ranges::all_of(node.outputs, is_handled)) {
    node.spec = spec;
  }
}

bool is_back_edge(const FlowNode& producer) {
  return producer.def->op.ends_with("NextIteration");
}

std::vector<int> sorted_by_dependence(const std::vector<FlowNode>& nodes) {
  std::vector<std::vector<int>> consumers(nodes.size());
  std::vector<int> waiting(nodes.size());
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int index = 0; index < std::ssize(nodes); ++index) {
    for (const int producer : nodes[index].producers) {
      if (!is_back_edge(nodes[producer])) {
        consumers[producer].push_back(index);
        ++waiting[index];
      }
    }
    if (waiting[index] == 0) {
      ready.push(index);
    }
  }
  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const int consumer : consumers[order.back()]) {
      if (--waiting[consumer] == 0) {
        ready.push(consumer);
      }
    }
  }
  require(order.size() == nodes.size(), "the graph has a cycle");
  return order;
}

// The conditions under which a node runs: a predicate's name with the branch, or a loop frame.
using Condition = std::pair<std::string, int>;
using Context = std::set<Condition>;
constexpr int kInsideFrame = -1;
constexpr int kAfterFrame = -2;
constexpr int kUnknown = -3;

class ContextFinder {
 public:
  explicit ContextFinder(const FlowGraph& graph) : graph_(graph), contexts_(graph.nodes.size()) {
    for (const int index : graph.order) {
      contexts_[index] = context_of(graph.nodes[index]);
    }
  }

  const std::vector<Context>& contexts() const { return contexts_; }

 private:
  // A switch's two outputs are each live on one branch only.
  Context of_input(const FlowNode& node, size_t position) const {
    const FlowNode& producer = graph_.nodes[node.producers[position]];
    Context context = contexts_[node.producers[position]];
    const TensorName& input = node.def->inputs[position];
    if (producer.def->op.find("Switch") != std::string::npos && !input.is_control()) {
      context.emplace(producer.def->inputs.at(1).text(), input.output);
    }
    return context;
  }

  Context of_merge(const FlowNode& node) const {
    std::vector<Context> branches;
    for (size_t position = 0; position < node.producers.size(); ++position) {
      if (!node.def->inputs[position].is_control() &&
          !is_back_edge(graph_.nodes[node.producers[position]])) {
        branches.push_back(of_input(node, position));
      }
    }
    Context common;
    std::vector<Condition> different;
    std::ranges::set_intersection(branches.front(), branches.back(),
                                  std::inserter(common, common.end()));
    std::ranges::set_symmetric_difference(branches.front(), branches.back(),
                                          std::back_inserter(different));
    const bool complementary = different.size() == 2 && different[0].first == different[1].first &&
                               different[0].second == 0 && different[1].second == 1 &&
                               !many_way_.contains(different[0].first);
    if (branches.size() > 2 || !(different.empty() || complementary)) {
      common.emplace(node.def->name, kUnknown);
    }
    return common;
  }

  Context context_of(const FlowNode& node) {
    const std::string& op = node.def->op;
    if (op == "Merge" || op == "RefMerge") {
      return of_merge(node);
    }
    if (op == "_SwitchN") {
      many_way_.insert(node.def->inputs.at(1).text());
    }
    Context context;
    for (size_t position = 0; position < node.producers.size(); ++position) {
      context.merge(of_input(node, position));
    }
    if (op == "Enter" || op == "RefEnter") {
      const auto frame =
          std::get<std::string>(parse_attribute(node.def->attributes.at("frame_name")));
      around_frame_[frame].merge(context);
      return {{frame, kInsideFrame}};
    }
    if (op == "Exit" || op == "RefExit") {
      const auto frame = std::ranges::find(context, kInsideFrame, &Condition::second);
      require(frame != context.end(), "node '", node.def->name, "' exits no loop");
      Context outer = around_frame_[frame->first];
      outer.emplace(frame->first, kAfterFrame);
      return outer;
    }
    return context;
  }

  const FlowGraph& graph_;
  std::vector<Context> contexts_;
  std::map<std::string, Context> around_frame_;
  std::set<std::string> many_way_;
};

}  // namespace

FlowGraph::FlowGraph(const GraphDef& graph) {
  for (const NodeDef& def : graph.nodes) {
    index_of[def.name] = static_cast<int>(nodes.size());
    find_lowering(nodes.emplace_back(FlowNode{&def}));
  }
  for (FlowNode& node : nodes) {
    for (const TensorName& input : node.def->inputs) {
      node.producers.push_back(index_of.at(input.node));
    }
  }
  order = sorted_by_dependence(nodes);

  for (const int index : order) {
    std::set<int> predecessors;
    for (const int producer : nodes[index].producers) {
      const FlowNode& source = nodes[producer];
      if (source.embeddable) {
        predecessors.insert(source.predecessors.begin(), source.predecessors.end());
      } else if (!is_back_edge(source)) {
        predecessors.insert(producer);
      }
    }
    nodes[index].predecessors.assign(predecessors.begin(), predecessors.end());
  }
}

std::vector<int> execution_contexts(const FlowGraph& graph) {
  const ContextFinder finder(graph);
  std::map<Context, int> numbers;
  std::vector<int> result;
  result.reserve(graph.nodes.size());
  for (const Context& context : finder.contexts()) {
    result.push_back(numbers.try_emplace(context, numbers.size()).first->second);
  }
  return result;
}

}  // namespace tfdml
