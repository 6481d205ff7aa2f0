#include "device/directml/operator_spec.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "device/common.h"

namespace tfdml::directml {
namespace {

using Sizes = std::array<int64_t, 4>;

bool in_range(int64_t number, int64_t least) {
  return number >= least && number <= INT32_MAX;
}

bool is_valid(const Tensor& tensor, bool half) {
  const auto limit = static_cast<int64_t>(kMaxBufferBytes);
  for (size_t axis = 0; axis < tensor.sizes.size(); ++axis) {
    const int64_t size = tensor.sizes[axis];
    const int64_t stride = tensor.strides[axis];
    if (!in_range(size, 1) || !in_range(stride, 0) || (size - 1) * stride >= limit) {
      return false;
    }
  }
  return tensor_bytes(tensor, half) <= kMaxBufferBytes;
}

bool is_valid(const ConvolutionAxis& axis) {
  return in_range(axis.stride, 1) && in_range(axis.dilation, 1) &&
         in_range(axis.start_padding, 0) && in_range(axis.end_padding, 0) &&
         in_range(axis.output_padding, 0);
}

Sizes transposed_if(bool transpose, Sizes sizes) {
  if (transpose) {
    std::swap(sizes[2], sizes[3]);
  }
  return sizes;
}

std::string find_flaw(const OperatorSpec& spec, const GemmSpec& gemm) {
  const auto [batch, channels, m, n] = spec.output.sizes;
  const Sizes a = transposed_if(gemm.transpose_a, spec.a.sizes);
  const Sizes b = transposed_if(gemm.transpose_b, spec.b.sizes);
  const int64_t k = a[3];
  if (a != Sizes{batch, channels, m, k} || b != Sizes{batch, channels, k, n}) {
    return "the matrices do not fit each other";
  }
  return spec.bias && spec.bias->sizes != spec.output.sizes ? "the bias does not fit" : "";
}

// Not positive if the window does not fit.
int64_t output_size(const ConvolutionAxis& axis, bool backward, int64_t input, int64_t taps) {
  const int64_t window = (taps - 1) * axis.dilation + 1;
  const int64_t padding = axis.start_padding + axis.end_padding;
  if (backward) {
    return (input - 1) * axis.stride + window - padding + axis.output_padding;
  }
  const int64_t room = input + padding - window;
  return room < 0 ? 0 : room / axis.stride + 1 + axis.output_padding;
}

std::string find_flaw(const OperatorSpec& spec, const ConvolutionSpec& convolution) {
  const bool backward = convolution.backward;
  for (size_t index = 0; index < convolution.axes.size(); ++index) {
    const ConvolutionAxis& axis = convolution.axes[index];
    const size_t at = index + 2;
    if (!is_valid(axis) ||
        spec.output.sizes[at] != output_size(axis, backward, spec.a.sizes[at], spec.b.sizes[at])) {
      return "the window does not give the output's size";
    }
    // The documentation leaves open whether such padding gets the bias.
    if (axis.output_padding > 0 && spec.bias) {
      return "a bias meets output padding";
    }
  }

  // The filter has the same sizes in both directions.
  const int64_t inputs = (backward ? spec.output : spec.a).sizes[1];
  const int64_t outputs = (backward ? spec.a : spec.output).sizes[1];
  const int64_t groups = convolution.groups;
  if (!in_range(groups, 1) || spec.a.sizes[0] != spec.output.sizes[0] ||
      spec.b.sizes[0] != outputs || outputs % groups != 0 || spec.b.sizes[1] * groups != inputs) {
    return "the channels do not fit the filter";
  }
  const Sizes per_channel{1, spec.output.sizes[1], 1, 1};
  return spec.bias && spec.bias->sizes != per_channel ? "the bias does not fit" : "";
}

}  // namespace

uint64_t tensor_bytes(const Tensor& tensor, bool half) {
  uint64_t last = 0;
  for (size_t axis = 0; axis < tensor.sizes.size(); ++axis) {
    last += (tensor.sizes[axis] - 1) * tensor.strides[axis];
  }
  return round_up((last + 1) * (half ? 2 : 4), sizeof(uint32_t));
}

std::string find_flaw(const OperatorSpec& spec) {
  for (const Tensor& tensor : {spec.a, spec.b, spec.output, spec.bias.value_or(spec.output)}) {
    if (!is_valid(tensor, spec.half)) {
      return "a tensor is empty or too large";
    }
  }
  return std::visit([&](const auto& kind) { return find_flaw(spec, kind); }, spec.kind);
}

}  // namespace tfdml::directml
