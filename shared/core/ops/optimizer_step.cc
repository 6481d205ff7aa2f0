#include "ops/optimizer_step.h"

#include "ops/arguments.h"
#include "ops/precision.h"
#include "ops/shapes.h"

namespace tfdml {

OptimizerStep::OptimizerStep(Op& op, int gradient_index, bool is_sparse)
    : op_(&op),
      gradient_index_(gradient_index),
      shape_(variable_input(op, 0, "T").shape()),
      gradient_(widened(op.input(gradient_index))) {
  if (!is_sparse) {
    require_shape(gradient_, "the gradient", shape_);
    return;
  }
  const Value indices = op.input(gradient_index + 1);
  require_rank_at_least(op.variable(0), "the variable", 1);
  require_rank(indices, "indices", 1);
  require_shape(gradient_, "the gradient", with_dim(shape_, 0, indices.size()));
  rows_.emplace(indices, shape_[0]);
  const Shape flat_rows = {indices.size(), lines_along(shape_, 0).inner};
  gradient_ = rows_->merge(reshape(gradient_, flat_rows), Reducer::sum);
}

Value OptimizerStep::slot(int index) const {
  const Value variable = variable_input(*op_, index, "T");
  require_shape(variable, "a slot", shape_);
  return widened(rows_ ? rows_->read(variable) : variable);
}

Value OptimizerStep::scalar(int index) const {
  const int position = rows_ && index > gradient_index_ ? index + 1 : index;
  return cast(scalar_input(*op_, position, "a hyperparameter"), DType::float32);
}

Value OptimizerStep::set_slot(int index, const Value& value) const {
  const Value variable = op_->variable(index);
  const Value rounded = cast(value, variable.dtype());
  op_->assign(index, rows_ ? rows_->write(variable, rounded) : rounded);
  return value;
}

Value OptimizerStep::average_into(int index, const Value& target, const Value& decay) const {
  const Value old = slot(index);
  return set_slot(index, old + (target - old) * (1 - decay));
}

}  // namespace tfdml
