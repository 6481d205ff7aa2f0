// Window operations on each channel of NHWC floats.
#pragma once

#include "graph/value.h"

namespace tfdml {

Shape input_shape(const Window& window, int64_t channels);
Shape output_shape(const Window& window, int64_t channels);
// With strides of one, the window from outputs back to inputs. Its taps are in reverse order.
Window backward(Window window);

// graph/pooling.h has the better way for each size of window.
Value stencil(StencilOp op, const Window& window, const std::vector<Value>& operands);

// Weights hold one number per tap and channel.
Value weighted_pool(const Value& input, const Value& weights, const Window& window);
Value weighted_pool_input_gradient(const Value& output_gradient, const Value& weights,
                                   const Window& window);
Value weighted_pool_weight_gradient(const Value& input, const Value& output_gradient,
                                    const Window& window);

}  // namespace tfdml
