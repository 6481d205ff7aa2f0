// How scalars and their operations are spelt in HLSL. Shaders compute in 32 or 64 bits: narrower
// types are wrapped or rounded after each step, and a boolean is a uint that holds 0 or 1.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/primitives.h"

namespace tfdml {

std::string_view hlsl_type(DType dtype);
// The unsigned type that carries an element's bits to and from memory.
std::string_view hlsl_bits_type(DType dtype);

std::string hlsl_decoded(const std::string& bits, DType dtype);
std::string hlsl_encoded(const std::string& value, DType dtype);
std::string hlsl_narrowed(const std::string& value, DType dtype);

// The bits of a scalar as it is stored in memory.
uint64_t bits_of(Scalar scalar, DType dtype);
std::string hlsl_scalar(Scalar scalar, DType dtype);

// Operands are plain names.
std::string hlsl_operation(const Elementwise& operation, DType dtype,
                           const std::vector<std::string>& operands);

}  // namespace tfdml
