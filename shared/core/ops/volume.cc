#include "ops/volume.h"

#include "ops/arguments.h"

namespace tfdml {

VolumeLayout::VolumeLayout(const Op& op)
    : channels_first_(op.has_attribute("data_format") && has_channels_first(op)) {}

Value VolumeLayout::to_ndhwc(const Value& volumes) const {
  require_rank(volumes, "a batch of volumes", 5);
  return channels_first_ ? transpose(volumes, {0, 2, 3, 4, 1}) : volumes;
}

Value VolumeLayout::from_ndhwc(const Value& volumes) const {
  return channels_first_ ? transpose(volumes, {0, 4, 1, 2, 3}) : volumes;
}

Shape VolumeLayout::to_ndhwc(const Shape& numbers, std::string_view name) const {
  require(numbers.size() == 5, name, " must have 5 numbers, but is ", numbers);
  return channels_first_ ? Shape{numbers[0], numbers[2], numbers[3], numbers[4], numbers[1]}
                         : numbers;
}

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
