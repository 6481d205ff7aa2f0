#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/lowering.h"
#include "planner/plan.h"
#include "runtime/gpu.h"

namespace tfdml {

// A lowered cluster, compiled for one GPU.
class Specialization {
 public:
  struct Output {
    NodeId node;
    Shape shape;
    Place place;
  };

  // `inputs` has the place of each input slot.
  Specialization(Gpu& gpu, Graph& graph, std::vector<Place> inputs,
                 const std::vector<Output>& outputs, std::vector<Result> assignments);

  void run(std::span<const Argument> arguments, CallMemory& memory) const;

  size_t dispatch_count() const { return executable_->dispatch_count(); }

 private:
  struct Delivery {
    DType dtype;
    Shape shape;
    Place place;
    int64_t bytes;
    // A small host output that needs no device: the nodes of `host_graph_` to run.
    std::vector<NodeId> host_nodes;
  };

  void deliver_from_host(const Delivery& delivery, std::span<const Argument> arguments,
                         std::byte* target) const;

  Gpu* gpu_;
  std::vector<Place> inputs_;
  std::vector<Delivery> deliveries_;
  Graph host_graph_;
  Plan plan_;
  std::shared_ptr<Executable> executable_;
};

}  // namespace tfdml
