#include "graph/pooling.h"

#include <algorithm>

#include "base/error.h"
#include "graph/elementwise.h"
#include "graph/graph.h"
#include "graph/movement.h"
#include "graph/patches.h"
#include "graph/reduction.h"
#include "graph/sorting.h"
#include "graph/stencils.h"

namespace tfdml {
namespace {

// In a stencil, one thread visits all of a window's taps in turn.
constexpr int64_t kMaxStencilTaps = 64;

// Drops the taps that are on padding wherever the window is, as most are if it dwarfs the image.
Window trimmed(Window window) {
  for (WindowAxis* axis : {&window.rows, &window.columns}) {
    const int64_t travel = std::max<int64_t>(axis->output - 1, 0) * axis->stride;
    const int64_t first = std::clamp<int64_t>(axis->pad_before - travel, 0, axis->taps - 1);
    const int64_t end = std::clamp(axis->pad_before + axis->input, first + 1, axis->taps);
    axis->pad_before -= first;
    axis->taps = end - first;
  }
  return window;
}

Value visit_taps(StencilOp op, const Value& input, const Window& window) {
  // No cut can shorten one thread's work.
  constexpr int64_t kMaxSerialTaps = 1 << 20;
  if (window.taps() > kMaxSerialTaps) {
    fail(ErrorCode::unimplemented, "so many pooling windows are limited to ", kMaxSerialTaps,
         " taps a side, but these have ", window.taps());
  }
  return stencil(op, window, {input});
}

// Such a window is pooled within each row, and then across the rows.
bool takes_two_passes(const Window& window) {
  return window.taps() > kMaxStencilTaps && window.rows.taps > 1 && window.columns.taps > 1;
}

Window within_rows(Window window) {
  window.rows = {.input = window.rows.input, .output = window.rows.input};
  return window;
}

Window across_rows(Window window) {
  window.columns = {.input = window.columns.output, .output = window.columns.output};
  return window;
}

// Such a window lies along one axis, and many threads share its taps.
bool takes_a_reduction(const Value& input, const Window& window) {
  // Windows that overlap give a stencil enough threads, and it spends less on each tap.
  constexpr int64_t kMaxOverlappingTaps = 4096;
  const bool overlaps = window.output_pixels() > 2 * window.input_pixels() / window.taps();
  const int64_t outputs = window.output_pixels() * input.dim(3);
  return window.taps() > (overlaps ? kMaxOverlappingTaps : kMaxStencilTaps) &&
         outputs <= kMaxElements / window.taps();
}

Value reduce_taps(const Value& input, const Window& window, Reducer reducer) {
  return reduce(taps_under(input, window, identity_of(reducer, input.dtype())), reducer, {2, 4});
}

// For each output, the input position under its first tap, which may be on padding.
Value window_start(const Value& outputs, int64_t axis, const WindowAxis& window) {
  const Value position = coordinate(outputs.graph(), outputs.shape(), axis);
  return position * static_cast<double>(window.stride) - static_cast<double>(window.pad_before);
}

// The number of the first tap that holds each maximum, counted row by row.
Value max_taps(const Value& input, const Window& window) {
  if (!takes_a_reduction(input, window)) {
    return visit_taps(StencilOp::argmax, input, window);
  }
  const bool is_tall = window.rows.taps > 1;
  const Value taps = taps_under(input, window, lowest_scalar(input.dtype()));
  const Value first = reshape(first_position(taps, Order::descending, is_tall ? 2 : 4),
                              output_shape(window, input.dim(3)));
  // Padding comes first in a window that holds only minus infinity.
  const Value start =
      is_tall ? window_start(first, 1, window.rows) : window_start(first, 2, window.columns);
  return cast(maximum(first, -start), DType::uint32);
}

}  // namespace

Value max_pool(const Value& input, const Window& whole) {
  const Window window = trimmed(whole);
  if (takes_two_passes(window)) {
    return max_pool(max_pool(input, within_rows(window)), across_rows(window));
  }
  if (!is_float(input.dtype()) || takes_a_reduction(input, window)) {
    return reduce_taps(input, window, Reducer::max);
  }
  return visit_taps(StencilOp::max, input, window);
}

Value max_pool_positions(const Value& input, const Window& whole) {
  const Window window = trimmed(whole);
  if (takes_two_passes(window)) {
    const Value row_maxima = max_pool(input, within_rows(window));
    return gather(flatten(max_pool_positions(input, within_rows(window))),
                  max_pool_positions(row_maxima, across_rows(window)), 0);
  }
  const Value tap = cast(max_taps(input, window), DType::int32);
  const auto along = [&](int64_t axis) { return coordinate(input.graph(), tap.shape(), axis); };
  const auto under_tap = [&](int64_t axis, const WindowAxis& sliding, const Value& offset) {
    return window_start(tap, axis, sliding) + offset * static_cast<double>(sliding.dilation);
  };
  const auto length = [&](int64_t axis) { return static_cast<double>(input.dim(axis)); };

  const auto taps_per_row = static_cast<double>(window.columns.taps);
  const Value row = under_tap(1, window.rows, tap / taps_per_row);
  const Value column = under_tap(2, window.columns, tap % taps_per_row);
  return ((along(0) * length(1) + row) * length(2) + column) * length(3) + along(3);
}

Value max_pool_gradient(const Value& input, const Value& output_gradient, const Window& whole) {
  const Window window = trimmed(whole);
  if (takes_two_passes(window)) {
    const Value row_maxima = max_pool(input, within_rows(window));
    const Value of_rows = max_pool_gradient(row_maxima, output_gradient, across_rows(window));
    return max_pool_gradient(input, of_rows, within_rows(window));
  }
  return stencil(StencilOp::max_gradient, window, {output_gradient, max_taps(input, window)});
}

Value sum_pool(const Value& input, const Window& whole) {
  const Window window = trimmed(whole);
  if (takes_two_passes(window)) {
    return sum_pool(sum_pool(input, within_rows(window)), across_rows(window));
  }
  if (takes_a_reduction(input, window)) {
    return reduce_taps(input, window, Reducer::sum);
  }
  return visit_taps(StencilOp::sum, input, window);
}

Value sum_pool_gradient(const Value& output_gradient, const Window& whole) {
  const Window window = trimmed(whole);
  if (takes_two_passes(window)) {
    const Value of_rows = sum_pool_gradient(output_gradient, across_rows(window));
    return sum_pool_gradient(of_rows, within_rows(window));
  }
  return stencil(StencilOp::sum_gradient, window, {output_gradient});
}

}  // namespace tfdml
