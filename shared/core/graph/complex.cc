#include "graph/complex.h"

#include <limits>

namespace tfdml {
namespace {

Value larger_part(const Complex& z) {
  return maximum(abs(z.real), abs(z.imaginary));
}

Complex divided(const Complex& z, const Value& divisor) {
  return z.map([&](const Value& part) { return part / divisor; });
}

Value squared_magnitude(const Complex& z) {
  return z.real * z.real + z.imaginary * z.imaginary;
}

}  // namespace

Complex as_complex(const Value& x) {
  if (x.dtype() != DType::complex64) {
    const Value real = cast(x, DType::float32);
    return {real, full_like(real, 0)};
  }
  const Value bits = bitcast(x, DType::uint64);
  const auto low_word = [](const Value& wide) {
    return bitcast(cast(wide, DType::uint32), DType::float32);
  };
  return {low_word(bits), low_word(bits >> 32)};
}

Value as_complex64(const Complex& z) {
  const auto bits = [](const Value& part) {
    return cast(bitcast(part, DType::uint32), DType::uint64);
  };
  return bitcast(bits(z.real) | (bits(z.imaginary) << 32), DType::complex64);
}

Complex conjugate(const Complex& z) {
  return {z.real, -z.imaginary};
}

Complex operator*(const Complex& a, const Complex& b) {
  return complex_product(a, b, [](const Value& x, const Value& y) { return x * y; });
}

Complex operator/(const Complex& a, const Complex& b) {
  const Value scale = larger_part(b);
  const Complex near_one = divided(b, scale);
  return divided(divided(a, scale) * conjugate(near_one), squared_magnitude(near_one));
}

Value magnitude(const Complex& z) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Value scale = larger_part(z);
  const Value is_infinite = equal(abs(z.real), kInfinity) | equal(abs(z.imaginary), kInfinity);
  const Value finite =
      select(equal(scale, 0), 0, scale * sqrt(squared_magnitude(divided(z, scale))));
  return select(is_infinite, kInfinity, finite);
}

Complex exp(const Complex& z) {
  const Value length = exp(z.real);
  return {length * cos(z.imaginary), select(equal(z.imaginary, 0), 0, length * sin(z.imaginary))};
}

}  // namespace tfdml
