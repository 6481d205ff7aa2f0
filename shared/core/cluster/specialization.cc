#include "cluster/specialization.h"

#include <algorithm>
#include <unordered_map>

#include "base/arithmetic.h"
#include "cluster/directml/adoption.h"

namespace tfdml {
namespace {

// Interpreting this many elements takes about as long as one wait for the device.
constexpr int64_t kMaxHostElements = 2048;
constexpr int64_t kTensorAlignment = 16;
// Up to here, host arguments are packed into one upload.
constexpr size_t kMaxPackedBytes = 4096;

// Copies nodes into another graph, and returns what must run there.
std::vector<NodeId> transplant(const Graph& from, const std::vector<NodeId>& nodes, Graph& to) {
  std::unordered_map<NodeId, NodeId> new_ids;
  for (const NodeId id : nodes) {
    Node node = from[id];
    for (NodeId& operand : node.operands) {
      operand = new_ids.at(operand);
    }
    new_ids[id] = to.add(std::move(node));
  }
  return ancestry(to, new_ids.at(nodes.back()));
}

}  // namespace

Specialization::Specialization(Gpu& gpu, Graph& graph, std::vector<Place> inputs,
                               const std::vector<Output>& outputs, std::vector<Result> assignments)
    : gpu_(&gpu), inputs_(std::move(inputs)) {
  std::vector<Result> results = std::move(assignments);
  auto slot = static_cast<int>(inputs_.size());
  for (const Output& output : outputs) {
    const Node& node = graph[output.node];
    Delivery& delivery =
        deliveries_.emplace_back(Delivery{node.dtype, output.shape, output.place, node.bytes()});
    if (output.place == Place::host) {
      const std::vector<NodeId> nodes = ancestry(graph, output.node);
      const auto small = [&](NodeId id) { return graph[id].size <= kMaxHostElements; };
      if (std::ranges::all_of(nodes, small) && runs_on_host(graph, nodes, inputs_)) {
        delivery.host_nodes = transplant(graph, nodes, host_graph_);
      }
    }
    if (delivery.host_nodes.empty()) {
      results.push_back({output.node, slot});
    }
    ++slot;
  }
  directml::adopt(gpu, graph, results);
  plan_ = make_plan(graph, results, slot, plan_limits(gpu.adapter(), gpu.limits()));
  executable_ = gpu.compile(std::move(plan_.program));
}

void Specialization::deliver_from_host(const Delivery& delivery,
                                       std::span<const Argument> arguments,
                                       std::byte* target) const {
  const Elements elements = interpret(host_graph_, delivery.host_nodes, [&](const Node& node) {
    return elements_of(arguments[node.as<Input>()->slot].host_bytes(), node.dtype);
  });
  for (const Scalar element : elements) {
    store_scalar(target, element, delivery.dtype);
    target += byte_width(delivery.dtype);
  }
}

void Specialization::run(std::span<const Argument> arguments, CallMemory& memory) const {
  const size_t constants_slot = inputs_.size() + deliveries_.size();
  std::vector<Address> slots(constants_slot + 1);
  for (const int64_t bytes : plan_.chunk_bytes) {
    slots.push_back(memory.allocate_temporary(bytes));
  }

  std::vector<Upload> uploads;
  std::vector<std::byte> packed = plan_.constants;
  std::vector<std::pair<size_t, size_t>> packed_slots = {{constants_slot, 0}};
  for (size_t slot = 0; slot < inputs_.size(); ++slot) {
    if (inputs_[slot] != Place::host) {
      slots[slot] = Address::from_pointer(arguments[slot].data);
    } else if (plan_.slot_is_read[slot]) {
      const std::span<const std::byte> bytes = arguments[slot].host_bytes();
      if (bytes.size() > kMaxPackedBytes) {
        slots[slot] = memory.allocate_temporary(std::ssize(bytes));
        uploads.push_back({slots[slot], bytes});
      } else {
        packed_slots.emplace_back(slot, packed.size());
        packed.insert(packed.end(), bytes.begin(), bytes.end());
        packed.resize(round_up(packed.size(), kTensorAlignment));
      }
    }
  }
  if (!packed.empty()) {
    uploads.push_back({memory.allocate_temporary(std::ssize(packed)), packed});
    for (const auto& [slot, offset] : packed_slots) {
      slots[slot] = uploads.back().target + offset;
    }
  }

  std::vector<std::pair<std::span<std::byte>, Address>> downloads;
  for (size_t index = 0; index < deliveries_.size(); ++index) {
    const Delivery& delivery = deliveries_[index];
    void* data = memory.allocate_output(static_cast<int>(index), delivery.dtype, delivery.shape);
    Address& slot = slots[inputs_.size() + index];
    if (delivery.place != Place::host) {
      slot = Address::from_pointer(data);
    } else if (!delivery.host_nodes.empty()) {
      deliver_from_host(delivery, arguments, static_cast<std::byte*>(data));
    } else {
      slot = memory.allocate_temporary(delivery.bytes);
      downloads.emplace_back(std::span(static_cast<std::byte*>(data), delivery.bytes), slot);
    }
  }

  gpu_->run(*executable_, slots, uploads);
  for (const auto& [bytes, source] : downloads) {
    gpu_->download(bytes, source);
  }
}

}  // namespace tfdml
