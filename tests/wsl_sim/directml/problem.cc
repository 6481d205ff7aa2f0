#include "problem.h"

#include <algorithm>
#include <bit>

namespace wsl_sim::directml {
namespace {

uint64_t element_count(const Tensor& tensor) {
  uint64_t count = 1;
  for (const uint32_t size : tensor.sizes) {
    require(size > 0, "a tensor has a size of zero");
    count *= size;
    require(count <= UINT32_MAX, "a tensor has too many elements");
  }
  return count;
}

uint64_t implied_bytes(const Tensor& tensor, uint64_t width) {
  uint64_t last = 0;
  for (size_t axis = 0; axis < tensor.sizes.size(); ++axis) {
    last += uint64_t{tensor.sizes[axis] - 1} * tensor.strides[axis];
  }
  return ((last + 1) * width + 3) / 4 * 4;
}

const DML_BUFFER_TENSOR_DESC& buffer_of(const DML_TENSOR_DESC* tensor) {
  require(tensor != nullptr && tensor->Type == DML_TENSOR_TYPE_BUFFER && tensor->Desc != nullptr,
          "a required tensor is missing");
  return *static_cast<const DML_BUFFER_TENSOR_DESC*>(tensor->Desc);
}

Tensor read_tensor(const DML_TENSOR_DESC* description, DML_TENSOR_DATA_TYPE type, Need& need) {
  const DML_BUFFER_TENSOR_DESC& buffer = buffer_of(description);
  if (buffer.Flags != DML_TENSOR_FLAG_NONE || buffer.DimensionCount != 4) {
    not_simulated("tensors that DirectML owns, or of other than four dimensions");
  }
  require(buffer.DataType == type, "the tensors of an operator differ in type");

  Tensor tensor;
  std::copy_n(buffer.Sizes, tensor.sizes.size(), tensor.sizes.begin());
  uint32_t packed_stride = element_count(tensor);
  for (size_t axis = 0; axis < tensor.sizes.size(); ++axis) {
    packed_stride /= tensor.sizes[axis];
    tensor.strides[axis] = buffer.Strides != nullptr ? buffer.Strides[axis] : packed_stride;
  }

  const uint32_t width = type == DML_TENSOR_DATA_TYPE_FLOAT16 ? 2 : 4;
  need.bytes = buffer.TotalTensorSizeInBytes;
  require(need.bytes >= implied_bytes(tensor, width) && need.bytes % 4 == 0,
          "TotalTensorSizeInBytes is ", need.bytes, " for a tensor of ",
          implied_bytes(tensor, width));
  const uint32_t promised = buffer.GuaranteedBaseOffsetAlignment;
  require(promised == 0 || (std::has_single_bit(promised) && promised >= width),
          "GuaranteedBaseOffsetAlignment is ", promised);
  need.alignment = std::max(need.alignment, promised);
  return tensor;
}

bool reads_relu(const DML_OPERATOR_DESC* activation) {
  if (activation == nullptr) {
    return false;
  }
  if (activation->Type != DML_OPERATOR_ACTIVATION_RELU) {
    not_simulated("fused activations other than ReLU");
  }
  const auto& relu = *static_cast<const DML_ACTIVATION_RELU_OPERATOR_DESC*>(activation->Desc);
  require(relu.InputTensor == nullptr && relu.OutputTensor == nullptr,
          "a fused activation names tensors");
  return true;
}

Problem read_common(const DML_TENSOR_DESC* a, const DML_TENSOR_DESC* b, const DML_TENSOR_DESC* bias,
                    const DML_TENSOR_DESC* output, const DML_OPERATOR_DESC* activation) {
  const DML_TENSOR_DATA_TYPE type = buffer_of(output).DataType;
  require(type == DML_TENSOR_DATA_TYPE_FLOAT32 || type == DML_TENSOR_DATA_TYPE_FLOAT16,
          "a product is neither FLOAT32 nor FLOAT16");
  Problem problem;
  Numbers& numbers = problem.numbers;
  numbers.half = type == DML_TENSOR_DATA_TYPE_FLOAT16 ? 1 : 0;
  numbers.relu = reads_relu(activation) ? 1 : 0;
  numbers.a = read_tensor(a, type, problem.inputs[0]);
  numbers.b = read_tensor(b, type, problem.inputs[1]);
  if (bias != nullptr) {
    numbers.has_bias = 1;
    numbers.bias = read_tensor(bias, type, problem.inputs[2]);
  }
  numbers.output = read_tensor(output, type, problem.output);
  numbers.elements = element_count(numbers.output);
  require(implied_bytes(numbers.output, 4) >= uint64_t{4} * numbers.elements,
          "elements of the output share memory");
  return problem;
}

void transform(Tensor& matrices, DML_MATRIX_TRANSFORM how) {
  if (how == DML_MATRIX_TRANSFORM_TRANSPOSE) {
    std::swap(matrices.sizes[2], matrices.sizes[3]);
    std::swap(matrices.strides[2], matrices.strides[3]);
  }
}

Problem read_gemm(const DML_GEMM_OPERATOR_DESC& gemm) {
  Problem problem = read_common(gemm.ATensor, gemm.BTensor, gemm.CTensor, gemm.OutputTensor,
                                gemm.FusedActivation);
  Numbers& numbers = problem.numbers;
  numbers.alpha = gemm.Alpha;
  numbers.beta = gemm.Beta;
  transform(numbers.a, gemm.TransA);
  transform(numbers.b, gemm.TransB);

  const auto [batch, channels, m, n] = numbers.output.sizes;
  const uint32_t k = numbers.a.sizes[3];
  require(numbers.a.sizes == Axes{batch, channels, m, k} &&
              numbers.b.sizes == Axes{batch, channels, k, n},
          "the sizes of a GEMM's matrices do not agree");
  require(gemm.CTensor == nullptr || numbers.bias.sizes == numbers.output.sizes,
          "CTensor does not have the output's sizes");
  problem.multiply_adds = uint64_t{numbers.elements} * k;
  return problem;
}

void read_window(const DML_CONVOLUTION_OPERATOR_DESC& convolution, size_t axis, Numbers& numbers) {
  const int64_t stride = convolution.Strides[axis];
  const int64_t dilation = convolution.Dilations[axis];
  const int64_t added = convolution.OutputPadding[axis];
  require(stride > 0 && dilation > 0, "a stride or a dilation is zero");
  if (added > 0 && (numbers.kind == Kind::forward || numbers.has_bias != 0 ||
                    convolution.EndPadding[axis] > 0)) {
    not_simulated("output padding where the documentation does not say that it holds zeros");
  }

  const int64_t input = numbers.a.sizes[axis + 2];
  const int64_t filter = (numbers.b.sizes[axis + 2] - 1) * dilation + 1;
  const int64_t padding = int64_t{convolution.StartPadding[axis]} + convolution.EndPadding[axis];
  int64_t output = (input - 1) * stride + filter - padding + added;
  if (numbers.kind == Kind::forward) {
    require(filter <= input + padding, "a filter is larger than its padded input");
    output = (input + padding - filter) / stride + 1;
  }
  require(numbers.output.sizes[axis + 2] == output, "a convolution gives a size of ", output,
          ", but its output has ", numbers.output.sizes[axis + 2]);

  numbers.strides_and_dilations[axis] = stride;
  numbers.strides_and_dilations[axis + 2] = dilation;
  numbers.start_padding[axis] = convolution.StartPadding[axis];
}

// A forward filter is {outputs, inputs of a group}; a backward one {inputs, outputs of a group}.
void check_channels(const Numbers& numbers) {
  const bool forward = numbers.kind == Kind::forward;
  const uint32_t whole = (forward ? numbers.output : numbers.a).sizes[1];
  const uint32_t grouped = (forward ? numbers.a : numbers.output).sizes[1];
  require(numbers.groups > 0 && whole % numbers.groups == 0 && numbers.b.sizes[0] == whole &&
              uint64_t{numbers.b.sizes[1]} * numbers.groups == grouped,
          "a filter does not fit the channels and the groups");
  require(numbers.a.sizes[0] == numbers.output.sizes[0], "a convolution changes the batch count");
}

Problem read_convolution(const DML_CONVOLUTION_OPERATOR_DESC& convolution) {
  Problem problem =
      read_common(convolution.InputTensor, convolution.FilterTensor, convolution.BiasTensor,
                  convolution.OutputTensor, convolution.FusedActivation);
  if (convolution.Mode != DML_CONVOLUTION_MODE_CROSS_CORRELATION) {
    not_simulated("flipped filters");
  }
  require(convolution.DimensionCount == 2, "DimensionCount is not that of the spatial dimensions");
  Numbers& numbers = problem.numbers;
  const bool forward = convolution.Direction == DML_CONVOLUTION_DIRECTION_FORWARD;
  numbers.kind = forward ? Kind::forward : Kind::backward;
  numbers.groups = convolution.GroupCount;
  check_channels(numbers);
  read_window(convolution, 0, numbers);
  read_window(convolution, 1, numbers);

  if (convolution.BiasTensor != nullptr) {
    require(numbers.bias.sizes == Axes{1, numbers.output.sizes[1], 1, 1},
            "BiasTensor does not have one element for each channel");
    numbers.bias = {numbers.output.sizes, {0, numbers.bias.strides[1], 0, 0}};
    numbers.beta = 1;
  }
  problem.multiply_adds = uint64_t{numbers.elements} * (numbers.a.sizes[1] / numbers.groups) *
                          numbers.b.sizes[2] * numbers.b.sizes[3];
  return problem;
}

}  // namespace

Problem read_problem(const DML_OPERATOR_DESC& description) {
  if (description.Type == DML_OPERATOR_GEMM) {
    return read_gemm(*static_cast<const DML_GEMM_OPERATOR_DESC*>(description.Desc));
  }
  if (description.Type == DML_OPERATOR_CONVOLUTION) {
    return read_convolution(*static_cast<const DML_CONVOLUTION_OPERATOR_DESC*>(description.Desc));
  }
  not_simulated("DirectML operator ", description.Type);
}

}  // namespace wsl_sim::directml
