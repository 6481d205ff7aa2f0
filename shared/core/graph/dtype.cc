#include "graph/dtype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace tfdml {
namespace {

enum class Family : uint8_t { floating, signed_integer, unsigned_integer, boolean, complex };

struct Traits {
  DType dtype;
  std::string_view name;
  int width;
  Family family;
};

constexpr std::array<Traits, 13> kTraits = {{
    {DType::float32, "float32", 4, Family::floating},
    {DType::int32, "int32", 4, Family::signed_integer},
    {DType::int64, "int64", 8, Family::signed_integer},
    {DType::boolean, "bool", 1, Family::boolean},
    {DType::float16, "float16", 2, Family::floating},
    {DType::bfloat16, "bfloat16", 2, Family::floating},
    {DType::int8, "int8", 1, Family::signed_integer},
    {DType::int16, "int16", 2, Family::signed_integer},
    {DType::uint8, "uint8", 1, Family::unsigned_integer},
    {DType::uint16, "uint16", 2, Family::unsigned_integer},
    {DType::uint32, "uint32", 4, Family::unsigned_integer},
    {DType::uint64, "uint64", 8, Family::unsigned_integer},
    {DType::complex64, "complex64", 8, Family::complex},
}};

const Traits& traits(DType dtype) {
  return *std::ranges::find(kTraits, dtype, &Traits::dtype);
}

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kLargestFloat16 = 65504;

// Rounds to `digits` significant bits, with gradual underflow below 2^(min_exponent - 1).
float round_to_digits(float value, int digits, int min_exponent) {
  int exponent = 0;
  std::frexp(value, &exponent);
  const int unit = std::max(exponent, min_exponent) - digits;
  return std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
}

float round_to(float value, DType dtype) {
  if (dtype == DType::float32 || !std::isfinite(value)) {
    return value;
  }
  if (dtype == DType::bfloat16) {
    return round_to_digits(value, 8, -125);
  }
  const float rounded = round_to_digits(value, 11, -13);
  return std::abs(rounded) > kLargestFloat16 ? std::copysign(kInfinity, value) : rounded;
}

// The two formats line up once the exponent is rebiased by this factor, subnormals included.
constexpr double kFloat16Rebias = 0x1p1008;
constexpr int kFloat16Shift = 42;

float decode_float16(uint64_t bits) {
  const uint64_t magnitude = bits & 0x7fffU;
  float value = magnitude == 0x7c00U ? kInfinity : std::numeric_limits<float>::quiet_NaN();
  if (magnitude < 0x400U) {
    value = std::ldexp(static_cast<float>(magnitude), -24);
  } else if (magnitude < 0x7c00U) {
    value = static_cast<float>(std::bit_cast<double>(magnitude << kFloat16Shift) * kFloat16Rebias);
  }
  return (bits & 0x8000U) != 0 ? -value : value;
}

uint64_t encode_float16(float value) {
  const uint64_t sign = std::signbit(value) ? 0x8000U : 0;
  const double magnitude = std::abs(value);
  if (!std::isfinite(value)) {
    return sign | (std::isnan(value) ? 0x7e00U : 0x7c00U);
  }
  if (magnitude < 0x1p-14) {
    return sign | static_cast<uint64_t>(std::ldexp(magnitude, 24));
  }
  return sign | (std::bit_cast<uint64_t>(magnitude / kFloat16Rebias) >> kFloat16Shift);
}

}  // namespace

std::optional<DType> dtype_from_tensorflow(int number) {
  for (const Traits& entry : kTraits) {
    if (static_cast<int>(entry.dtype) == number) {
      return entry.dtype;
    }
  }
  return std::nullopt;
}

std::string_view name_of(DType dtype) {
  return traits(dtype).name;
}

int byte_width(DType dtype) {
  return traits(dtype).width;
}

bool is_float(DType dtype) {
  return traits(dtype).family == Family::floating;
}

bool is_signed_integer(DType dtype) {
  return traits(dtype).family == Family::signed_integer;
}

bool is_unsigned_integer(DType dtype) {
  return traits(dtype).family == Family::unsigned_integer;
}

DType unsigned_of_width(int bytes) {
  return std::ranges::find_if(kTraits,
                              [&](const Traits& entry) {
                                return entry.family == Family::unsigned_integer &&
                                       entry.width == bytes;
                              })
      ->dtype;
}

Scalar scalar_from_float(double value, DType dtype) {
  if (dtype == DType::complex64) {
    return scalar_from_float(value, DType::float32);
  }
  if (is_float(dtype)) {
    return std::bit_cast<uint32_t>(round_to(static_cast<float>(value), dtype));
  }
  if (dtype == DType::boolean) {
    return value != 0 ? 1 : 0;
  }
  if (dtype == DType::uint64 && value >= 0 && value < 0x1p64) {
    return static_cast<uint64_t>(value);
  }
  const bool representable = std::abs(value) < 0x1p63;
  return scalar_from_integer(representable ? static_cast<int64_t>(value) : INT64_MIN, dtype);
}

Scalar scalar_from_integer(int64_t value, DType dtype) {
  if (is_float(dtype) || dtype == DType::complex64) {
    return scalar_from_float(static_cast<float>(value), dtype);
  }
  if (dtype == DType::boolean) {
    return value != 0 ? 1 : 0;
  }
  const int spare_bits = 64 - 8 * byte_width(dtype);
  const uint64_t shifted = static_cast<uint64_t>(value) << spare_bits;
  return is_signed_integer(dtype) ? static_cast<int64_t>(shifted) >> spare_bits
                                  : shifted >> spare_bits;
}

float scalar_as_float(Scalar scalar) {
  return std::bit_cast<float>(static_cast<uint32_t>(scalar));
}

Scalar lowest_scalar(DType dtype) {
  if (is_float(dtype)) {
    return scalar_from_float(-kInfinity, dtype);
  }
  return is_signed_integer(dtype) ? ~highest_scalar(dtype) : 0;
}

Scalar highest_scalar(DType dtype) {
  if (is_float(dtype)) {
    return scalar_from_float(kInfinity, dtype);
  }
  if (is_signed_integer(dtype)) {
    return UINT64_MAX >> (65 - 8 * byte_width(dtype));
  }
  return scalar_from_integer(-1, dtype);
}

Scalar load_scalar(const std::byte* element, DType dtype) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, byte_width(dtype));
  switch (dtype) {
    case DType::float32:
    case DType::complex64:
      return bits;
    case DType::bfloat16:
      return bits << 16U;
    case DType::float16:
      return std::bit_cast<uint32_t>(decode_float16(bits));
    default:
      return scalar_from_integer(static_cast<int64_t>(bits), dtype);
  }
}

void store_scalar(std::byte* element, Scalar scalar, DType dtype) {
  uint64_t bits = scalar;
  if (dtype == DType::bfloat16) {
    bits = scalar >> 16U;
  } else if (dtype == DType::float16) {
    bits = encode_float16(scalar_as_float(scalar));
  }
  std::memcpy(element, &bits, byte_width(dtype));
}

}  // namespace tfdml
