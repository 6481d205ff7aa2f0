#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tfdml {

// The element types that shaders handle. The numbers are TensorFlow's.
enum class DType : uint8_t {
  float32 = 1,
  int32 = 3,
  uint8 = 4,
  int16 = 5,
  int8 = 6,
  complex64 = 8,  // Only stored, moved and bitcast. graph/complex.h does its arithmetic.
  int64 = 9,
  boolean = 10,
  bfloat16 = 14,
  uint16 = 17,
  float16 = 19,
  uint32 = 22,
  uint64 = 23,
};

std::optional<DType> dtype_from_tensorflow(int number);
std::string_view name_of(DType dtype);
int byte_width(DType dtype);
bool is_float(DType dtype);
bool is_signed_integer(DType dtype);
bool is_unsigned_integer(DType dtype);
DType unsigned_of_width(int bytes);

// One element on the host: the float32 bits of any float, or an integer extended to 64 bits. A
// complex number has its imaginary part in the high word.
using Scalar = uint64_t;

// Rounds or wraps to what `dtype` can hold.
Scalar scalar_from_float(double value, DType dtype);
Scalar scalar_from_integer(int64_t value, DType dtype);
float scalar_as_float(Scalar scalar);
Scalar lowest_scalar(DType dtype);   // Minus infinity for floats.
Scalar highest_scalar(DType dtype);  // Infinity for floats.

Scalar load_scalar(const std::byte* element, DType dtype);
void store_scalar(std::byte* element, Scalar scalar, DType dtype);

}  // namespace tfdml
