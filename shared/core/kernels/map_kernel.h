#pragma once

#include "kernels/kernel_writer.h"

namespace tfdml {

// For a fusion without anchors.
Kernel map_kernel(KernelWriter& writer);

}  // namespace tfdml
