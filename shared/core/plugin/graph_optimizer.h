#pragma once

#include <array>

#include "plugin/tf_api.h"

namespace tfdml {

struct GraphPass {
  const char* name;  // In TensorFlow's RewriterConfig.
  TF_TriState TP_OptimizerConfigs::* setting;
};

// These make ops without asking whether a kernel exists, or redo what the planner does better.
inline constexpr std::array<GraphPass, 4> kDisabledPasses{{
    {"arithmetic_optimization", &TP_OptimizerConfigs::arithmetic_optimization},
    {"layout_optimizer", &TP_OptimizerConfigs::layout_optimizer},
    {"memory_optimization", &TP_OptimizerConfigs::memory_optimization},
    {"remapping", &TP_OptimizerConfigs::remapping},
}};

// Fills in the graph pass. An inert plugin leaves TensorFlow's own passes as they are.
void describe_graph_optimizer(TP_OptimizerRegistrationParams& params, bool active);

}  // namespace tfdml
