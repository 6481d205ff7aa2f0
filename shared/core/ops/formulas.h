// Adapters that make a lowering out of a formula.
#pragma once

#include "ops/arguments.h"
#include "ops/registry.h"

namespace tfdml {

// Short for the parameters of a formula.
using In = const Value&;

inline Lowering unary(Value (*formula)(In)) {
  return [formula](Op& op) { return formula(op.input(0)); };
}

// The operands broadcast.
inline Lowering binary(Value (*formula)(In, In)) {
  return [formula](Op& op) { return formula(op.input(0), op.input(1)); };
}

// The operands must have the same shape, as those of a gradient op do.
inline Lowering paired(Value (*formula)(In, In)) {
  return [formula](Op& op) {
    require_shape(op.input(1), "the second input", op.input(0).shape());
    return formula(op.input(0), op.input(1));
  };
}

}  // namespace tfdml
