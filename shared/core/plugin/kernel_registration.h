#pragma once

#include "plugin/kernel_table.h"

namespace tfdml {

OpKernel kernel_for(Cluster cluster);

// The ops of the registry run as clusters of one.
void register_registry_kernels();

}  // namespace tfdml
