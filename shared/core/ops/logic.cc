// Comparisons, choices, and logical and bitwise operations.
#include <algorithm>
#include <limits>

#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool can_broadcast(In x, In y) {
  for (int64_t axis = -std::min(x.rank(), y.rank()); axis < 0; ++axis) {
    if (x.dim(axis) != y.dim(axis) && x.dim(axis) != 1 && y.dim(axis) != 1) {
      return false;
    }
  }
  return true;
}

Value equal_op(Op& op) {
  if (!op.attribute<bool>("incompatible_shape_error") && !can_broadcast(op.input(0), op.input(1))) {
    return full(op.graph(), 0, DType::boolean);
  }
  return equal(op.input(0), op.input(1));
}

// The first version of Select does not broadcast, but a vector may choose whole rows.
Value select_rows_or_elements(Op& op) {
  Value condition = op.input(0);
  const Value if_true = op.input(1);
  require_shape(op.input(2), "'else'", if_true.shape());
  if (condition.rank() == 1 && if_true.rank() > 1) {
    require_shape(condition, "a condition on rows", {if_true.dim(0)});
    condition = reshape(condition, vector_along(0, if_true.dim(0), if_true.rank()));
  } else if (condition.rank() > 0) {
    require_shape(condition, "the condition", if_true.shape());
  }
  return select(condition, if_true, op.input(2));
}

Value shift_count(In count) {
  return minimum(maximum(count, 0), 8 * byte_width(count.dtype()) - 1);
}

void register_comparisons(OpRegistry& ops) {
  ops.add("Equal", equal_op).type("T", numbers() + booleans());
  ops.add("NotEqual", [](Op& op) { return ~equal_op(op); }).type("T", numbers() + booleans());
  ops.add("Less", binary([](In x, In y) { return x < y; })).type("T", numbers());
  ops.add("LessEqual", binary([](In x, In y) { return x <= y; })).type("T", numbers());
  ops.add("Greater", binary([](In x, In y) { return x > y; })).type("T", numbers());
  ops.add("GreaterEqual", binary([](In x, In y) { return x >= y; })).type("T", numbers());

  ops.add("IsNan", unary(is_nan)).type("T", floats());
  ops.add("IsInf", unary([](In x) { return equal(abs(x), kInfinity); })).type("T", floats());
  ops.add("IsFinite", unary([](In x) { return abs(x) < kInfinity; })).type("T", floats());
}

void register_bit_operations(OpRegistry& ops) {
  const Lowering invert = unary([](In x) { return ~x; });
  const Lowering both = binary([](In x, In y) { return x & y; });
  const Lowering either = binary([](In x, In y) { return x | y; });
  ops.add("LogicalNot", invert);
  ops.add("LogicalAnd", both);
  ops.add("LogicalOr", either);
  ops.add("Invert", invert).type("T", integer_types());
  ops.add("BitwiseAnd", both).type("T", integer_types());
  ops.add("BitwiseOr", either).type("T", integer_types());
  ops.add("BitwiseXor", binary([](In x, In y) { return x ^ y; })).type("T", integer_types());
  ops.add("LeftShift", binary([](In x, In y) { return x << shift_count(y); }))
      .type("T", integer_types());
  ops.add("RightShift", binary([](In x, In y) { return x >> shift_count(y); }))
      .type("T", integer_types());
}

}  // namespace

void register_logic_ops(OpRegistry& ops) {
  register_comparisons(ops);
  register_bit_operations(ops);
  ops.add("Select", select_rows_or_elements).type("T", all_types());
  ops.add("SelectV2", [](Op& op) { return select(op.input(0), op.input(1), op.input(2)); })
      .type("T", all_types());
}

}  // namespace tfdml
