#include "ops/volume.h"

namespace tfdml {

Shape VolumeWindow::input_shape(int64_t channels) const {
  return {batch, depth.input, rows.input, columns.input, channels};
}

Shape VolumeWindow::output_shape(int64_t channels) const {
  return {batch, depth.output, rows.output, columns.output, channels};
}

VolumeWindow make_volume_window(const Op& op, const WindowSizes& sizes) {
  const auto along = [&](int64_t axis) {
    const auto as_rows = [&](const Shape& numbers) { return Shape{1, numbers[axis], 1, 1}; };
    return make_window(op, {as_rows(sizes.input), as_rows(sizes.taps), as_rows(sizes.strides),
                            as_rows(sizes.dilations)})
        .rows;
  };
  return {.batch = sizes.input[0], .depth = along(1), .rows = along(2), .columns = along(3)};
}

bool is_volumetric(const Shape& numbers) {
  return numbers[0] == 1 && numbers[4] == 1;
}

}  // namespace tfdml
