// Pooling of each channel of NHWC images. Padding takes no part in a maximum or a sum.
#pragma once

#include "graph/value.h"

namespace tfdml {

// Only this one takes integers too.
Value max_pool(const Value& input, const Window& window);
// Where the first maximum of each window lies in the flattened input, as int32.
Value max_pool_positions(const Value& input, const Window& window);
// The first maximum of each window gets its gradient.
Value max_pool_gradient(const Value& input, const Value& output_gradient, const Window& window);

Value sum_pool(const Value& input, const Window& window);
Value sum_pool_gradient(const Value& output_gradient, const Window& window);

}  // namespace tfdml
