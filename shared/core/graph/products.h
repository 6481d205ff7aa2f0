// Matrix products, and convolutions of floats. Callers have checked the shapes.
#pragma once

#include "graph/value.h"

namespace tfdml {

// [..., m, k] times [..., k, n]. Leading axes broadcast, and transposed operands cost nothing.
Value matmul(const Value& a, const Value& b);

// Images are NHWC and filters [rows, columns, input channels / groups, output channels]. A
// depthwise convolution is one with as many groups as input channels.
Value convolution(const Value& input, const Value& filter, const Window& window);
Value convolution_input_gradient(const Value& output_gradient, const Value& filter,
                                 const Window& window, int64_t groups);
Value convolution_filter_gradient(const Value& input, const Value& output_gradient,
                                  const Window& window, int64_t groups);

}  // namespace tfdml
