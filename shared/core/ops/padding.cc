// Padding with a constant or a mirror image.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/region.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value pad_op(Op& op) {
  const Value x = op.input(0);
  const std::vector<Padding> paddings = paddings_input(op, 1, x.rank());
  for (const int64_t axis : all_axes(x.rank())) {
    padded_length(x.dim(axis), paddings[axis]);  // Throws for an overflow.
  }
  const bool has_fill = op.input_count() == 3;
  return pad(x, paddings, has_fill ? scalar_input(op, 2, "constant_values") : scalar_like(x, 0));
}

// The number of elements at an edge that its mirror image leaves out.
int64_t mirror_skip(const Op& op, const Padding& padding, int64_t length) {
  const int64_t skip = op.attribute<std::string>("mode") == "REFLECT" ? 1 : 0;
  require(std::max(padding.before, padding.after) <= length - skip, "paddings of ", padding.before,
          " and ", padding.after, " are too long to mirror a length of ", length);
  return skip;
}

bool is_none(const Padding& padding) {
  return padding.before == 0 && padding.after == 0;
}

Value mirror_pad(Op& op) {
  Value x = op.input(0);
  const std::vector<Padding> paddings = paddings_input(op, 1, x.rank());
  for (const int64_t axis : all_axes(x.rank())) {
    const Padding& padding = paddings[axis];
    if (is_none(padding)) {
      continue;
    }
    const auto skip = static_cast<double>(mirror_skip(op, padding, x.dim(axis)));
    const auto length = static_cast<double>(x.dim(axis));
    const Value position =
        iota(op.graph(), padded_length(x.dim(axis), padding)) - static_cast<double>(padding.before);
    const Value from_start = maximum(position, (skip - 1) - position);
    x = gather(x, minimum(from_start, (2 * length - 1 - skip) - from_start), axis);
  }
  return x;
}

// `part` at `range` along one axis of zeros that are shaped like `like`.
Value embed_along(const Value& part, int64_t axis, Range range, const Value& like) {
  std::vector<Range> ranges;
  for (const int64_t length : like.shape()) {
    ranges.push_back({.count = length});
  }
  ranges[axis] = range;
  return embed(part, ranges, like.shape());
}

// Folds each margin back onto the elements that it mirrors.
Value mirror_pad_gradient(Op& op) {
  Value dy = op.input(0);
  const std::vector<Padding> paddings = paddings_input(op, 1, dy.rank());
  for (const int64_t axis : all_axes(dy.rank())) {
    const Padding& padding = paddings[axis];
    if (is_none(padding)) {
      continue;
    }
    const int64_t before = padding.before;
    const int64_t after = padding.after;
    const int64_t length = dy.dim(axis) - padded_length(0, padding);
    const int64_t skip = mirror_skip(op, padding, length);
    const Value head = slice_axis(dy, axis, {.count = before});
    const Value middle = slice_axis(dy, axis, {.start = before, .count = length});
    const Value tail = slice_axis(dy, axis, {.start = before + length, .count = after});
    const Range under_head = {.start = before - 1 + skip, .count = before, .step = -1};
    const Range under_tail = {.start = length - 1 - skip, .count = after, .step = -1};
    dy = middle + embed_along(head, axis, under_head, middle) +
         embed_along(tail, axis, under_tail, middle);
  }
  return dy;
}

}  // namespace

void register_padding_ops(OpRegistry& ops) {
  ops.add("Pad", pad_op).type("T", all_types()).host({"paddings"});
  ops.add("PadV2", pad_op).type("T", all_types()).host({"paddings"});
  ops.add("MirrorPad", mirror_pad).type("T", all_types()).host({"paddings"});
  ops.add("MirrorPadGrad", mirror_pad_gradient).type("T", numbers()).host({"paddings"});
}

}  // namespace tfdml
