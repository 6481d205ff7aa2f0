#include "graph/thin_convolution.h"

#include <algorithm>

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"
#include "graph/stencils.h"
#include "graph/tiling.h"

namespace tfdml {
namespace {

constexpr int64_t kMaxThinChannels = 8;
// One thread of a stencil visits all taps.
constexpr int64_t kMaxTaps = 1024;

// With one channel on both sides, a convolution is a depthwise one.
bool suits_stencil(const Value& filter, const Window& window) {
  return filter.size() == window.taps() && window.taps() <= kMaxTaps;
}

// Multiplies each pixel of `images` by every tap of [channels, rows, columns, results] weights, and
// then adds up the products that belong to one pixel of the result.
std::optional<Value> by_taps(StencilOp op, const Convolution& direct, const Value& images,
                             const Value& weights) {
  // Fits the smallest heap that an adapter may have.
  constexpr int64_t kMaxProducts = 24 << 20;
  constexpr double kProductsAddedPerMicrosecond = 100e3;
  const Window& window = direct.window;
  const int64_t results = weights.dim(3);
  if (images.size() == 0 || weights.size() == 0 || results > kMaxThinChannels ||
      window.taps() > kMaxTaps || std::min(window.input_pixels(), window.output_pixels()) == 0) {
    return std::nullopt;
  }
  const int64_t channels = images.dim(3);
  const ProductSize size{1, images.size() / channels, window.taps() * results, channels};
  const int64_t count = size.m * size.n;
  const double time = product_time(size) + kDispatchLatency +
                      static_cast<double>(count) / kProductsAddedPerMicrosecond;
  if (count > kMaxProducts || !beats_product(time, product_size(direct))) {
    return std::nullopt;
  }
  const Value products = matmul(reshape(cast(images, DType::float32), {size.m, channels}),
                                reshape(cast(weights, DType::float32), {channels, size.n}));
  const Shape shape = {images.dim(0), images.dim(1) * images.dim(2), window.taps(), results};
  return cast(stencil(op, window, {reshape(products, shape)}), images.dtype());
}

}  // namespace

std::optional<Value> thin_convolution(const Value& input, const Value& filter,
                                      const Window& window) {
  if (suits_stencil(filter, window)) {
    return weighted_pool(input, filter, window);
  }
  const Convolution direct{Pass::forward, window, filter.dim(2), filter.dim(3), 1};
  return by_taps(StencilOp::tap_sum, direct, input, transpose(filter, {2, 0, 1, 3}));
}

std::optional<Value> thin_input_gradient(const Value& output_gradient, const Value& filter,
                                         const Window& window) {
  if (suits_stencil(filter, window)) {
    return weighted_pool_input_gradient(output_gradient, filter, window);
  }
  const Convolution direct{Pass::input_gradient, window, filter.dim(2), filter.dim(3), 1};
  return by_taps(StencilOp::tap_sum_gradient, direct, output_gradient,
                 transpose(filter, {3, 0, 1, 2}));
}

// The two images swap roles, so that the taps lengthen the thin side.
std::optional<Value> thin_filter_gradient(const Value& input, const Value& output_gradient,
                                          const Window& window) {
  const int64_t inputs = input.dim(3);
  const int64_t outputs = output_gradient.dim(3);
  if (outputs > kMaxThinChannels || inputs <= kMaxThinChannels || window.rows.stride > 1 ||
      window.columns.stride > 1 || input.size() == 0 || output_gradient.size() == 0) {
    return std::nullopt;
  }
  const Convolution direct{Pass::filter_gradient, window, inputs, outputs, 1};
  const Convolution swapped{Pass::filter_gradient, backward(window), outputs, inputs, 1};
  if (std::min(swapped.window.rows.pad_before, swapped.window.columns.pad_before) < 0 ||
      !beats_product(product_time(product_size(swapped)), product_size(direct))) {
    return std::nullopt;
  }
  const Value mirrored = convolution_filter_gradient(output_gradient, input, swapped.window, 1);
  return swap_last_axes(reverse(mirrored, {0, 1}));
}

}  // namespace tfdml
