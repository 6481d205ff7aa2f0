// Comparisons, choices, and logical and bitwise operations.
#include <algorithm>

#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/functions.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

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

Value approximately_equal(Op& op) {
  require_shape(op.input(1), "y", op.input(0).shape());
  return abs(op.input(0) - op.input(1)) <= op.attribute<float>("tolerance");
}

Value check_numerics(Op& op) {
  Value x = op.input(0);
  const auto occurs = [&](In found) {
    return op.evaluate(reduce(flatten(found), Reducer::max, {0})).front() != 0;
  };
  if (occurs(~is_finite(x))) {
    const char* infinite = occurs(is_nan(x)) ? "Inf and NaN" : "Inf";
    fail(ErrorCode::invalid_argument, op.attribute<std::string>("message"), " : Tensor had ",
         occurs(equal(abs(x), kInfinity)) ? infinite : "NaN", " values");
  }
  return x;
}

// Adds up neighbouring bits, then pairs, then nibbles. The product sums the four bytes.
Value bits_set_in_word(In word) {
  const Value pairs = word - ((word >> 1) & 0x55555555);
  const Value nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

Value population_count(In x) {
  const Value bits = cast(x, unsigned_of_width(byte_width(x.dtype())));
  Value count = bits_set_in_word(cast(bits, DType::uint32));
  if (bits.dtype() == DType::uint64) {
    count = count + bits_set_in_word(cast(bits >> 32, DType::uint32));
  }
  return cast(count, DType::uint8);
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
  ops.add("IsFinite", unary(is_finite)).type("T", floats());
  ops.add("ApproximateEqual", approximately_equal).type("T", floats());
  for (const char* name : {"CheckNumerics", "CheckNumericsV2"}) {
    ops.add(name, check_numerics).type("T", floats()).with(&OpSpec::data_dependent);
  }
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
  ops.add("PopulationCount", unary(population_count)).type("T", integer_types());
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
