// Elementwise activations and biases.
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluScaleTimesAlpha = 1.7580993408473768;

// A product and not a choice, so that a gradient that has overflowed shows as on the CPU.
Value masked(In gradient, In mask) {
  return gradient * cast(mask, gradient.dtype());
}

Value selu(In x) {
  return select(x < 0, kSeluScaleTimesAlpha * expm1(x), kSeluScale * x);
}

Value selu_gradient(In dy, In y) {
  return dy * select(y < 0, y + kSeluScaleTimesAlpha, kSeluScale);
}

Value softsign_gradient(In dy, In x) {
  const Value divisor = 1 + abs(x);
  return dy / (divisor * divisor);
}

Value leak(const Op& op, In value, In features) {
  return select(features > 0, value, value * op.attribute<float>("alpha"));
}

Value leaky_relu(Op& op) {
  return leak(op, op.input(0), op.input(0));
}

Value leaky_relu_gradient(Op& op) {
  require_shape(op.input(1), "features", op.input(0).shape());
  return leak(op, op.input(0), op.input(1));
}

int64_t bias_axis(const Op& op) {
  require_rank_at_least(op.input(0), "the input", 2);
  return op.has_attribute("data_format") && has_channels_first(op) ? 1 : op.input(0).rank() - 1;
}

Value bias_add(Op& op) {
  const Value x = op.input(0);
  const int64_t axis = bias_axis(op);
  require_shape(op.input(1), "the bias", {x.dim(axis)});
  return x + reshape(op.input(1), vector_along(axis, x.dim(axis), x.rank()));
}

Value bias_add_gradient(Op& op) {
  const Value dy = op.input(0);
  return sum(dy, axes_except(bias_axis(op), dy.rank()));
}

}  // namespace

void register_activation_ops(OpRegistry& ops) {
  ops.add("BiasAdd", bias_add).type("T", numbers());
  ops.add("BiasAddV1", bias_add).type("T", numbers());
  ops.add("BiasAddGrad", bias_add_gradient).type("T", numbers());

  ops.add("Relu", unary([](In x) { return maximum(x, 0); })).type("T", numbers());
  ops.add("Relu6", unary([](In x) { return minimum(maximum(x, 0), 6); })).type("T", numbers());
  ops.add("ReluGrad", paired([](In dy, In x) { return masked(dy, x > 0); })).type("T", numbers());
  ops.add("Relu6Grad", paired([](In dy, In x) { return masked(dy, (x > 0) & (x < 6)); }))
      .type("T", numbers());

  const auto add = [&](const char* name, Lowering lower) {
    ops.add(name, std::move(lower)).type("T", floats());
  };
  add("LeakyRelu", leaky_relu);
  add("LeakyReluGrad", leaky_relu_gradient);
  add("Elu", unary([](In x) { return select(x < 0, expm1(x), x); }));
  add("EluGrad", paired([](In dy, In y) { return select(y < 0, dy * (y + 1), dy); }));
  add("Selu", unary(selu));
  add("SeluGrad", paired(selu_gradient));
  add("Softplus", unary([](In x) { return maximum(x, 0) + log1p(exp(-abs(x))); }));
  add("SoftplusGrad", paired([](In dy, In x) { return dy * sigmoid(x); }));
  add("Softsign", unary([](In x) { return x / (1 + abs(x)); }));
  add("SoftsignGrad", paired(softsign_gradient));
}

}  // namespace tfdml
