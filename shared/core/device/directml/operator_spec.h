// A DirectML operator, described without DirectML's types.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace tfdml::directml {

// Axes are in DirectML's order, NCHW, whatever the strides. Strides count elements.
struct Tensor {
  std::array<int64_t, 4> sizes;
  std::array<int64_t, 4> strides;
};

struct GemmSpec {
  bool transpose_a = false;
  bool transpose_b = false;
};

struct ConvolutionAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t start_padding = 0;
  int64_t end_padding = 0;
  int64_t output_padding = 0;
};

// A cross-correlation, or with `backward` its transpose.
struct ConvolutionSpec {
  bool backward = false;
  int64_t groups = 1;
  std::array<ConvolutionAxis, 2> axes;
};

struct OperatorSpec {
  std::variant<GemmSpec, ConvolutionSpec> kind;
  Tensor a;  // A convolution's input.
  Tensor b;  // A convolution's filter.
  Tensor output;
  std::optional<Tensor> bias;
  bool relu = false;
  bool half = false;  // float16, not float32.
};

// What DirectML may touch: up to the last element, in whole words.
uint64_t tensor_bytes(const Tensor& tensor, bool half);

// The first of DirectML's rules that the description breaks. Empty if it breaks none.
std::string find_flaw(const OperatorSpec& spec);

}  // namespace tfdml::directml
