#include "cluster/directml/product.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"
#include "graph/stencils.h"

namespace tfdml::directml {
namespace {

constexpr std::array<std::string_view, 3> kPassNames{"convolution", "input_gradient",
                                                     "filter_gradient"};

template <typename Action>
void for_each_field(Product& product, const Action& action) {
  const auto each = [&](auto&... fields) { (action(fields), ...); };
  each(product.bias, product.relu);
  if (auto* matmul = std::get_if<MatMul>(&product.kind)) {
    each(matmul->batch, matmul->m, matmul->n, matmul->k, matmul->transpose_a, matmul->transpose_b);
    return;
  }
  auto& convolution = std::get<Convolution>(product.kind);
  each(convolution.window.batch);
  for (WindowAxis* axis : {&convolution.window.rows, &convolution.window.columns}) {
    each(axis->input, axis->output, axis->taps, axis->stride, axis->dilation, axis->pad_before);
  }
  each(convolution.input_channels, convolution.output_channels, convolution.groups);
}

struct Shapes {
  Shape a;
  Shape b;
  Shape result;
};

Shapes shapes_of(const MatMul& matmul) {
  const auto matrices = [&](int64_t rows, int64_t columns, bool transposed) {
    return transposed ? Shape{matmul.batch, columns, rows} : Shape{matmul.batch, rows, columns};
  };
  return {matrices(matmul.m, matmul.k, matmul.transpose_a),
          matrices(matmul.k, matmul.n, matmul.transpose_b), matrices(matmul.m, matmul.n, false)};
}

Shape filter_shape(const Convolution& convolution) {
  return {convolution.window.rows.taps, convolution.window.columns.taps,
          convolution.input_channels / convolution.groups, convolution.output_channels};
}

Shapes shapes_of(const Convolution& convolution) {
  const Shape input = input_shape(convolution.window, convolution.input_channels);
  const Shape output = output_shape(convolution.window, convolution.output_channels);
  const Shape filter = filter_shape(convolution);
  if (convolution.pass == Pass::forward) {
    return {input, filter, output};
  }
  return convolution.pass == Pass::input_gradient ? Shapes{output, filter, input}
                                                  : Shapes{input, output, filter};
}

Shapes shapes_of(const Product& product) {
  return std::visit([](const auto& kind) { return shapes_of(kind); }, product.kind);
}

// For each of DirectML's axes, the axis of the array in memory.
using AxisOrder = std::array<size_t, 4>;
constexpr AxisOrder kSameOrder{0, 1, 2, 3};
constexpr AxisOrder kImages{0, 3, 1, 2};
constexpr AxisOrder kImagesByChannel{3, 0, 1, 2};  // Channels act as the batch, and the reverse.
constexpr AxisOrder kFilters{3, 2, 0, 1};
constexpr AxisOrder kFiltersByInput{2, 3, 0, 1};

Tensor dense(Shape shape, const AxisOrder& order) {
  shape.insert(shape.begin(), order.size() - shape.size(), 1);
  Tensor tensor{};
  for (size_t axis = 0; axis < order.size(); ++axis) {
    tensor.sizes.at(axis) = shape[order.at(axis)];
    tensor.strides.at(axis) = element_count({shape.begin() + order.at(axis) + 1, shape.end()});
  }
  return tensor;
}

OperatorSpec spec_of(const MatMul& matmul, bool bias) {
  const Shapes shapes = shapes_of(matmul);
  OperatorSpec spec{.kind = GemmSpec{matmul.transpose_a, matmul.transpose_b},
                    .a = dense(shapes.a, kSameOrder),
                    .b = dense(shapes.b, kSameOrder),
                    .output = dense(shapes.result, kSameOrder)};
  if (bias) {
    spec.bias = Tensor{spec.output.sizes, {0, 0, 0, 1}};
  }
  return spec;
}

// How far the last window reaches past the input. Negative if it leaves some unread.
int64_t overhang(const WindowAxis& axis) {
  const int64_t span = (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
  return span - axis.pad_before - axis.input;
}

// DirectML's groups divide its channels, so each group's images must lie side by side.
bool regroups_input(const Convolution& convolution) {
  return convolution.pass == Pass::filter_gradient && convolution.groups > 1;
}

Value regrouped(const Value& input, int64_t groups) {
  const Shape split{input.dim(0), input.dim(1), input.dim(2), groups, input.dim(3) / groups};
  return transpose(reshape(input, split), {4, 1, 2, 3, 0});
}

// DirectML has no filter gradient. It is the convolution of the input with the output's gradient,
// in which the batch and the channels trade places, and so do strides and dilations.
void describe_filter_gradient(const Convolution& convolution, OperatorSpec& spec) {
  const Shapes shapes = shapes_of(convolution);
  const Window& window = convolution.window;
  const Shape regrouped_shape{convolution.input_channels / convolution.groups, window.rows.input,
                              window.columns.input, convolution.groups * window.batch};
  spec.a = regroups_input(convolution) ? dense(regrouped_shape, kImages)
                                       : dense(shapes.a, kImagesByChannel);
  // Rows and columns that no window reads would give taps that the filter does not have.
  spec.a.sizes[2] += std::min<int64_t>(overhang(window.rows), 0);
  spec.a.sizes[3] += std::min<int64_t>(overhang(window.columns), 0);
  spec.b = dense(shapes.b, kImagesByChannel);
  spec.output = dense(shapes.result, kFiltersByInput);
  for (ConvolutionAxis& axis : std::get<ConvolutionSpec>(spec.kind).axes) {
    std::swap(axis.stride, axis.dilation);
  }
}

OperatorSpec spec_of(const Convolution& convolution, bool bias) {
  const bool backward = convolution.pass == Pass::input_gradient;
  const auto describe = [&](const WindowAxis& axis) {
    return ConvolutionAxis{.stride = axis.stride,
                           .dilation = axis.dilation,
                           .start_padding = axis.pad_before,
                           .end_padding = std::max<int64_t>(overhang(axis), 0),
                           .output_padding = backward ? std::max<int64_t>(-overhang(axis), 0) : 0};
  };
  const Window& window = convolution.window;
  OperatorSpec spec{.kind = ConvolutionSpec{backward,
                                            convolution.groups,
                                            {describe(window.rows), describe(window.columns)}}};
  if (convolution.pass == Pass::filter_gradient) {
    describe_filter_gradient(convolution, spec);
  } else {
    const Shapes shapes = shapes_of(convolution);
    spec.a = dense(shapes.a, kImages);
    spec.b = dense(shapes.b, kFilters);
    spec.output = dense(shapes.result, kImages);
  }
  if (bias) {
    spec.bias = dense({1, spec.output.sizes[1], 1, 1}, kSameOrder);
  }
  return spec;
}

Value own_product(const MatMul& product, const Value& a, const Value& b) {
  return matmul(product.transpose_a ? swap_last_axes(a) : a,
                product.transpose_b ? swap_last_axes(b) : b);
}

Value own_product(const Convolution& product, const Value& a, const Value& b) {
  if (product.pass == Pass::forward) {
    return convolution(a, b, product.window);
  }
  return product.pass == Pass::input_gradient
             ? convolution_input_gradient(a, b, product.window, product.groups)
             : convolution_filter_gradient(a, b, product.window, product.groups);
}

// The planner stores any other operand by itself.
Value storable(const Value& x) {
  constexpr int kSharedTag = -1;  // Operators that need the same copy get only one.
  if (!x.node().is<View, Splat, Iota>()) {
    return x;
  }
  return make_value(x.graph(), Copy{kSharedTag}, x.dtype(), x.shape(), {x});
}

}  // namespace

std::string to_text(const Product& product) {
  const auto* convolution = std::get_if<Convolution>(&product.kind);
  std::string text =
      cat(convolution == nullptr ? "matmul" : kPassNames.at(static_cast<size_t>(convolution->pass)),
          " ", name_of(product.dtype));
  Product fields = product;
  for_each_field(fields, [&](int64_t field) { text += cat(" ", field); });
  return text;
}

Product parse_product(const std::string& text) {
  std::istringstream words(text);
  std::string kind;
  std::string dtype;
  words >> kind >> dtype;
  Product product{.kind = MatMul{}, .dtype = dtype == "float16" ? DType::float16 : DType::float32};
  if (const auto* name = std::ranges::find(kPassNames, kind); name != kPassNames.end()) {
    product.kind = Convolution{static_cast<Pass>(name - kPassNames.begin())};
  }
  bool in_range = true;
  for_each_field(product, [&](auto& field) {
    words >> field;
    in_range = in_range && std::cmp_greater_equal(+field, 0) && std::cmp_less(+field, INT32_MAX);
  });
  const auto* convolution = std::get_if<Convolution>(&product.kind);
  require(
      in_range && to_text(product) == text && (convolution == nullptr || convolution->groups > 0),
      "'", text, "' describes no product");
  return product;
}

std::vector<Shape> operand_shapes(const Product& product) {
  const Shapes shapes = shapes_of(product);
  std::vector<Shape> operands{shapes.a, shapes.b};
  if (product.bias) {
    operands.push_back({shapes.result.back()});
  }
  return operands;
}

Shape result_shape(const Product& product) {
  return shapes_of(product).result;
}

double multiply_adds(const Product& product) {
  if (const auto* matmul = std::get_if<MatMul>(&product.kind)) {
    return static_cast<double>(matmul->batch * matmul->m * matmul->n) *
           static_cast<double>(matmul->k);
  }
  const auto& convolution = std::get<Convolution>(product.kind);
  return static_cast<double>(convolution.window.output_pixels()) *
         static_cast<double>(element_count(filter_shape(convolution)));
}

OperatorSpec operator_spec(const Product& product) {
  OperatorSpec spec =
      std::visit([&](const auto& kind) { return spec_of(kind, product.bias); }, product.kind);
  spec.relu = product.relu;
  spec.half = product.dtype == DType::float16;
  return spec;
}

Value with_own_kernels(const Product& product, const std::vector<Value>& operands) {
  Value result = std::visit(
      [&](const auto& kind) { return own_product(kind, operands[0], operands[1]); }, product.kind);
  if (product.bias) {
    result = result + operands[2];
  }
  return product.relu ? maximum(result, 0) : result;
}

Value with_directml(const Product& product, std::vector<Value> operands,
                    std::shared_ptr<const Operator> compiled) {
  const auto* convolution = std::get_if<Convolution>(&product.kind);
  if (convolution != nullptr && regroups_input(*convolution)) {
    operands[0] = regrouped(operands[0], convolution->groups);
  }
  std::ranges::transform(operands, operands.begin(), storable);
  const DirectmlProduct primitive{std::move(compiled), multiply_adds(product)};
  return make_value(operands[0].graph(), primitive, product.dtype, result_shape(product), operands);
}

}  // namespace tfdml::directml
