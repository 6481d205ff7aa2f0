#include "ops/window.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "ops/arguments.h"

namespace tfdml {
namespace {

// In NHWC order; all zero unless the padding is explicit.
std::vector<Padding> explicit_paddings(const Op& op) {
  std::vector<int64_t> amounts;
  if (op.has_attribute("explicit_paddings")) {
    amounts = op.attribute<std::vector<int64_t>>("explicit_paddings");
  }
  if (op.attribute<std::string>("padding") != "EXPLICIT") {
    require(amounts.empty(), "explicit_paddings must be empty unless the padding is EXPLICIT");
    return std::vector<Padding>(4);
  }
  require(amounts.size() == 8, "explicit_paddings must have 8 numbers, but is ", amounts);
  require(std::ranges::min(amounts) >= 0 && std::ranges::max(amounts) <= INT32_MAX,
          "explicit_paddings is out of range: ", amounts);
  std::vector<Padding> paddings;
  for (const int64_t axis : ImageLayout(op).to_channels_last({0, 1, 2, 3}, "the axes")) {
    paddings.push_back({.before = amounts[2 * axis], .after = amounts[2 * axis + 1]});
  }
  require(padded_length(0, paddings[0]) == 0 && padded_length(0, paddings[3]) == 0,
          "the batch and the channels cannot be padded");
  return paddings;
}

WindowAxis make_axis(const Op& op, const WindowSizes& sizes, int64_t index) {
  WindowAxis axis{.input = sizes.input[index],
                  .taps = sizes.taps[index],
                  .stride = sizes.strides[index],
                  .dilation = sizes.dilations[index]};
  for (const int64_t number : {axis.taps, axis.stride, axis.dilation}) {
    require(number > 0 && number <= INT32_MAX,
            "window sizes, strides and dilations must be positive 32-bit numbers, but one is ",
            number);
  }
  require(axis.input <= INT32_MAX, "the images are too large: ", sizes.input);

  const Padding padding = explicit_paddings(op)[index];
  const int64_t span = (axis.taps - 1) * axis.dilation + 1;
  if (op.attribute<std::string>("padding") == "SAME") {
    axis.output = ceil_div(axis.input, axis.stride);
    axis.pad_before = std::max<int64_t>(0, (axis.output - 1) * axis.stride + span - axis.input) / 2;
  } else {
    axis.output = (padded_length(axis.input, padding) - span + axis.stride) / axis.stride;
    axis.pad_before = padding.before;
    require(axis.output >= 0, "a window of ", span, " does not fit an input of ", axis.input);
  }
  return axis;
}

}  // namespace

ImageLayout::ImageLayout(const Op& op, int64_t rank) : to_channels_last_(rank) {
  std::iota(to_channels_last_.begin(), to_channels_last_.end(), 0);
  from_channels_last_ = to_channels_last_;
  if (op.has_attribute("data_format") && has_channels_first(op)) {
    std::rotate(to_channels_last_.begin() + 1, to_channels_last_.begin() + 2,
                to_channels_last_.end());
    std::rotate(from_channels_last_.begin() + 1, from_channels_last_.end() - 1,
                from_channels_last_.end());
  }
}

Value ImageLayout::to_channels_last(const Value& images) const {
  require_rank(images, "a batch of images", std::ssize(to_channels_last_));
  return transpose(images, to_channels_last_);
}

Value ImageLayout::from_channels_last(const Value& images) const {
  return transpose(images, from_channels_last_);
}

Shape ImageLayout::to_channels_last(const Shape& numbers, std::string_view name) const {
  require(numbers.size() == to_channels_last_.size(), name, " must have ", to_channels_last_.size(),
          " numbers, but is ", numbers);
  Shape reordered;
  for (const int64_t axis : to_channels_last_) {
    reordered.push_back(numbers[axis]);
  }
  return reordered;
}

Window make_window(const Op& op, const WindowSizes& sizes) {
  return {
      .batch = sizes.input[0], .rows = make_axis(op, sizes, 1), .columns = make_axis(op, sizes, 2)};
}

bool is_spatial(const Shape& numbers) {
  return numbers[0] == 1 && numbers[3] == 1;
}

}  // namespace tfdml
