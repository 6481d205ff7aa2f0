// Grey-scale dilation: under each window, the largest sum of a pixel and a weight.
#include "graph/patches.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/window.h"

namespace tfdml {
namespace {

// The axes of taps_under() that count taps.
Axes tap_axes() {
  return {2, 4};
}

Window dilation_window(const Op& op) {
  const Value images = op.input(0);
  const Value filter = op.input(1);
  require_rank(images, "the input", 4);
  require_rank(filter, "the filter", 3);
  require(filter.dim(2) == images.dim(3), "a filter of shape ", filter.shape(), " does not fit ",
          images.dim(3), " channels");
  const auto& strides = op.attribute<Shape>("strides");
  const auto& rates = op.attribute<Shape>("rates");
  require(strides.size() == 4 && rates.size() == 4, "strides and rates must have 4 numbers");
  if (!is_spatial(strides) || !is_spatial(rates)) {
    fail(ErrorCode::unimplemented, "strides and rates must be 1 for the batch and the channels");
  }
  return make_window(op, {.input = images.shape(),
                          .taps = {1, filter.dim(0), filter.dim(1), 1},
                          .strides = strides,
                          .dilations = rates});
}

Value candidates(const Op& op, const Window& window) {
  const Value pixels = op.input(0);
  return taps_under(pixels, window, lowest_scalar(pixels.dtype())) + expand_dims(op.input(1), 1);
}

Value dilate(Op& op) {
  return reduce(candidates(op, dilation_window(op)), Reducer::max, tap_axes());
}

// The first of the largest sums in each window gets its gradient.
Value tap_gradients(const Op& op, const Window& window) {
  require_shape(op.input(2), "out_backprop", output_shape(window, op.input(0).dim(3)));
  const Value sums = candidates(op, window);
  const Value tap =
      reshape(iota(op.graph(), window.taps()), {window.rows.taps, 1, window.columns.taps, 1});
  const Value is_largest = equal(sums, reduce(sums, Reducer::max, tap_axes(), true));
  const Value first = reduce(select(is_largest, tap, INT32_MAX), Reducer::min, tap_axes(), true);
  return select(equal(tap, first), reshape(op.input(2), first.shape()), 0);
}

Value input_gradient(Op& op) {
  const Window window = dilation_window(op);
  return fold(fold(tap_gradients(op, window), 3, window.columns), 1, window.rows);
}

Value filter_gradient(Op& op) {
  return sum(tap_gradients(op, dilation_window(op)), {0, 1, 3});
}

}  // namespace

void register_morphology_ops(OpRegistry& ops) {
  ops.add("Dilation2D", dilate).type("T", floats());
  ops.add("Dilation2DBackpropInput", input_gradient).type("T", floats());
  ops.add("Dilation2DBackpropFilter", filter_gradient).type("T", floats());
}

}  // namespace tfdml
