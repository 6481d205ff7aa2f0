#pragma once

#include <vector>

#include "cluster/directml/product.h"
#include "planner/fuse.h"

namespace tfdml::directml {

// Nodes that one DirectML operator could stand for. Only the last has other users.
struct Match {
  Product product;
  std::vector<NodeId> operands;
  NodeId result;
};

// Finds the products that the results need, each with the bias and ReLU that follow it.
std::vector<Match> find_matches(Graph& graph, const std::vector<Result>& results);

}  // namespace tfdml::directml
