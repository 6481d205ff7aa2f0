#include "kernels/scalar_syntax.h"

#include <map>

#include "base/text.h"

namespace tfdml {
namespace {

// Functions of scalar_math.hlsli, and those of HLSL's own that are exact enough.
std::string_view function_of(ScalarOp op) {
  static const auto* const functions = new std::map<ScalarOp, std::string_view>{
      {ScalarOp::negate, "negated"},
      {ScalarOp::abs, "absolute"},
      {ScalarOp::bit_not, "~"},
      {ScalarOp::sqrt, "sqrt"},
      {ScalarOp::rsqrt, "rsqrt"},
      {ScalarOp::exp, "exp"},
      {ScalarOp::expm1, "exp_minus_one"},
      {ScalarOp::log, "logarithm"},
      {ScalarOp::log1p, "log_one_plus"},
      {ScalarOp::sin, "sine"},
      {ScalarOp::cos, "cosine"},
      {ScalarOp::tanh, "hyperbolic_tangent"},
      {ScalarOp::erf, "error_function"},
      {ScalarOp::erfc, "error_function_complement"},
      {ScalarOp::floor, "floor"},
      {ScalarOp::rint, "round_to_even"},
      {ScalarOp::is_nan, "is_nan"},
      {ScalarOp::divide, "quotient"},
      {ScalarOp::remainder, "remainder"},
      {ScalarOp::pow, "power"},
      {ScalarOp::minimum, "minimum"},
      {ScalarOp::maximum, "maximum"},
      {ScalarOp::equal, "is_equal"},
      {ScalarOp::less, "is_less"},
      {ScalarOp::less_equal, "is_less_or_equal"},
  };
  return functions->at(op);
}

// Empty for an operation that is not written between its operands.
std::string_view infix_of(ScalarOp op) {
  switch (op) {
    case ScalarOp::add:
      return " + ";
    case ScalarOp::subtract:
      return " - ";
    case ScalarOp::multiply:
      return " * ";
    case ScalarOp::bit_and:
      return " & ";
    case ScalarOp::bit_or:
      return " | ";
    case ScalarOp::bit_xor:
      return " ^ ";
    case ScalarOp::shift_left:
      return " << ";
    case ScalarOp::shift_right:
      return " >> ";
    default:
      return "";
  }
}

std::string hlsl_cast(const std::string& value, DType from, DType to) {
  if (to == DType::boolean) {
    return cat("uint(!is_equal(", value, ", ", hlsl_type(from), "(0)))");
  }
  if (is_float(to) && byte_width(from) == 8) {
    return hlsl_narrowed(cat("wide_to_float(", value, ")"), to);
  }
  if (is_float(from) && byte_width(to) == 8) {
    return cat(hlsl_type(to), "(float_to_wide(", value, "))");
  }
  // A negative float has no unsigned value of its own, so it wraps as it does on the CPU.
  const bool wraps = is_float(from) && is_unsigned_integer(to) && byte_width(to) < 4;
  return hlsl_narrowed(cat(hlsl_type(to), "(", wraps ? cat("int(", value, ")") : value, ")"), to);
}

}  // namespace

std::string_view hlsl_type(DType dtype) {
  if (is_float(dtype)) {
    return "float";
  }
  if (is_signed_integer(dtype)) {
    return byte_width(dtype) == 8 ? "int64_t" : "int";
  }
  return hlsl_bits_type(dtype);
}

std::string_view hlsl_bits_type(DType dtype) {
  return byte_width(dtype) == 8 ? "uint64_t" : "uint";
}

std::string hlsl_decoded(const std::string& bits, DType dtype) {
  return cat("decode_", name_of(dtype), "(", bits, ")");
}

std::string hlsl_encoded(const std::string& value, DType dtype) {
  return cat("encode_", name_of(dtype), "(", value, ")");
}

std::string hlsl_narrowed(const std::string& value, DType dtype) {
  if (byte_width(dtype) >= 4 || dtype == DType::boolean) {
    return value;
  }
  if (dtype == DType::float16) {
    return cat("round_float16(", value, ")");
  }
  return hlsl_decoded(hlsl_encoded(value, dtype), dtype);
}

uint64_t bits_of(Scalar scalar, DType dtype) {
  uint64_t bits = 0;
  store_scalar(reinterpret_cast<std::byte*>(&bits), scalar, dtype);
  return bits;
}

std::string hlsl_scalar(Scalar scalar, DType dtype) {
  const uint64_t bits = bits_of(scalar, dtype);
  const std::string low = cat(static_cast<uint32_t>(bits), "u");
  const bool wide = byte_width(dtype) == 8;
  return hlsl_decoded(wide ? cat("join_words(", low, ", ", bits >> 32U, "u)") : low, dtype);
}

std::string hlsl_operation(const Elementwise& operation, DType dtype,
                           const std::vector<std::string>& operands) {
  const ScalarOp op = operation.op;
  if (op == ScalarOp::select) {
    return cat(operands[0], " != 0 ? ", operands[1], " : ", operands[2]);
  }
  if (op == ScalarOp::cast) {
    return hlsl_cast(operands[0], operation.operand_dtype, dtype);
  }
  if (op == ScalarOp::bitcast) {
    return hlsl_decoded(hlsl_encoded(operands[0], operation.operand_dtype), dtype);
  }
  if (op == ScalarOp::bit_not && dtype == DType::boolean) {
    return cat(operands[0], " ^ 1");
  }
  const std::string_view infix = infix_of(op);
  if (is_signed_integer(dtype) && op >= ScalarOp::add && op <= ScalarOp::multiply) {
    // Compilers assume that signed arithmetic never overflows, but on the CPU it wraps.
    const std::string_view bits = hlsl_bits_type(dtype);
    const std::string wrapped =
        cat(bits, "(", operands[0], ")", infix, bits, "(", operands[1], ")");
    return hlsl_narrowed(cat(hlsl_type(dtype), "(", wrapped, ")"), dtype);
  }
  const std::string result =
      infix.empty() ? cat(function_of(op), "(", join(operands, ", "), ")") : join(operands, infix);
  return hlsl_narrowed(result, dtype);
}

}  // namespace tfdml
