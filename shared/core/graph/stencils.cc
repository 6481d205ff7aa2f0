#include "graph/stencils.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/tiling.h"

namespace tfdml {

Value stencil(StencilOp op, const Window& window, const std::vector<Value>& operands) {
  const Value& first = operands.front();
  const int64_t channels = first.dim(3);
  const Shape shape =
      is_gradient(op) ? input_shape(window, channels) : output_shape(window, channels);
  // A tap's number takes one byte where it can, since the gradient reads it several times.
  const DType tap_dtype = window.taps() <= UINT8_MAX ? DType::uint8 : DType::uint32;
  const DType dtype = op == StencilOp::argmax ? tap_dtype : first.dtype();
  if (first.size() == 0) {
    return full(first.graph(), 0, dtype, shape);
  }
  return make_value(first.graph(), Stencil{op, window, channels}, dtype, shape, operands);
}

Shape input_shape(const Window& window, int64_t channels) {
  return {window.batch, window.rows.input, window.columns.input, channels};
}

Shape output_shape(const Window& window, int64_t channels) {
  return {window.batch, window.rows.output, window.columns.output, channels};
}

Window backward(Window window) {
  for (WindowAxis* axis : {&window.rows, &window.columns}) {
    std::swap(axis->input, axis->output);
    axis->pad_before = (axis->taps - 1) * axis->dilation - axis->pad_before;
  }
  return window;
}

Value weighted_pool(const Value& input, const Value& weights, const Window& window) {
  return stencil(StencilOp::weighted, window, {input, weights});
}

Value weighted_pool_input_gradient(const Value& output_gradient, const Value& weights,
                                   const Window& window) {
  return stencil(StencilOp::weighted_gradient, window, {output_gradient, weights});
}

Value weighted_pool_weight_gradient(const Value& input, const Value& output_gradient,
                                    const Window& window) {
  const int64_t channels = input.dim(3);
  if (input.size() == 0 || output_gradient.size() == 0) {
    return full(input.graph(), 0, input.dtype(), {window.taps(), channels});
  }
  const int64_t splits = reduce_splits({window.taps(), window.output_pixels(), channels});
  const Value pieces =
      make_value(input.graph(), StencilWeightGradient{window, channels, splits}, DType::float32,
                 {window.taps(), splits, channels}, {input, output_gradient});
  return cast(sum(pieces, {1}), input.dtype());
}

}  // namespace tfdml
