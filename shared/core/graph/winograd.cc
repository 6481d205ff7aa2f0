#include "graph/winograd.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"
#include "graph/stencils.h"

namespace tfdml {
namespace {

constexpr int64_t kPlanes = 36;

Value to_planes(WinogradStep step, const Window& window, const std::vector<Value>& operands) {
  const Value& image = operands.front();
  return make_value(image.graph(), Winograd{step, window, image.dim(3)}, DType::float32,
                    {kPlanes, winograd_tiles(window), image.dim(3)}, operands);
}

// The planes are four times the filter's size, so they wait for the image that needs them.
Value filter_planes(const Value& filter, const Value& image, const Window& window) {
  const Winograd transform{WinogradStep::filter, window, filter.dim(2) * filter.dim(3)};
  return make_value(filter.graph(), transform, DType::float32,
                    {kPlanes, filter.dim(2), filter.dim(3)}, {filter, image});
}

Value convolve(const Value& image, const Value& filter_planes, const Window& window) {
  const Value planes = matmul(to_planes(WinogradStep::input, window, {image}), filter_planes);
  const Winograd transform{WinogradStep::output, window, planes.dim(2)};
  const Shape shape = output_shape(window, planes.dim(2));
  return cast(make_value(image.graph(), transform, DType::float32, shape, {planes}), image.dtype());
}

}  // namespace

int64_t winograd_tiles(const Window& window) {
  return window.batch * ceil_div(window.rows.output, kWinogradTile) *
         ceil_div(window.columns.output, kWinogradTile);
}

bool suits_winograd(const Window& window, DType dtype, int64_t inputs, int64_t outputs) {
  constexpr int64_t kMinTiles = 64;
  constexpr int64_t kMinSharedChannels = 32;
  // Fits the smallest heap that an adapter may have.
  constexpr int64_t kMaxPlaneElements = 24 << 20;
  const auto applies = [](const WindowAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.input > 0;
  };
  const int64_t tiles = winograd_tiles(window);
  const bool mostly_used = tiles * kWinogradTile * kWinogradTile <= window.output_pixels() * 2;
  const int64_t largest = std::max({tiles * inputs, tiles * outputs, inputs * outputs});
  return is_float(dtype) && applies(window.rows) && applies(window.columns) && tiles >= kMinTiles &&
         mostly_used && kPlanes * largest <= kMaxPlaneElements &&
         inputs * outputs >= kMinSharedChannels * std::max<int64_t>(inputs + outputs, 1);
}

Value winograd_convolution(const Value& input, const Value& filter, const Window& window) {
  return convolve(input, filter_planes(filter, input, window), window);
}

Value winograd_input_gradient(const Value& output_gradient, const Value& filter,
                              const Window& window) {
  const Window reversed = backward(window);
  const Value planes = filter_planes(reverse(filter, {0, 1}), output_gradient, reversed);
  return convolve(output_gradient, swap_last_axes(planes), reversed);
}

Value winograd_filter_gradient(const Value& input, const Value& output_gradient,
                               const Window& window) {
  // Transforming the input again costs less than keeping the forward pass's planes all along.
  const Value inputs = to_planes(WinogradStep::input, window, {input, output_gradient});
  const Value gradients = to_planes(WinogradStep::output_gradient, window, {output_gradient});
  const Value planes = matmul(swap_last_axes(inputs), gradients);
  const Winograd transform{WinogradStep::filter_gradient, window, planes.dim(1) * planes.dim(2)};
  const Shape shape = {3, 3, planes.dim(1), planes.dim(2)};
  return cast(make_value(input.graph(), transform, DType::float32, shape, {planes}), input.dtype());
}

}  // namespace tfdml
