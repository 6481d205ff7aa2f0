// Local response normalisation: y = x / (bias + alpha * the sum of squares nearby) ^ beta.
#include <algorithm>

#include "graph/pooling.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

// The sum over the channels within `depth_radius` of each one.
Value sum_nearby(const Op& op, const Value& x) {
  const int64_t given = op.attribute<int64_t>("depth_radius");
  require(given >= 0, "depth_radius must not be negative, but is ", given);
  const int64_t channels = x.dim(3);
  const int64_t radius = std::min(given, channels);
  const Window window{
      .batch = x.dim(0) * x.dim(1) * x.dim(2),
      .rows = {
          .input = channels, .output = channels, .taps = 2 * radius + 1, .pad_before = radius}};
  return reshape(sum_pool(reshape(x, input_shape(window, 1)), window), x.shape());
}

Value base_of_divisor(const Op& op, const Value& x) {
  require_rank(x, "the input", 4);
  return op.attribute<float>("bias") + op.attribute<float>("alpha") * sum_nearby(op, x * x);
}

Value normalize(Op& op) {
  const Value x = op.input(0);
  return x * pow(base_of_divisor(op, x), -op.attribute<float>("beta"));
}

Value gradient(Op& op) {
  const Value dy = op.input(0);
  const Value x = op.input(1);
  const Value y = op.input(2);
  require_shape(dy, "input_grads", x.shape());
  require_shape(y, "output_image", x.shape());
  const double alpha = op.attribute<float>("alpha");
  const double beta = op.attribute<float>("beta");
  const Value base = base_of_divisor(op, x);
  return dy * pow(base, -beta) - 2 * alpha * beta * x * sum_nearby(op, dy * y / base);
}

}  // namespace

void register_local_response_ops(OpRegistry& ops) {
  ops.add("LRN", normalize).type("T", floats());
  ops.add("LRNGrad", gradient).type("T", floats());
}

}  // namespace tfdml
