// Elementwise arithmetic and the functions of one number.
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/functions.h"

namespace tfdml {
namespace {

// Whether a truncated quotient with this remainder lies above the floored one.
Value was_rounded_up(In remainder, In divisor) {
  return not_equal(remainder, 0) & not_equal(remainder < 0, divisor < 0);
}

Value floor_divide(In x, In y) {
  if (is_float(x.dtype())) {
    return floor(x / y);
  }
  return x / y - cast(was_rounded_up(x % y, y), x.dtype());
}

Value floor_modulo(In x, In y) {
  const Value remainder = x % y;
  return select(was_rounded_up(remainder, y), remainder + y, remainder);
}

Value ceiling(In x) {
  return -floor(-x);
}

Value truncate_divide(In x, In y) {
  if (!is_float(x.dtype())) {
    return x / y;
  }
  const Value quotient = x / y;
  return select(quotient < 0, ceiling(quotient), floor(quotient));
}

Value reciprocal(In x) {
  return 1 / x;
}

Value reciprocal_gradient(In y, In dy) {
  return -dy * square(y);
}

Value cross(In a, In b) {
  require_rank_at_least(a, "each input", 1);
  if (a.dim(-1) != 3) {
    fail(ErrorCode::failed_precondition, "the last axis must have length 3 in shape ", a.shape());
  }
  const auto turned = [](In x, int steps) {
    return gather(x, (iota(x.graph(), 3) + steps) % 3, x.rank() - 1);
  };
  return turned(a, 1) * turned(b, 2) - turned(a, 2) * turned(b, 1);
}

// The bits of floats of one sign are in the order of their sizes. Staying with bits keeps subnormal
// results from being flushed.
Value next_after(In from, In to) {
  const Value bits = bitcast(from, DType::int32);
  const Value target = bitcast(to, DType::int32);
  const Value away_from_zero = not_equal(from < to, has_sign_bit(from));
  const Value neighbour = select(away_from_zero, bits + 1, bits - 1);
  const Value least = (target & INT32_MIN) | 1;
  const Value next = select(equal(from, to), target, select(equal(from, 0), least, neighbour));
  return bitcast(select(is_nan(from), bits, select(is_nan(to), target, next)), DType::float32);
}

Value zero_where_zero(In guard, In result) {
  return select(equal(guard, 0), 0, result);
}

Value add_n(Op& op) {
  Value total = op.input(0);
  for (const Value& term : op.inputs(1, op.input_count() - 1)) {
    require_shape(term, "each input", total.shape());
    total = total + term;
  }
  return total;
}

Value clip_by_value(Op& op) {
  const Value x = op.input(0);
  for (const Value& bound : op.inputs(1, 2)) {
    require(bound.rank() == 0 || bound.shape() == x.shape(),
            "a bound must be a scalar or have shape ", x.shape(), ", but has shape ",
            bound.shape());
  }
  return maximum(minimum(x, op.input(2)), op.input(1));
}

void register_binary(OpRegistry& ops) {
  const Lowering add = binary([](In x, In y) { return x + y; });
  ops.add("Add", add).type("T", signed_numbers() + DTypes{DType::uint8});
  ops.add("AddV2", add).type("T", numbers());
  ops.add("AddN", add_n).type("T", numbers());
  ops.add("Sub", binary([](In x, In y) { return x - y; })).type("T", numbers());
  ops.add("Mul", binary([](In x, In y) { return x * y; })).type("T", numbers());
  ops.add("Pow", binary([](In x, In y) { return pow(x, y); })).type("T", signed_numbers());
  ops.add("Maximum", binary([](In x, In y) { return maximum(x, y); })).type("T", numbers());
  ops.add("Minimum", binary([](In x, In y) { return minimum(x, y); })).type("T", numbers());
  ops.add("SquaredDifference", binary([](In x, In y) { return square(x - y); }))
      .type("T", floats() + index_types());
  ops.add("Cross", paired(cross)).type("T", numbers());
  ops.add("NextAfter", binary(next_after)).type("T", only_float32());
  ops.add("ClipByValue", clip_by_value).type("T", numbers());
}

void register_division(OpRegistry& ops) {
  const Lowering divide = binary([](In x, In y) { return x / y; });
  const Lowering remainder = binary([](In x, In y) { return x % y; });
  ops.add("Div", divide).type("T", numbers());
  ops.add("RealDiv", divide).type("T", floats());
  ops.add("FloorDiv", binary(floor_divide)).type("T", numbers());
  ops.add("TruncateDiv", binary(truncate_divide)).type("T", numbers());
  ops.add("FloorMod", binary(floor_modulo)).type("T", numbers());
  ops.add("Mod", remainder).type("T", floats() + index_types());
  ops.add("TruncateMod", remainder).type("T", floats() + index_types());
}

void register_guarded(OpRegistry& ops) {
  const auto add = [&](const char* name, Value (*formula)(In, In)) {
    ops.add(name, binary(formula)).type("T", floats());
  };
  add("DivNoNan", [](In x, In y) { return zero_where_zero(y, x / y); });
  add("MulNoNan", [](In x, In y) { return zero_where_zero(y, x * y); });
  add("Xdivy", [](In x, In y) { return zero_where_zero(x, x / y); });
  add("Xlogy", [](In x, In y) { return zero_where_zero(x, x * log(y)); });
  add("Xlog1py", [](In x, In y) { return zero_where_zero(x, x * log1p(y)); });
}

void register_unary(OpRegistry& ops) {
  ops.add("Neg", unary([](In x) { return -x; })).type("T", signed_numbers());
  ops.add("Abs", unary(abs)).type("T", signed_numbers());
  ops.add("Sign", unary(sign)).type("T", signed_numbers());
  ops.add("Square", unary(square)).type("T", numbers());
  ops.add("Round", unary([](In x) { return is_float(x.dtype()) ? rint(x) : x; }))
      .type("T", floats() + index_types());

  const auto add = [&](const char* name, Value (*formula)(In)) {
    ops.add(name, unary(formula)).type("T", floats());
  };
  add("Reciprocal", reciprocal);
  add("Inv", reciprocal);
  add("Sqrt", sqrt);
  add("Rsqrt", rsqrt);
  add("Exp", exp);
  add("Expm1", expm1);
  add("Log", log);
  add("Log1p", log1p);
  add("Sigmoid", sigmoid);
  add("Floor", floor);
  add("Ceil", ceiling);
  add("Rint", rint);
}

// Each takes the function's result and the gradient of that result.
void register_gradients(OpRegistry& ops) {
  const auto add = [&](const char* name, Value (*formula)(In, In)) {
    ops.add(name, paired(formula)).type("T", floats());
  };
  add("ReciprocalGrad", reciprocal_gradient);
  add("InvGrad", reciprocal_gradient);
  add("SqrtGrad", [](In y, In dy) { return 0.5 * dy / y; });
  add("RsqrtGrad", [](In y, In dy) { return -0.5 * (dy * y) * square(y); });
  add("TanhGrad", [](In y, In dy) { return dy * (1 - square(y)); });
  add("SigmoidGrad", [](In y, In dy) { return dy * y * (1 - y); });
}

}  // namespace

void register_arithmetic_ops(OpRegistry& ops) {
  register_binary(ops);
  register_division(ops);
  register_guarded(ops);
  register_unary(ops);
  register_gradients(ops);
}

}  // namespace tfdml
