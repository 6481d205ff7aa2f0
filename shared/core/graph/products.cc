#include "graph/products.h"

#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "graph/elementwise.h"
#include "graph/integer_product.h"
#include "graph/layout.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/stencils.h"
#include "graph/thin_convolution.h"
#include "graph/tiling.h"
#include "graph/winograd.h"

namespace tfdml {
namespace {

// Products accumulate in float32. A long inner dimension is cut into pieces that are added after.
template <typename Product>
Value product(Product primitive, const Value& a, const Value& b, const Shape& shape) {
  if (a.size() == 0 || b.size() == 0 || element_count(shape) == 0) {
    return full(a.graph(), 0, a.dtype(), shape);
  }
  primitive.splits = product_splits(product_size(primitive));
  const Value pieces = make_value(a.graph(), primitive, DType::float32,
                                  {primitive.splits, element_count(shape)}, {a, b});
  return reshape(cast(sum(pieces, {0}), a.dtype()), shape);
}

// Whether neighbours in memory lie along the second last axis, not the last.
bool stored_transposed(const Value& matrices) {
  const std::vector<int64_t> strides = layout_of(matrices).view.strides;
  return strides.back() != 1 && strides[strides.size() - 2] == 1;
}

Shape batch_shape(const Value& matrices) {
  return {matrices.shape().begin(), matrices.shape().end() - 2};
}

Shape with_matrix(Shape batch, int64_t rows, int64_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

Value as_matrix(const Value& x) {
  return reshape(x, {element_count({x.shape().begin(), x.shape().end() - 1}), x.dim(-1)});
}

// One operand is a single row or column. The other is summed along its order in memory.
Value vector_product(const Value& a, const Value& b) {
  const bool a_is_matrix = b.dim(-1) == 1;
  const bool along_rows = a_is_matrix != stored_transposed(a_is_matrix ? a : b);
  const Value left = cast(along_rows ? a : swap_last_axes(a), DType::float32);
  const Value right = cast(along_rows ? swap_last_axes(b) : b, DType::float32);
  const Value terms = left * right;
  return cast(sum(terms, {terms.rank() - (along_rows ? 1 : 2)}), a.dtype());
}

// For many tiny matrices, each of which would take a whole tile.
Value untiled_product(const Value& a, const Value& b) {
  const Value terms = expand_dims(cast(a, DType::float32), a.rank()) *
                      expand_dims(cast(b, DType::float32), b.rank() - 2);
  return cast(sum(terms, {terms.rank() - 2}), a.dtype());
}

// Rows of whole quads make a product nearly twice as fast, which may repay copying the matrices.
MatMul with_whole_quads(const MatMul& plain) {
  constexpr int64_t kMultiplyAddsPerCopiedElement = 128;
  constexpr int64_t kMultiplyAddsPerDispatch = 1 << 24;
  constexpr int64_t kMaxPaddedElements = 24 << 20;
  MatMul padded = plain;
  padded.n = round_up(plain.n, 4);
  padded.m = plain.transpose_a ? round_up(plain.m, 4) : plain.m;
  padded.k = plain.transpose_a && !plain.transpose_b ? plain.k : round_up(plain.k, 4);
  const auto copied = [&](int64_t MatMul::* rows, int64_t MatMul::* columns) {
    const int64_t size = padded.*rows * padded.*columns;
    return size == plain.*rows * plain.*columns ? 0 : plain.batch * size;
  };
  const std::array sizes = {copied(&MatMul::m, &MatMul::k), copied(&MatMul::k, &MatMul::n),
                            copied(&MatMul::m, &MatMul::n)};
  const int64_t cost =
      kMultiplyAddsPerDispatch + kMultiplyAddsPerCopiedElement * (sizes[0] + sizes[1] + sizes[2]);
  const bool pays = plain.batch * plain.m * plain.n * plain.k > cost;
  return pays && std::ranges::max(sizes) <= kMaxPaddedElements ? padded : plain;
}

Value padded_to(const Value& matrices, bool transposed, int64_t rows, int64_t columns) {
  std::vector<Padding> paddings(matrices.rank());
  paddings[matrices.rank() - 2].after = (transposed ? columns : rows) - matrices.dim(-2);
  paddings[matrices.rank() - 1].after = (transposed ? rows : columns) - matrices.dim(-1);
  return pad(matrices, paddings, scalar_like(matrices, 0));
}

// The operands are as they lie in memory.
Value stored_product(const MatMul& plain, const Value& a, const Value& b, const Shape& batch) {
  const MatMul padded = with_whole_quads(plain);
  const Value whole = product(padded, padded_to(a, padded.transpose_a, padded.m, padded.k),
                              padded_to(b, padded.transpose_b, padded.k, padded.n),
                              with_matrix(batch, padded.m, padded.n));
  const Value rows = slice_axis(whole, whole.rank() - 2, {.count = plain.m});
  return slice_axis(rows, whole.rank() - 1, {.count = plain.n});
}

// Such a convolution is a plain matrix product of the pixels that it visits.
bool pointwise(const Window& window, int64_t groups) {
  const auto plain = [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.pad_before == 0 &&
           axis.output == ceil_div(axis.input, axis.stride);
  };
  return groups == 1 && plain(window.rows) && plain(window.columns);
}

Value visited_pixels(const Value& input, const Window& window) {
  const Value rows = slice_axis(input, 1, {0, window.rows.output, window.rows.stride});
  return as_matrix(slice_axis(rows, 2, {0, window.columns.output, window.columns.stride}));
}

Padding skipped_pixels(const WindowAxis& axis) {
  const int64_t last = (axis.output - 1) * axis.stride;
  return axis.input == 0 ? Padding{} : Padding{0, axis.input - 1 - last, axis.stride - 1};
}

// Gives each channel of a depthwise convolution's output an input channel of its own.
Value repeat_channels(const Value& input, int64_t channels) {
  const int64_t copies = channels / input.dim(3);
  Shape shape = input.shape();
  shape[3] = channels;
  return reshape(broadcast_to(reshape(input, {input.size(), 1}), {input.size(), copies}), shape);
}

}  // namespace

Value matmul(const Value& a, const Value& b) {
  const Shape batch = broadcast_shapes(batch_shape(a), batch_shape(b));
  const int64_t m = a.dim(-2);
  const int64_t k = a.dim(-1);
  const int64_t n = b.dim(-1);
  const Shape shape = with_matrix(batch, m, n);
  if (!is_float(a.dtype())) {
    return integer_matmul(a, b, shape);
  }
  const int64_t count = element_count(batch);
  if (count > 1 && element_count(batch_shape(b)) == 1) {
    return reshape(matmul(as_matrix(a), reshape(b, {k, n})), shape);
  }

  // A tile would be nearly empty. As a reduction, the product runs at the speed of memory.
  const bool terms_fit = element_count(shape) <= kMaxElements / std::max<int64_t>(k, 1);
  if ((m == 1 || n == 1) && terms_fit) {
    return reshape(vector_product(a, b), shape);
  }
  const ProductSize size{count, m, n, k};
  if (terms_fit && element_count(shape) * k > 0 &&
      beats_product(untiled_product_time(size), size)) {
    return untiled_product(a, b);
  }

  const Value left = broadcast_to(a, with_matrix(batch, m, k));
  const Value right = broadcast_to(b, with_matrix(batch, k, n));
  const MatMul primitive{count, m, n, k, stored_transposed(left), stored_transposed(right)};
  return stored_product(primitive, primitive.transpose_a ? swap_last_axes(left) : left,
                        primitive.transpose_b ? swap_last_axes(right) : right, batch);
}

Value convolution(const Value& input, const Value& filter, const Window& window) {
  const Shape shape = output_shape(window, filter.dim(3));
  if (input.size() == 0 || filter.size() == 0) {
    return full(input.graph(), 0, input.dtype(), shape);
  }
  const int64_t groups = input.dim(3) / filter.dim(2);
  if (pointwise(window, groups)) {
    return reshape(matmul(visited_pixels(input, window), as_matrix(filter)), shape);
  }
  if (groups > 1 && groups == input.dim(3)) {
    return weighted_pool(repeat_channels(input, filter.dim(3)), filter, window);
  }
  if (groups == 1 && suits_winograd(window, input.dtype(), input.dim(3), filter.dim(3))) {
    return winograd_convolution(input, filter, window);
  }
  if (const auto thin = groups == 1 ? thin_convolution(input, filter, window) : std::nullopt) {
    return *thin;
  }
  return product(Convolution{Pass::forward, window, input.dim(3), filter.dim(3), groups}, input,
                 filter, shape);
}

Value convolution_input_gradient(const Value& output_gradient, const Value& filter,
                                 const Window& window, int64_t groups) {
  const int64_t channels = filter.dim(2) * groups;
  const Shape shape = input_shape(window, channels);
  if (pointwise(window, groups)) {
    const Value visited = matmul(as_matrix(output_gradient), swap_last_axes(as_matrix(filter)));
    return pad(reshape(visited, output_shape(window, channels)),
               {{}, skipped_pixels(window.rows), skipped_pixels(window.columns), {}},
               scalar_like(visited, 0));
  }
  if (groups > 1 && groups == channels) {
    const Value copies = weighted_pool_input_gradient(output_gradient, filter, window);
    return reshape(sum(reshape(copies, {element_count(shape), filter.dim(3) / groups}), {1}),
                   shape);
  }
  if (groups == 1 && suits_winograd(window, filter.dtype(), channels, filter.dim(3))) {
    return winograd_input_gradient(output_gradient, filter, window);
  }
  if (const auto thin =
          groups == 1 ? thin_input_gradient(output_gradient, filter, window) : std::nullopt) {
    return *thin;
  }
  return product(Convolution{Pass::input_gradient, window, channels, filter.dim(3), groups},
                 output_gradient, filter, shape);
}

Value convolution_filter_gradient(const Value& input, const Value& output_gradient,
                                  const Window& window, int64_t groups) {
  const int64_t outputs = output_gradient.dim(3);
  const Shape shape = {window.rows.taps, window.columns.taps, input.dim(3) / groups, outputs};
  if (pointwise(window, groups)) {
    return reshape(
        matmul(swap_last_axes(visited_pixels(input, window)), as_matrix(output_gradient)), shape);
  }
  if (groups > 1 && groups == input.dim(3)) {
    const Value repeated = repeat_channels(input, outputs);
    return reshape(weighted_pool_weight_gradient(repeated, output_gradient, window), shape);
  }
  if (groups == 1 && suits_winograd(window, input.dtype(), input.dim(3), outputs)) {
    return winograd_filter_gradient(input, output_gradient, window);
  }
  if (const auto thin =
          groups == 1 ? thin_filter_gradient(input, output_gradient, window) : std::nullopt) {
    return *thin;
  }
  return product(Convolution{Pass::filter_gradient, window, input.dim(3), outputs, groups}, input,
                 output_gradient, shape);
}

}  // namespace tfdml
