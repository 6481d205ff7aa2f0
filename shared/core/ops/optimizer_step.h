#pragma once

#include <optional>
#include <string_view>

#include "graph/scatter.h"
#include "ops/op.h"

namespace tfdml {

// Checked access, in float32, to the inputs of one optimizer step. Input 0 holds the weights, and
// its slots follow. Inputs are numbered as in the dense op.
//
// A sparse step has indices after its gradient, and sees only the rows that they name. The
// gradients of equal indices are added up first, as TensorFlow's optimizers do before they call it.
class OptimizerStep {
 public:
  OptimizerStep(Op& op, int gradient_index, bool is_sparse);

  Value weights() const { return slot(0); }
  Value slot(int index) const;
  const Value& gradient() const { return gradient_; }
  Value scalar(int index) const;
  bool flag(std::string_view name) const { return op_->attribute<bool>(name); }

  // Returns the new value.
  Value set_slot(int index, const Value& value) const;
  // Moves a slot towards `target`, keeping the share `decay` of it.
  Value average_into(int index, const Value& target, const Value& decay) const;
  void set_weights(const Value& value) const { set_slot(0, value); }
  void descend(const Value& amount) const { set_weights(weights() - amount); }

 private:
  Op* op_;
  int gradient_index_;
  Shape shape_;
  Value gradient_;
  std::optional<NamedRows> rows_;
};

}  // namespace tfdml
