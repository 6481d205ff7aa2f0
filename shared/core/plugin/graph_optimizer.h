#pragma once

#include "plugin/tf_api.h"

namespace tfdml {

// Fills in the graph pass. An inert plugin leaves TensorFlow's own passes as they are.
void describe_graph_optimizer(TP_OptimizerRegistrationParams& params, bool active);

}  // namespace tfdml
