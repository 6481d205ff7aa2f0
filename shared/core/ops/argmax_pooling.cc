// Maximum pooling that also tells where each maximum lies.
#include <algorithm>

#include "graph/pooling.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/window.h"

namespace tfdml {
namespace {

Window window_of(const Op& op) {
  const Value images = op.input(0);
  require_rank(images, "input", 4);
  const auto& taps = op.attribute<Shape>("ksize");
  const auto& strides = op.attribute<Shape>("strides");
  require(taps.size() == 4 && strides.size() == 4, "ksize and strides must have 4 numbers");
  require(std::ranges::min(taps) > 0, "ksize must be positive, but is ", taps);
  if (!is_spatial(taps) || !is_spatial(strides)) {
    fail(ErrorCode::unimplemented, "this op cannot pool across the batch or the channels");
  }
  return make_window(op, {.input = images.shape(), .taps = taps, .strides = strides});
}

// What the op's indices leave out of a position in the flattened input.
Value omitted_offsets(const Op& op) {
  const Value images = op.input(0);
  if (op.attribute<bool>("include_batch_in_index")) {
    return full(op.graph(), 0, DType::int32);
  }
  const auto image_size = static_cast<double>(lines_along(images.shape(), 0).inner);
  return reshape(iota(op.graph(), images.dim(0)) * image_size, {images.dim(0), 1, 1, 1});
}

Outputs max_pool_with_argmax(Op& op) {
  const Window window = window_of(op);
  const Value images = op.input(0);
  const Value argmax = max_pool_positions(images, window) - omitted_offsets(op);
  return {max_pool(images, window), cast(argmax, op.type_attribute("Targmax"))};
}

// Input 2 of both gradient ops, as positions in the flattened input.
Value given_positions(const Op& op) {
  const Window window = window_of(op);
  require_shape(op.input(2), "argmax", output_shape(window, op.input(0).dim(3)));
  const Value index = checked_indices(op.input(2), op.input(0).size());
  return select(index < 0, -1, index + omitted_offsets(op));
}

Value gradient(Op& op) {
  const Value positions = given_positions(op);
  const Value images = op.input(0);
  require_shape(op.input(1), "grad", positions.shape());
  const Value zeros = full_like(flatten(images), 0);
  return reshape(scatter(zeros, positions, op.input(1), Reducer::sum), images.shape());
}

Value second_gradient(Op& op) {
  require_shape(op.input(1), "grad", op.input(0).shape());
  return gather(flatten(op.input(1)), given_positions(op), 0);
}

}  // namespace

void register_argmax_pooling_ops(OpRegistry& ops) {
  ops.add("MaxPoolWithArgmax", max_pool_with_argmax).type("T", floats());
  ops.add("MaxPoolGradWithArgmax", gradient).type("T", floats());
  ops.add("MaxPoolGradGradWithArgmax", second_gradient).type("T", floats());
}

}  // namespace tfdml
