// Trigonometric and hyperbolic functions, and their inverses.
#include <array>
#include <numbers>

#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/functions.h"

namespace tfdml {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// From here on, adding 1 to a square changes nothing in float32.
constexpr double kLarge = 1e4;

// For 0 <= t <= 1. Turning back by pi / 4 where t is large keeps the series short.
Value small_arctangent(In t) {
  constexpr std::array kSeries = {1.0,       -1.0 / 3, 1.0 / 5,   -1.0 / 7, 1.0 / 9,
                                  -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17};
  const Value turns = t > std::numbers::sqrt2 - 1;
  const Value u = select(turns, (t - 1) / (t + 1), t);
  const Value angle = u * polynomial(square(u), kSeries);
  return select(turns, angle + pi / 4, angle);
}

Value atan2(In y, In x) {
  const Value low = minimum(abs(x), abs(y));
  const Value high = maximum(abs(x), abs(y));
  // Two zeros and two infinities have no quotient.
  const Value ratio = select(equal(low, high), cast(high > 0, x.dtype()), low / high);
  const Value octant = small_arctangent(ratio);
  const Value quadrant = select(abs(y) > abs(x), pi / 2 - octant, octant);
  return with_sign_of(select(has_sign_bit(x), pi - quadrant, quadrant), y);
}

// The other side of a right triangle whose hypotenuse is 1.
Value other_side(In x) {
  return sqrt((1 - x) * (1 + x));
}

// exp(|x|) / 2, which is still finite where the exponential has just overflowed.
Value half_exponential(In x) {
  return exp(abs(x) - 1) * (std::numbers::e / 2);
}

Value sinh(In x) {
  const Value grown = expm1(abs(x));
  const Value small = 0.5 * (grown + grown / (grown + 1));
  return with_sign_of(select(abs(x) < 10, small, half_exponential(x)), x);
}

Value cosh(In x) {
  return half_exponential(x) + 0.25 / half_exponential(x);
}

Value asinh(In x) {
  const Value size = abs(x);
  const Value small = log1p(size + square(size) / (1 + sqrt(1 + square(size))));
  return with_sign_of(select(size < kLarge, small, log(size) + ln2), x);
}

Value acosh(In x) {
  const Value excess = x - 1;
  const Value small = log1p(excess + sqrt(excess * (x + 1)));
  return select(x < 1, kNan, select(x < kLarge, small, log(x) + ln2));
}

Value atanh(In x) {
  return with_sign_of(0.5 * log1p(2 * abs(x) / (1 - abs(x))), x);
}

}  // namespace

void register_trigonometric_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, Value (*formula)(In)) {
    ops.add(name, unary(formula)).type("T", floats());
  };
  add("Sin", sin);
  add("Cos", cos);
  add("Tan", [](In x) { return sin(x) / cos(x); });
  add("Asin", [](In x) { return atan2(x, other_side(x)); });
  add("Acos", [](In x) { return atan2(other_side(x), x); });
  add("Atan", [](In x) { return atan2(x, scalar_like(x, 1)); });
  ops.add("Atan2", binary(atan2)).type("T", floats());

  add("Sinh", sinh);
  add("Cosh", cosh);
  add("Tanh", tanh);
  add("Asinh", asinh);
  add("Acosh", acosh);
  add("Atanh", atanh);
}

}  // namespace tfdml
