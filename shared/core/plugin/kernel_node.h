#pragma once

#include <string>

#include "plugin/node_def.h"
#include "plugin/tf_api.h"

namespace tfdml {

// The node that a kernel is being made for. Only its name, op and attributes can be relied on.
NodeDef node_of_kernel(TF_OpKernelConstruction* construction, const std::string& op);

}  // namespace tfdml
