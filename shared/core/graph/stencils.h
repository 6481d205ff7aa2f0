// Window operations on each channel of NHWC floats. Padding takes no part in a maximum or a sum.
#pragma once

#include "graph/value.h"

namespace tfdml {

Shape input_shape(const Window& window, int64_t channels);
Shape output_shape(const Window& window, int64_t channels);

Value max_pool(const Value& input, const Window& window);
// The number of the first tap that holds each maximum, counted row by row.
Value max_pool_taps(const Value& input, const Window& window);
// The first maximum of each window gets its gradient.
Value max_pool_gradient(const Value& input, const Value& output_gradient, const Window& window);
Value sum_pool(const Value& input, const Window& window);
Value sum_pool_gradient(const Value& output_gradient, const Window& window);

// Weights hold one number per tap and channel.
Value weighted_pool(const Value& input, const Value& weights, const Window& window);
Value weighted_pool_input_gradient(const Value& output_gradient, const Value& weights,
                                   const Window& window);
Value weighted_pool_weight_gradient(const Value& input, const Value& output_gradient,
                                    const Window& window);

}  // namespace tfdml
