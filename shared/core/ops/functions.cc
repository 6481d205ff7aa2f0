#include "ops/functions.h"

namespace tfdml {

Value square(const Value& x) {
  return x * x;
}

Value sign(const Value& x) {
  return select(x > 0, scalar_like(x, 1), select(x < 0, -1, x));
}

Value is_finite(const Value& x) {
  return abs(x) < kInfinity;
}

Value has_sign_bit(const Value& x) {
  return bitcast(x, DType::int32) < 0;
}

Value with_sign_of(const Value& size, const Value& other) {
  constexpr uint32_t kSignBit = 0x80000000;
  const Value bits = bitcast(abs(size), DType::uint32) | (bitcast(other, DType::uint32) & kSignBit);
  return bitcast(bits, DType::float32);
}

Value polynomial(const Value& x, std::span<const double> coefficients) {
  if (coefficients.size() == 1) {
    return scalar_like(x, coefficients.front());
  }
  return coefficients.front() + x * polynomial(x, coefficients.subspan(1));
}

}  // namespace tfdml
