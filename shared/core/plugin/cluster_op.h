// The op that stands for a cluster in TensorFlow's graph.
#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "plugin/node_def.h"

namespace tfdml {

constexpr const char* kClusterOp = "_TfdmlCluster";

struct BoundaryTensor {
  TensorName name;
  int type;
  Place place;
};

// Arguments and outputs must each be sorted by place. The node's inputs are the arguments' names.
NodeDef make_cluster_node(const std::vector<const NodeDef*>& members,
                          const std::vector<BoundaryTensor>& arguments,
                          const std::vector<BoundaryTensor>& outputs);

void register_cluster_op();

}  // namespace tfdml
