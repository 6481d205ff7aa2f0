#include "graph/graph.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "graph/interpreter.h"

namespace tfdml {
namespace {

// Enough for shape arithmetic. Larger constant work is quicker to do on the device than to upload.
constexpr int64_t kMaxFoldedElements = 256;

// Leaves out the attributes of nodes that have operands, which seldom tell two nodes apart.
uint64_t hash_of(const Node& node) {
  uint64_t hash = node.primitive.index();
  const auto mix = [&hash](uint64_t value) { hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1; };
  mix(static_cast<uint64_t>(node.dtype));
  mix(node.size);
  std::ranges::for_each(node.operands, mix);
  if (const auto* input = node.as<Input>()) {
    mix(input->slot);
  } else if (const auto* splat = node.as<Splat>()) {
    mix(splat->value);
  } else if (const auto* literal = node.as<Literal>()) {
    std::ranges::for_each(literal->values, mix);
  } else if (const auto* view = node.as<View>()) {
    mix(view->offset);
  } else if (const auto* copy = node.as<Copy>()) {
    mix(copy->tag);
  }
  return hash;
}

Node constant_node(Elements values, DType dtype, int64_t size) {
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) {
    return {Splat{values.front()}, dtype, size, {}};
  }
  return {Literal{std::move(values)}, dtype, size, {}};
}

}  // namespace

Node Graph::folded(Node node) const {
  if (node.size == 0) {
    return {Splat{0}, node.dtype, 0, {}};
  }
  if (const auto* literal = node.as<Literal>()) {
    return constant_node(literal->values, node.dtype, node.size);
  }
  // A scatter updates its copy in place, so the copy must stay one.
  if (node.operands.empty() || node.is<Copy>() || !interpretable(node)) {
    return node;
  }

  std::vector<Node> constants;
  for (const NodeId id : node.operands) {
    const Node& operand = nodes_[id].is<Copy>() ? nodes_[nodes_[id].operands[0]] : nodes_[id];
    if (!operand.is<Splat, Literal, Iota>() ||
        (operand.is<Literal>() && operand.size > kMaxFoldedElements)) {
      return node;
    }
    constants.push_back(operand);
  }

  Node sample = node;
  if (node.is<Elementwise, View>() && std::ranges::all_of(constants, &Node::is<Splat>)) {
    if (node.is<View>()) {
      return {constants[0].primitive, node.dtype, node.size, {}};
    }
    sample.size = 1;
    for (Node& constant : constants) {
      constant.size = 1;
    }
  }
  const auto large = [](const Node& other) { return other.size > kMaxFoldedElements; };
  if (large(sample) || std::ranges::any_of(constants, large)) {
    return node;
  }

  std::deque<Elements> elements;
  std::vector<const Elements*> operands;
  operands.reserve(constants.size());
  for (const Node& constant : constants) {
    operands.push_back(&elements.emplace_back(interpret(constant, {})));
  }
  return constant_node(interpret(sample, operands), node.dtype, node.size);
}

NodeId Graph::add(Node node) {
  if (node.size > kMaxElements) {
    fail(ErrorCode::resource_exhausted, "a tensor of ", node.size,
         " elements is over the GPU's limit of ", kMaxElements);
  }
  node = folded(std::move(node));
  const uint64_t hash = hash_of(node);
  const auto [first, last] = by_hash_.equal_range(hash);
  for (auto entry = first; entry != last; ++entry) {
    if (nodes_[entry->second] == node) {
      return entry->second;
    }
  }
  by_hash_.emplace(hash, size());
  nodes_.push_back(std::move(node));
  origins_.push_back(new_origin_);
  return size() - 1;
}

NodeId Graph::add_copy(NodeId operand) {
  return add({Copy{size()}, nodes_[operand].dtype, nodes_[operand].size, {operand}});
}

}  // namespace tfdml
