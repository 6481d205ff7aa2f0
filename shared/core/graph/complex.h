// Complex arithmetic, composed from that of float32. Operands broadcast.
#pragma once

#include "graph/elementwise.h"

namespace tfdml {

// Two float32 values of one shape.
struct Complex {
  Value real;
  Value imaginary;

  const Shape& shape() const { return real.shape(); }

  // Does the same to both parts, which is right for anything linear, such as a move or a sum.
  template <typename Function>
  Complex map(const Function& function) const {
    return {function(real), function(imaginary)};
  }
};

// From complex64, or from a value of any other type with no imaginary part.
Complex as_complex(const Value& x);
Value as_complex64(const Complex& z);

// The complex form of a product of reals, such as that of matrices.
template <typename Product>
Complex complex_product(const Complex& a, const Complex& b, const Product& product) {
  return {product(a.real, b.real) - product(a.imaginary, b.imaginary),
          product(a.real, b.imaginary) + product(a.imaginary, b.real)};
}

Complex conjugate(const Complex& z);
Complex operator*(const Complex& a, const Complex& b);
// Neither of these two overflows before its result does.
Complex operator/(const Complex& a, const Complex& b);
Value magnitude(const Complex& z);
Complex exp(const Complex& z);

}  // namespace tfdml
