#include "planner/directml_steps.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/text.h"
#include "device/device.h"

namespace tfdml {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);

const DirectmlProduct* product_of(const Graph& graph, const Group& group) {
  return group.anchors.empty() ? nullptr : graph[group.anchors.front()].as<DirectmlProduct>();
}

}  // namespace

bool is_directml_step(const Graph& graph, const Group& group) {
  return product_of(graph, group) != nullptr;
}

int add_directml_workspace(const Graph& graph, const Schedule& schedule, Plan& plan) {
  size_t bytes = 0;
  for (const Group& group : schedule.groups) {
    if (const DirectmlProduct* product = product_of(graph, group)) {
      bytes = std::max(bytes, product->compiled->temporary_bytes());
    }
  }
  const auto earlier_chunks = static_cast<int>(plan.chunk_bytes.size());
  if (bytes > 0) {
    plan.chunk_bytes.push_back(static_cast<int64_t>(bytes));
  }
  return earlier_chunks;
}

Dispatch directml_step(const Graph& graph, const Group& group,
                       const DispatchBuilder::Locate& locate, int workspace_slot) {
  const NodeId id = group.anchors.front();
  const Node& node = graph[id];
  const DirectmlProduct& product = *node.as<DirectmlProduct>();
  Dispatch step{.parameters = std::vector<uint32_t>(sizeof(OperatorPlaces) / kWordBytes),
                .cost = product.multiply_adds / kMultiplyAddsPerByte,
                .label = cat("DirectML, ", node.size, " elements"),
                .origins = {graph.origin_of(id)},
                .directml = product.compiled};
  const auto place = [&](size_t field, Location location) {
    const auto word = static_cast<uint32_t>(field / kWordBytes);
    step.relocations.push_back({word, location.slot, location.offset});
  };
  const auto place_tensor = [&](size_t field, NodeId tensor) {
    place(field, locate({.node = tensor}));
    step.cost += static_cast<double>(graph[tensor].bytes());
  };

  constexpr std::array kOperandFields{offsetof(OperatorPlaces, a), offsetof(OperatorPlaces, b),
                                      offsetof(OperatorPlaces, bias)};
  for (size_t position = 0; position < node.operands.size(); ++position) {
    place_tensor(kOperandFields.at(position), node.operands[position]);
  }
  place_tensor(offsetof(OperatorPlaces, output), id);
  if (product.compiled->temporary_bytes() > 0) {
    place(offsetof(OperatorPlaces, temporary), {workspace_slot});
  }
  return step;
}

}  // namespace tfdml
