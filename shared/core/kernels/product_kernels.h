#pragma once

#include "kernels/kernel_writer.h"

namespace tfdml {

// Defines what window.hlsli needs.
void describe_window(KernelWriter& writer, const Window& window);

// For a MatMul or a Convolution.
Kernel product_kernel(KernelWriter& writer, const Node& node);

}  // namespace tfdml
