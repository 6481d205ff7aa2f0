// The fused optimizer steps of Keras 2. Input 0 holds the weights, and its slots follow.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/precision.h"

namespace tfdml {
namespace {

// Checked access to the inputs of one step.
class Step {
 public:
  explicit Step(Op& op) : op_(&op), weights_(variable_input(op, 0, "T")) {}

  Value slot(int index) const { return like_weights(variable_input(*op_, index, "T"), "a slot"); }
  Value gradient(int index) const { return like_weights(op_->input(index), "the gradient"); }
  Value scalar(int index) const { return widened(scalar_input(*op_, index, "a hyperparameter")); }
  bool flag(std::string_view name) const { return op_->attribute<bool>(name); }

  // Returns the new value.
  Value set_slot(int index, const Value& value) const {
    op_->assign(index, cast(value, weights_.dtype()));
    return value;
  }

  // Moves a slot towards `target`, keeping the share `decay` of it.
  Value average_into(int index, const Value& target, const Value& decay) const {
    const Value old = slot(index);
    return set_slot(index, old + (target - old) * (1 - decay));
  }

  void descend(const Value& amount) const { set_slot(0, slot(0) - amount); }

 private:
  Value like_weights(const Value& x, std::string_view name) const {
    require_shape(x, name, weights_.shape());
    return widened(x);
  }

  Op* op_;
  Value weights_;
};

void gradient_descent(const Step& step) {
  step.descend(step.gradient(2) * step.scalar(1));
}

void momentum(const Step& step) {
  const Value rate = step.scalar(2);
  const Value gradient = step.gradient(3);
  const Value decay = step.scalar(4);
  const Value velocity = step.set_slot(1, step.slot(1) * decay + gradient);
  step.descend((step.flag("use_nesterov") ? gradient + velocity * decay : velocity) * rate);
}

void keras_momentum(const Step& step) {
  const Value push = step.gradient(3) * step.scalar(2);
  const Value decay = step.scalar(4);
  const Value velocity = step.set_slot(1, step.slot(1) * decay - push);
  step.descend(step.flag("use_nesterov") ? push - velocity * decay : -velocity);
}

void adagrad(const Step& step) {
  const Value rate = step.scalar(2);
  const Value epsilon = step.scalar(3);
  const Value gradient = step.gradient(4);
  Value squares = step.slot(1);
  if (step.flag("update_slots")) {
    squares = step.set_slot(1, squares + gradient * gradient);
  }
  step.descend(gradient * rate / (sqrt(squares) + epsilon));
}

void adadelta(const Step& step) {
  const Value rate = step.scalar(3);
  const Value decay = step.scalar(4);
  const Value epsilon = step.scalar(5);
  const Value gradient = step.gradient(6);
  const Value squares = step.average_into(1, gradient * gradient, decay);
  const Value update = sqrt(step.slot(2) + epsilon) * rsqrt(squares + epsilon) * gradient;
  step.average_into(2, update * update, decay);
  step.descend(update * rate);
}

void rms_prop(const Step& step) {
  const Value rate = step.scalar(3);
  const Value square_decay = step.scalar(4);
  const Value velocity_decay = step.scalar(5);
  const Value epsilon = step.scalar(6);
  const Value gradient = step.gradient(7);
  const Value squares = step.average_into(1, gradient * gradient, square_decay);
  const Value push = gradient * rate * rsqrt(squares + epsilon);
  step.descend(step.set_slot(2, step.slot(2) * velocity_decay + push));
}

void adam(const Step& step) {
  const Value beta1_power = step.scalar(3);
  const Value beta2_power = step.scalar(4);
  const Value rate = step.scalar(5) * sqrt(1 - beta2_power) / (1 - beta1_power);
  const Value beta1 = step.scalar(6);
  const Value beta2 = step.scalar(7);
  const Value epsilon = step.scalar(8);
  const Value gradient = step.gradient(9);
  const Value mean = step.average_into(1, gradient, beta1);
  const Value squares = step.average_into(2, gradient * gradient, beta2);
  const Value direction = step.flag("use_nesterov") ? gradient * (1 - beta1) + mean * beta1 : mean;
  step.descend(direction * rate / (sqrt(squares) + epsilon));
}

void adamax(const Step& step) {
  const Value beta1_power = step.scalar(3);
  const Value rate = step.scalar(4) / (1 - beta1_power);
  const Value beta1 = step.scalar(5);
  const Value beta2 = step.scalar(6);
  const Value epsilon = step.scalar(7);
  const Value gradient = step.gradient(8);
  const Value mean = step.average_into(1, gradient, beta1);
  const Value largest = step.set_slot(2, maximum(step.slot(2) * beta2, abs(gradient)));
  step.descend(rate * (mean / (largest + epsilon)));
}

}  // namespace

void register_optimizer_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, void (*apply_step)(const Step&)) {
    const auto lower = [apply_step](Op& op) {
      apply_step(Step(op));
      return Outputs();
    };
    ops.add(name, lower).type("T", floats()).with(&OpSpec::writes_variable);
  };
  add("ResourceApplyGradientDescent", gradient_descent);
  add("ResourceApplyMomentum", momentum);
  add("ResourceApplyKerasMomentum", keras_momentum);
  add("ResourceApplyAdagradV2", adagrad);
  add("ResourceApplyAdadelta", adadelta);
  add("ResourceApplyRMSProp", rms_prop);
  add("ResourceApplyAdam", adam);
  add("ResourceApplyAdaMax", adamax);
}

}  // namespace tfdml
