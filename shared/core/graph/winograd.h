// 3x3 convolutions by Winograd's F(4x4, 3x3): 36 matrix products, with a quarter of the
// multiplications, between cheap transforms. Rounding errors are a few times those of a direct sum.
#pragma once

#include "graph/value.h"

namespace tfdml {

// The rows and columns of output that one tile gives.
constexpr int64_t kWinogradTile = 4;

int64_t winograd_tiles(const Window& window);

// Whether it applies to an ungrouped convolution, and wins back the memory traffic that it adds.
bool suits_winograd(const Window& window, DType dtype, int64_t inputs, int64_t outputs);

Value winograd_convolution(const Value& input, const Value& filter, const Window& window);
Value winograd_input_gradient(const Value& output_gradient, const Value& filter,
                              const Window& window);
Value winograd_filter_gradient(const Value& input, const Value& output_gradient,
                               const Window& window);

}  // namespace tfdml
