// Small elementwise functions that several families of ops compose.
#pragma once

#include <limits>
#include <span>

#include "ops/op.h"

namespace tfdml {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Value square(const Value& x);
// Zero and NaN are their own signs.
Value sign(const Value& x);
Value is_finite(const Value& x);

// These two take float32, and tell the two zeros apart.
Value has_sign_bit(const Value& x);
Value with_sign_of(const Value& size, const Value& other);

// The constant term comes first.
Value polynomial(const Value& x, std::span<const double> coefficients);

}  // namespace tfdml
