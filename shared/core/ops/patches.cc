// Ops that copy out the elements under a sliding window.
#include "graph/patches.h"

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"
#include "ops/volume.h"

namespace tfdml {
namespace {

// An attribute with a number for each axis of the input.
Shape per_axis(const Op& op, std::string_view name, size_t rank) {
  const auto& numbers = op.attribute<Shape>(name);
  require(numbers.size() == rank, name, " must have ", rank, " numbers, but is ", numbers);
  if (numbers.front() != 1 || numbers.back() != 1) {
    fail(ErrorCode::unimplemented, name, " must be 1 for the batch and the channels");
  }
  return numbers;
}

// The windows slide along the axes between the batch and the channels. Their taps join the
// channels.
Value extract_patches(const Value& x, const std::vector<WindowAxis>& windows) {
  Value patches = x;
  Axes positions;
  Axes taps;
  for (const WindowAxis& window : windows) {
    const int64_t axis = 1 + 2 * std::ssize(positions);
    patches = unfold(patches, axis, window);
    positions.push_back(axis);
    taps.push_back(axis + 1);
  }
  patches = transpose(patches, joined({{0}, positions, taps, {patches.rank() - 1}}));
  const int64_t kept = x.rank() - 1;
  const int64_t patch_size = element_count(dims_from(patches.shape(), kept));
  return reshape(patches, joined({dims_before(patches.shape(), kept), {patch_size}}));
}

Value image_patches(Op& op) {
  const Value x = op.input(0);
  require_rank(x, "images", 4);
  const Window window = make_window(op, {x.shape(), per_axis(op, "ksizes", 4),
                                         per_axis(op, "strides", 4), per_axis(op, "rates", 4)});
  return extract_patches(x, {window.rows, window.columns});
}

Value volume_patches(Op& op) {
  const Value x = op.input(0);
  require_rank(x, "input", 5);
  const VolumeWindow window = make_volume_window(
      op, {x.shape(), per_axis(op, "ksizes", 5), per_axis(op, "strides", 5), Shape(5, 1)});
  return extract_patches(x, {window.depth, window.rows, window.columns});
}

}  // namespace

void register_patch_ops(OpRegistry& ops) {
  ops.add("ExtractImagePatches", image_patches).type("T", numbers());
  ops.add("ExtractVolumePatches", volume_patches).type("T", numbers());
}

}  // namespace tfdml
