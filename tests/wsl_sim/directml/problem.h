#pragma once

#include <array>
#include <cstdint>

#include "object.h"

namespace wsl_sim::directml {

using Axes = std::array<uint32_t, 4>;

struct Tensor {
  Axes sizes{};
  Axes strides{};
};

enum class Kind : uint32_t { gemm, forward, backward };

// All that the shader knows, in the rows of four words in which it reads them.
struct Numbers {
  Kind kind = Kind::gemm;
  uint32_t half = 0;
  uint32_t relu = 0;
  uint32_t groups = 1;
  float alpha = 1;
  float beta = 0;
  uint32_t has_bias = 0;
  uint32_t elements = 0;
  Axes strides_and_dilations{};
  Axes start_padding{};
  Tensor a;  // A GEMM's operands are given as they are after their transforms.
  Tensor b;
  Tensor bias;  // With the sizes of the output.
  Tensor output;
};

// What a binding must offer. No bytes means that the operator has no such tensor.
struct Need {
  uint64_t bytes = 0;
  uint32_t alignment = DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT;
};

struct Problem {
  Numbers numbers;
  std::array<Need, 3> inputs;
  Need output;
  uint64_t multiply_adds = 0;
};

// Aborts if the description breaks one of DirectML's documented rules.
Problem read_problem(const DML_OPERATOR_DESC& description);

}  // namespace wsl_sim::directml
