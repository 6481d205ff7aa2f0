#pragma once

#include "kernels/kernel_writer.h"

namespace tfdml {

// How many neighbouring elements a thread handles at once, when they come in runs of `contiguous`.
inline int64_t lanes_for(int64_t contiguous) {
  return contiguous % 4 == 0 ? 4 : 1;
}

// Defines what window.hlsli needs.
void describe_window(KernelWriter& writer, const Window& window);

// For a MatMul or a Convolution.
Kernel product_kernel(KernelWriter& writer, const Node& node);

}  // namespace tfdml
