// Runs a small graph with TensorFlow's own CPU kernels.
#pragma once

#include <vector>

#include "plugin/kernel_context.h"
#include "plugin/node_def.h"

namespace tfdml {

struct Feed {
  std::string placeholder;
  Tensor tensor;  // In host memory.
};

// Returns a host tensor for each fetch. Runs take turns, so a graph may keep state in variables.
std::vector<Tensor> run_on_cpu(const GraphDef& graph, const std::vector<Feed>& feeds,
                               const std::vector<TensorName>& fetches);

}  // namespace tfdml
