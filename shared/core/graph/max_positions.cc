#include "graph/max_positions.h"

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/stencils.h"

namespace tfdml {

Value max_pool_positions(const Value& input, const Window& window) {
  const Value tap = cast(max_pool_taps(input, window), DType::int32);
  const auto along = [&](int64_t axis) { return coordinate(input.graph(), tap.shape(), axis); };
  const auto under_tap = [](const WindowAxis& axis, const Value& output, const Value& offset) {
    return output * static_cast<double>(axis.stride) + offset * static_cast<double>(axis.dilation) -
           static_cast<double>(axis.pad_before);
  };
  const auto length = [&](int64_t axis) { return static_cast<double>(input.dim(axis)); };

  const auto taps_per_row = static_cast<double>(window.columns.taps);
  const Value row = under_tap(window.rows, along(1), tap / taps_per_row);
  const Value column = under_tap(window.columns, along(2), tap % taps_per_row);
  return ((along(0) * length(1) + row) * length(2) + column) * length(3) + along(3);
}

}  // namespace tfdml
