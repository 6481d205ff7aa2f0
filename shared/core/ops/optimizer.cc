// The fused optimizer steps of Keras 2 and TensorFlow 1. Each formula serves the dense op and the
// sparse one.
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/functions.h"
#include "ops/optimizer_step.h"

namespace tfdml {
namespace {

using Step = const OptimizerStep&;

void gradient_descent(Step step) {
  step.descend(step.gradient() * step.scalar(1));
}

void momentum(Step step) {
  const Value rate = step.scalar(2);
  const Value decay = step.scalar(4);
  const Value& gradient = step.gradient();
  const Value velocity = step.set_slot(1, step.slot(1) * decay + gradient);
  step.descend((step.flag("use_nesterov") ? gradient + velocity * decay : velocity) * rate);
}

void keras_momentum(Step step) {
  const Value push = step.gradient() * step.scalar(2);
  const Value decay = step.scalar(4);
  const Value velocity = step.set_slot(1, step.slot(1) * decay - push);
  step.descend(step.flag("use_nesterov") ? push - velocity * decay : -velocity);
}

Value add_squares(Step step, int slot) {
  return step.set_slot(slot, step.slot(slot) + square(step.gradient()));
}

Value adagrad_squares(Step step) {
  return step.flag("update_slots") ? add_squares(step, 1) : step.slot(1);
}

void adagrad(Step step) {
  step.descend(step.gradient() * step.scalar(2) * rsqrt(adagrad_squares(step)));
}

void adagrad_with_epsilon(Step step) {
  const Value rate = step.scalar(2);
  const Value epsilon = step.scalar(3);
  step.descend(step.gradient() * rate / (sqrt(adagrad_squares(step)) + epsilon));
}

void adadelta(Step step) {
  const Value rate = step.scalar(3);
  const Value decay = step.scalar(4);
  const Value epsilon = step.scalar(5);
  const Value squares = step.average_into(1, square(step.gradient()), decay);
  const Value update = sqrt(step.slot(2) + epsilon) * rsqrt(squares + epsilon) * step.gradient();
  step.average_into(2, square(update), decay);
  step.descend(update * rate);
}

// The centered form has one more slot, for the mean, in front of the others.
template <bool kCentered>
void rms_prop(Step step) {
  constexpr int kSquares = kCentered ? 2 : 1;
  constexpr int kVelocity = kSquares + 1;
  const Value rate = step.scalar(kVelocity + 1);
  const Value square_decay = step.scalar(kVelocity + 2);
  const Value velocity_decay = step.scalar(kVelocity + 3);
  const Value epsilon = step.scalar(kVelocity + 4);
  Value spread = step.average_into(kSquares, square(step.gradient()), square_decay);
  if (kCentered) {
    spread = spread - square(step.average_into(1, step.gradient(), square_decay));
  }
  const Value push = step.gradient() * rate * rsqrt(spread + epsilon);
  step.descend(step.set_slot(kVelocity, step.slot(kVelocity) * velocity_decay + push));
}

// AMSGrad has one more slot, for the largest mean square so far.
template <bool kAmsgrad>
void adam(Step step) {
  constexpr int kFirst = kAmsgrad ? 4 : 3;
  const Value beta1_power = step.scalar(kFirst);
  const Value beta2_power = step.scalar(kFirst + 1);
  const Value rate = step.scalar(kFirst + 2) * sqrt(1 - beta2_power) / (1 - beta1_power);
  const Value beta1 = step.scalar(kFirst + 3);
  const Value beta2 = step.scalar(kFirst + 4);
  const Value epsilon = step.scalar(kFirst + 5);
  Value direction = step.average_into(1, step.gradient(), beta1);
  Value squares = step.average_into(2, square(step.gradient()), beta2);
  if (kAmsgrad) {
    squares = step.set_slot(3, maximum(step.slot(3), squares));
  } else if (step.flag("use_nesterov")) {
    direction = step.gradient() * (1 - beta1) + direction * beta1;
  }
  step.descend(direction * rate / (sqrt(squares) + epsilon));
}

void adamax(Step step) {
  const Value beta1_power = step.scalar(3);
  const Value rate = step.scalar(4) / (1 - beta1_power);
  const Value beta1 = step.scalar(5);
  const Value beta2 = step.scalar(6);
  const Value epsilon = step.scalar(7);
  const Value mean = step.average_into(1, step.gradient(), beta1);
  const Value largest = step.set_slot(2, maximum(step.slot(2) * beta2, abs(step.gradient())));
  step.descend(rate * (mean / (largest + epsilon)));
}

// Positive where the gradient has the sign of its running mean, and negative where it has not.
Value agreement(Step step) {
  const Value sign_decay = step.scalar(4);
  const Value mean = step.average_into(1, step.gradient(), step.scalar(5));
  return sign_decay * sign(step.gradient()) * sign(mean);
}

void add_sign(Step step) {
  const Value alpha = step.scalar(3);
  step.descend(step.scalar(2) * (alpha + agreement(step)) * step.gradient());
}

void power_sign(Step step) {
  const Value log_base = step.scalar(3);
  step.descend(step.scalar(2) * exp(log_base * agreement(step)) * step.gradient());
}

// Moves towards zero by `amount`, if that is positive, and stops there.
Value shrunk(In x, In amount) {
  return sign(x) * maximum(abs(x) - maximum(amount, 0), 0);
}

void proximal_step(Step step, In rate, In l1, In l2) {
  step.set_weights(shrunk(step.weights() - step.gradient() * rate, rate * l1) / (1 + rate * l2));
}

void proximal_gradient_descent(Step step) {
  proximal_step(step, step.scalar(1), step.scalar(2), step.scalar(3));
}

void proximal_adagrad(Step step) {
  proximal_step(step, step.scalar(2) * rsqrt(add_squares(step, 1)), step.scalar(3), step.scalar(4));
}

void adagrad_dual_averaging(Step step) {
  const Value rate = step.scalar(4);
  const Value l1 = step.scalar(5);
  const Value l2 = step.scalar(6);
  const Value steps = step.scalar(7);
  const Value total = step.set_slot(1, step.slot(1) + step.gradient());
  const Value squares = add_squares(step, 2);
  step.set_weights(-rate * shrunk(total, l1 * steps) / (l2 * steps * rate + sqrt(squares)));
}

// The second version also shrinks the weights through their gradient.
template <bool kShrinks>
void ftrl(Step step) {
  const Value rate = step.scalar(4);
  const Value l1 = step.scalar(5);
  const Value l2 = step.scalar(6);
  const Value power = -step.scalar(kShrinks ? 8 : 7);
  const auto raised = [&](In x) { return select(equal(power, 0.5), sqrt(x), pow(x, power)); };
  const Value gradient =
      kShrinks ? step.gradient() + 2 * step.scalar(7) * step.weights() : step.gradient();

  // With this flag the linear slot is kept multiplied by the rate, which may then be zero.
  const bool multiplied = step.flag("multiply_linear_by_lr");
  const Value scale = multiplied ? rate : scalar_like(rate, 1);
  const Value divisor = multiplied ? scalar_like(rate, 1) : rate;
  const Value before = raised(step.slot(1));
  const Value after = raised(add_squares(step, 1));
  const Value change = gradient * scale - (after - before) / divisor * step.weights();
  const Value linear = step.set_slot(2, step.slot(2) + change);
  const Value weights = -shrunk(linear, l1 * scale) / (after / divisor + 2 * l2 * scale);
  step.set_weights(select(abs(linear) > l1 * scale, weights, 0));
}

struct Optimizer {
  std::string name;
  void (*apply_step)(Step);
  int gradient_index;
};

void add_optimizer(OpRegistry& ops, const Optimizer& optimizer, bool is_sparse) {
  const auto lower = [=](Op& op) {
    optimizer.apply_step(OptimizerStep(op, optimizer.gradient_index, is_sparse));
    return Outputs();
  };
  ops.add((is_sparse ? "ResourceSparseApply" : "ResourceApply") + optimizer.name, lower)
      .type("T", floats())
      .with(&OpSpec::writes_variable);
}

}  // namespace

void register_optimizer_ops(OpRegistry& ops) {
  const std::vector<Optimizer> only_dense = {
      {"GradientDescent", gradient_descent, 2},
      {"Adam", adam<false>, 9},
      {"AdamWithAmsgrad", adam<true>, 10},
      {"AdaMax", adamax, 8},
      {"AddSign", add_sign, 6},
      {"PowerSign", power_sign, 6},
  };
  const std::vector<Optimizer> dense_and_sparse = {
      {"Momentum", momentum, 3},
      {"KerasMomentum", keras_momentum, 3},
      {"Adagrad", adagrad, 3},
      {"AdagradV2", adagrad_with_epsilon, 4},
      {"AdagradDA", adagrad_dual_averaging, 3},
      {"Adadelta", adadelta, 6},
      {"RMSProp", rms_prop<false>, 7},
      {"CenteredRMSProp", rms_prop<true>, 8},
      {"ProximalGradientDescent", proximal_gradient_descent, 4},
      {"ProximalAdagrad", proximal_adagrad, 5},
      {"Ftrl", ftrl<false>, 3},
      {"FtrlV2", ftrl<true>, 3},
  };
  for (const Optimizer& optimizer : only_dense) {
    add_optimizer(ops, optimizer, /*is_sparse=*/false);
  }
  for (const Optimizer& optimizer : dense_and_sparse) {
    add_optimizer(ops, optimizer, /*is_sparse=*/false);
    add_optimizer(ops, optimizer, /*is_sparse=*/true);
  }
}

}  // namespace tfdml
