#include "graph/patches.h"

#include <algorithm>

#include "graph/elementwise.h"
#include "graph/layout.h"
#include "graph/movement.h"

namespace tfdml {
namespace {

// From the first position's first tap to the last position's, both included.
int64_t travel(const WindowAxis& window) {
  return (window.output - 1) * window.stride + 1;
}

// The length of the input with all the padding that a tap reads.
int64_t padded_extent(const WindowAxis& window) {
  return std::max(travel(window) + (window.taps - 1) * window.dilation,
                  window.pad_before + window.input);
}

Value pad_axis(const Value& x, int64_t axis, const Padding& padding) {
  std::vector<Padding> paddings(x.rank());
  paddings[axis] = padding;
  return pad(x, paddings, scalar_like(x, 0));
}

}  // namespace

Value unfold(const Value& x, int64_t axis, const WindowAxis& window) {
  const int64_t after = padded_extent(window) - window.pad_before - window.input;
  Layout layout = layout_of(pad_axis(x, axis, {window.pad_before, after}));
  View& view = layout.view;
  const int64_t step = view.strides[axis];
  view.sizes[axis] = window.output;
  view.strides[axis] = step * window.stride;
  view.sizes.insert(view.sizes.begin() + axis + 1, window.taps);
  view.strides.insert(view.strides.begin() + axis + 1, step * window.dilation);
  return value_of(x.graph(), layout);
}

Value taps_under(const Value& images, const Window& window, Scalar padding) {
  const auto unfolded = [&](const Value& x) {
    return unfold(unfold(x, 2, window.columns), 1, window.rows);
  };
  const Value inside =
      full(images.graph(), 1, DType::boolean, {1, images.dim(1), images.dim(2), 1});
  return select(unfolded(inside), unfolded(images), splat(images.graph(), padding, images.dtype()));
}

Value fold(const Value& patches, int64_t axis, const WindowAxis& window) {
  Shape one_tap = patches.shape();
  one_tap.erase(one_tap.begin() + axis + 1);
  Shape folded = one_tap;
  folded[axis] = window.input;
  Value total = full(patches.graph(), 0, patches.dtype(), folded);
  for (int64_t tap = 0; tap < window.taps && patches.size() > 0; ++tap) {
    const Value read = reshape(slice_axis(patches, axis + 1, {tap, 1}), one_tap);
    const int64_t before = tap * window.dilation;
    const int64_t after = padded_extent(window) - before - travel(window);
    const Value spread = pad_axis(read, axis, {before, after, window.stride - 1});
    total = total + slice_axis(spread, axis, {window.pad_before, window.input});
  }
  return total;
}

}  // namespace tfdml
