#include "graph/scalar_math.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/error.h"

namespace tfdml {
namespace {

Scalar convert(Scalar x, DType from, DType to) {
  if (is_float(from)) {
    return scalar_from_float(scalar_as_float(x), to);
  }
  if (from == DType::uint64 && is_float(to)) {
    return scalar_from_float(static_cast<float>(x), to);
  }
  return scalar_from_integer(static_cast<int64_t>(x), to);
}

Scalar reinterpret(Scalar x, DType from, DType to) {
  std::array<std::byte, sizeof(Scalar)> bytes{};
  store_scalar(bytes.data(), x, from);
  return load_scalar(bytes.data(), to);
}

// Comparisons give 0 or 1.
double compute_float(ScalarOp op, double a, double b) {
  switch (op) {
    case ScalarOp::negate:
      return -a;
    case ScalarOp::abs:
      return std::abs(a);
    case ScalarOp::sqrt:
      return std::sqrt(a);
    case ScalarOp::rsqrt:
      return 1 / std::sqrt(a);
    case ScalarOp::exp:
      return std::exp(a);
    case ScalarOp::expm1:
      return std::expm1(a);
    case ScalarOp::log:
      return std::log(a);
    case ScalarOp::log1p:
      return std::log1p(a);
    case ScalarOp::sin:
      return std::sin(a);
    case ScalarOp::cos:
      return std::cos(a);
    case ScalarOp::tanh:
      return std::tanh(a);
    case ScalarOp::erf:
      return std::erf(a);
    case ScalarOp::erfc:
      return std::erfc(a);
    case ScalarOp::floor:
      return std::floor(a);
    case ScalarOp::rint:
      return std::nearbyint(a);
    case ScalarOp::is_nan:
      return std::isnan(a) ? 1 : 0;
    case ScalarOp::add:
      return a + b;
    case ScalarOp::subtract:
      return a - b;
    case ScalarOp::multiply:
      return a * b;
    case ScalarOp::divide:
      return a / b;
    case ScalarOp::remainder:
      return std::fmod(a, b);
    case ScalarOp::pow:
      return std::pow(a, b);
    case ScalarOp::minimum:
      return std::isnan(b) ? b : std::min(a, b);
    case ScalarOp::maximum:
      return std::isnan(b) ? b : std::max(a, b);
    case ScalarOp::equal:
      return a == b ? 1 : 0;
    case ScalarOp::less:
      return a < b ? 1 : 0;
    case ScalarOp::less_equal:
      return a <= b ? 1 : 0;
    default:
      fail(ErrorCode::internal, "an integer operation was applied to floats");
  }
}

uint64_t integer_power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1U) {
    result *= (exponent & 1U) != 0 ? base : 1;
    base *= base;
  }
  return result;
}

// Arithmetic is unsigned so that it wraps; `Integer` decides order and division.
template <typename Integer>
uint64_t compute_integer(ScalarOp op, uint64_t a, uint64_t b) {
  const auto left = static_cast<Integer>(a);
  const auto right = static_cast<Integer>(b);
  const bool by_minus_one = std::is_signed_v<Integer> && b == UINT64_MAX;
  switch (op) {
    case ScalarOp::negate:
      return -a;
    case ScalarOp::abs:
      return left > 0 ? a : -a;
    case ScalarOp::bit_not:
      return ~a;
    case ScalarOp::add:
      return a + b;
    case ScalarOp::subtract:
      return a - b;
    case ScalarOp::multiply:
      return a * b;
    case ScalarOp::divide:
      return b == 0 || by_minus_one ? a * b : left / right;
    case ScalarOp::remainder:
      return b == 0 || by_minus_one ? 0 : left % right;
    case ScalarOp::pow:
      return integer_power(a, b);
    case ScalarOp::minimum:
      return std::min(left, right);
    case ScalarOp::maximum:
      return std::max(left, right);
    case ScalarOp::bit_and:
      return a & b;
    case ScalarOp::bit_or:
      return a | b;
    case ScalarOp::bit_xor:
      return a ^ b;
    case ScalarOp::shift_left:
      return a << (b & 63U);
    case ScalarOp::shift_right:
      return left >> (b & 63U);
    case ScalarOp::equal:
      return a == b ? 1 : 0;
    case ScalarOp::less:
      return left < right ? 1 : 0;
    case ScalarOp::less_equal:
      return left <= right ? 1 : 0;
    default:
      fail(ErrorCode::internal, "a float operation was applied to integers");
  }
}

}  // namespace

Scalar compute_scalar(ScalarOp op, DType from, DType to, const std::array<Scalar, 3>& operands) {
  const auto [a, b, c] = operands;
  if (op == ScalarOp::select) {
    return a != 0 ? b : c;
  }
  if (op == ScalarOp::cast) {
    return convert(a, from, to);
  }
  if (op == ScalarOp::bitcast) {
    return reinterpret(a, from, to);
  }
  if (op == ScalarOp::bit_not && from == DType::boolean) {
    return a ^ 1U;
  }
  if (is_float(from)) {
    return scalar_from_float(compute_float(op, scalar_as_float(a), scalar_as_float(b)), to);
  }
  const uint64_t result = is_signed_integer(from) ? compute_integer<int64_t>(op, a, b)
                                                  : compute_integer<uint64_t>(op, a, b);
  return scalar_from_integer(static_cast<int64_t>(result), to);
}

}  // namespace tfdml
