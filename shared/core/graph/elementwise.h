// Elementwise arithmetic. Operands share a dtype and broadcast as in NumPy; shapes that do not
// broadcast throw invalid_argument. A plain number takes the dtype of the other operand.
#pragma once

#include "graph/value.h"

namespace tfdml {

Shape broadcast_shapes(const Shape& a, const Shape& b);

Value apply(ScalarOp op, std::vector<Value> operands);

// Floats become integers by truncation; anything but zero becomes true.
Value cast(const Value& x, DType dtype);
// Whether a node turns 16-bit floats into float32, which loses nothing.
bool widens_halves(const Node& node);
// As tf.bitcast: a change of width adds or removes a last axis.
Value bitcast(const Value& x, DType dtype);

Value operator-(const Value& x);
Value abs(const Value& x);
Value sqrt(const Value& x);
Value rsqrt(const Value& x);
Value exp(const Value& x);
Value expm1(const Value& x);
Value log(const Value& x);
Value log1p(const Value& x);
Value sin(const Value& x);
Value cos(const Value& x);
Value tanh(const Value& x);
Value sigmoid(const Value& x);
Value erf(const Value& x);
Value erfc(const Value& x);
Value floor(const Value& x);
Value rint(const Value& x);  // Halves go to the even neighbour.
Value is_nan(const Value& x);

// One side of a binary operation: a value or a plain number.
class Operand {
 public:
  Operand(const Value& value) : value_(&value) {}  // NOLINT(google-explicit-constructor)
  Operand(double number) : number_(number) {}      // NOLINT(google-explicit-constructor)

  // The operand as a value; a number takes the graph and dtype of `other`.
  Value beside(const Operand& other) const;

 private:
  const Value* value_ = nullptr;
  double number_ = 0;
};

Value operator+(Operand a, Operand b);
Value operator-(Operand a, Operand b);
Value operator*(Operand a, Operand b);
// As in C: integer quotients truncate and remainders take the sign of `a`. An integer divided by
// zero gives zero for both.
Value operator/(Operand a, Operand b);
Value operator%(Operand a, Operand b);
Value pow(Operand a, Operand b);
Value minimum(Operand a, Operand b);  // NaN if either side is.
Value maximum(Operand a, Operand b);

// Logical on booleans, bitwise on integers.
Value operator~(const Value& x);
Value operator&(Operand a, Operand b);
Value operator|(Operand a, Operand b);
Value operator^(Operand a, Operand b);
// The count must lie within the width of the type.
Value operator<<(Operand a, Operand b);
Value operator>>(Operand a, Operand b);

Value equal(Operand a, Operand b);
Value not_equal(Operand a, Operand b);
Value operator<(Operand a, Operand b);
Value operator<=(Operand a, Operand b);
Value operator>(Operand a, Operand b);
Value operator>=(Operand a, Operand b);

Value select(const Value& condition, Operand if_true, Operand if_false);

}  // namespace tfdml
