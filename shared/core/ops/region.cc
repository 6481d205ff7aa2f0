#include "ops/region.h"

#include <algorithm>
#include <bitset>
#include <optional>

#include "ops/arguments.h"

namespace tfdml {
namespace {

constexpr int kMaskBits = 32;
using Mask = std::bitset<kMaskBits>;

Mask mask_attribute(const Op& op, std::string_view name) {
  return static_cast<uint32_t>(op.attribute<int64_t>(name));
}

// As Python's begin:end:step on an axis of `length`.
Range python_range(std::optional<int64_t> begin, std::optional<int64_t> end, int64_t step,
                   int64_t length) {
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = low + length;
  const auto resolve = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + length : bound, low, high);
  };
  const int64_t start = resolve(begin.value_or(step > 0 ? 0 : INT64_MAX));
  const int64_t stop = resolve(end.value_or(step > 0 ? INT64_MAX : INT64_MIN));
  if (step > 0 ? stop <= start : stop >= start) {
    return {};
  }
  const int64_t count = (stop - start) / step + ((stop - start) % step == 0 ? 0 : 1);
  return {.start = start, .count = count, .step = count == 1 ? 1 : step};
}

Range single_position(int64_t index, int64_t step, int64_t length) {
  require(step > 0, "an index cannot have the stride ", step);
  require(index >= -length && index < length, "slice index ", index,
          " is out of bounds for an axis of length ", length);
  return {.start = index < 0 ? index + length : index, .count = 1};
}

std::optional<int64_t> unless_masked(bool masked, int64_t bound) {
  return masked ? std::nullopt : std::optional(bound);
}

}  // namespace

Region strided_region(Op& op, const Shape& whole) {
  const std::vector<int64_t> begins = vector_input(op, 1, "begin");
  const std::vector<int64_t> ends = vector_input(op, 2, "end");
  const std::vector<int64_t> steps = vector_input(op, 3, "strides");
  const size_t entries = steps.size();
  require(begins.size() == entries && ends.size() == entries && entries < kMaskBits,
          "begin, end and strides must have one length, below ", kMaskBits);
  const Mask open_begin = mask_attribute(op, "begin_mask");
  const Mask open_end = mask_attribute(op, "end_mask");
  const Mask ellipsis = mask_attribute(op, "ellipsis_mask");
  const Mask new_axis = mask_attribute(op, "new_axis_mask");
  const Mask shrink = mask_attribute(op, "shrink_axis_mask");
  require(ellipsis.count() <= 1, "a slice can have only one ellipsis");

  const size_t indexed = (~(ellipsis | new_axis) << (kMaskBits - entries)).count();
  require(indexed <= whole.size(), "too many indices for shape ", whole);

  Region region;
  const auto keep_axes = [&](size_t count) {
    for (; count > 0; --count) {
      region.shape.push_back(whole[region.ranges.size()]);
      region.ranges.push_back({.count = region.shape.back()});
    }
  };
  for (size_t entry = 0; entry < entries; ++entry) {
    if (ellipsis[entry]) {
      keep_axes(whole.size() - indexed);
    } else if (new_axis[entry]) {
      region.shape.push_back(1);
    } else if (shrink[entry]) {
      region.ranges.push_back(
          single_position(begins[entry], steps[entry], whole[region.ranges.size()]));
    } else {
      require(steps[entry] != 0, "strides must not be zero");
      region.ranges.push_back(python_range(unless_masked(open_begin[entry], begins[entry]),
                                           unless_masked(open_end[entry], ends[entry]),
                                           steps[entry], whole[region.ranges.size()]));
      region.shape.push_back(region.ranges.back().count);
    }
  }
  keep_axes(whole.size() - region.ranges.size());
  return region;
}

Value embed(const Value& part, const std::vector<Range>& ranges, const Shape& whole) {
  if (part.size() == 0) {
    return full(part.graph(), 0, part.dtype(), whole);
  }
  Shape counts;
  Axes backwards;
  std::vector<Padding> paddings;
  for (int64_t axis = 0; axis < std::ssize(ranges); ++axis) {
    const Range& range = ranges[axis];
    const int64_t last = range.start + (range.count - 1) * range.step;
    counts.push_back(range.count);
    if (range.step < 0) {
      backwards.push_back(axis);
    }
    paddings.push_back({.before = std::min(range.start, last),
                        .after = whole[axis] - 1 - std::max(range.start, last),
                        .between = std::abs(range.step) - 1});
  }
  return pad(reverse(reshape(part, counts), backwards), paddings, scalar_like(part, 0));
}

Value assign_strided_region(Op& op, const Value& base) {
  const Region region = strided_region(op, base.shape());
  const Value part = broadcast_to(op.input(4), region.shape);
  const Value marks = full(op.graph(), 1, DType::boolean, region.shape);
  return select(embed(marks, region.ranges, base.shape()), embed(part, region.ranges, base.shape()),
                base);
}

}  // namespace tfdml
