// Ops that reorder, repeat or join whole tensors.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"
#include "ops/window.h"

namespace tfdml {
namespace {

Value transpose_op(Op& op) {
  const Value x = op.input(0);
  require_shape(op.input(1), "the permutation", {x.rank()});
  return transpose(x, resolve_axes(op.integers(1), x.rank()));
}

Value reverse_op(Op& op) {
  const Value x = op.input(0);
  return x.rank() == 0 ? x : reverse(x, resolve_axes(vector_input(op, 1, "axis"), x.rank()));
}

// The first version has a flag for each axis.
Value reverse_by_flags(Op& op) {
  Value x = op.input(0);
  if (x.rank() == 0) {
    return x;
  }
  require_shape(op.input(1), "dims", {x.rank()});
  const std::vector<int64_t> flags = op.integers(1);
  Axes axes = all_axes(x.rank());
  std::erase_if(axes, [&](int64_t axis) { return flags[axis] == 0; });
  return reverse(x, axes);
}

Value roll(Op& op) {
  Value x = op.input(0);
  require_rank_at_least(x, "the input", 1);
  require(op.input(1).rank() <= 1, "shift must be a scalar or a vector, but has shape ",
          op.input(1).shape());
  require_shape(op.input(2), "axis", op.input(1).shape());
  const Shape shifts = op.integers(1);
  const Axes axes = op.integers(2);
  for (size_t index = 0; index < axes.size(); ++index) {
    const int64_t axis = resolve_axis(axes[index], x.rank());
    const int64_t length = std::max<int64_t>(x.dim(axis), 1);
    const auto shift = static_cast<double>((shifts[index] % length + length) % length);
    const Value source = iota(op.graph(), x.dim(axis)) - shift;
    x = gather(x, select(source < 0, source + static_cast<double>(length), source), axis);
  }
  return x;
}

Value tile(Op& op) {
  const Value x = op.input(0);
  require_shape(op.input(1), "multiples", {x.rank()});
  const Shape multiples = op.integers(1);
  Shape single;
  Shape repeated;
  Shape tiled;
  for (const int64_t axis : all_axes(x.rank())) {
    single.insert(single.end(), {1, x.dim(axis)});
    repeated.insert(repeated.end(), {multiples[axis], x.dim(axis)});
    tiled.push_back(element_count({multiples[axis], x.dim(axis)}));
  }
  return reshape(broadcast_to(reshape(x, single), repeated), tiled);
}

Value checked_concat(const std::vector<Value>& parts, int64_t given_axis) {
  const Value& first = parts.front();
  const int64_t axis = resolve_axis(given_axis, first.rank());
  for (const Value& part : parts) {
    require_rank(part, "each input", first.rank());
    require_shape(part, "an input", with_dim(first.shape(), axis, part.dim(axis)));
  }
  return concat(parts, axis);
}

Value concat_axis_first(Op& op) {
  return checked_concat(op.inputs(1, op.input_count() - 1), op.integer(0));
}

Value concat_axis_last(Op& op) {
  const int count = op.input_count() - 1;
  return checked_concat(op.inputs(0, count), op.integer(count));
}

Value pack(Op& op) {
  const Value first = op.input(0);
  const int64_t axis = resolve_axis(op.attribute<int64_t>("axis"), first.rank() + 1);
  std::vector<Value> parts;
  for (const Value& part : op.inputs(0, op.input_count())) {
    require_shape(part, "each input", first.shape());
    parts.push_back(expand_dims(part, axis));
  }
  return concat(parts, axis);
}

int64_t block_size(const Op& op) {
  const int64_t block = op.attribute<int64_t>("block_size");
  require(block > 1 && block <= INT32_MAX, "block_size must be 2 or more, but is ", block);
  return block;
}

int64_t blocks_in(int64_t length, int64_t block) {
  require(block > 0 && length % block == 0, "a length of ", length,
          " cannot be cut into blocks of ", block);
  return length / block;
}

Value space_to_depth(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const int64_t block = block_size(op);
  const int64_t rows = blocks_in(x.dim(1), block);
  const int64_t columns = blocks_in(x.dim(2), block);
  const Value blocks = reshape(x, {x.dim(0), rows, block, columns, block, x.dim(3)});
  const Shape shape = {x.dim(0), rows, columns, element_count({block, block, x.dim(3)})};
  return layout.from_channels_last(reshape(transpose(blocks, {0, 1, 3, 2, 4, 5}), shape));
}

Value depth_to_space(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const int64_t block = block_size(op);
  const int64_t channels = blocks_in(x.dim(3), block * block);
  const Value blocks = reshape(x, {x.dim(0), x.dim(1), x.dim(2), block, block, channels});
  const Shape shape = {x.dim(0), element_count({x.dim(1), block}), element_count({x.dim(2), block}),
                       channels};
  return layout.from_channels_last(reshape(transpose(blocks, {0, 1, 3, 2, 4, 5}), shape));
}

// SpaceToBatch and BatchToSpace take only images and square blocks, unlike their ND forms.
Shape block_shape(Op& op) {
  if (!op.has_attribute("block_size")) {
    return shape_input(op, 1);
  }
  require_rank(op.input(0), "the input", 4);
  return {block_size(op), block_size(op)};
}

struct Blocks {
  explicit Blocks(Op& op)
      : shape(block_shape(op)),
        rank(std::ssize(shape)),
        margins(paddings_input(op, op.input_count() - 1, rank)) {
    require_rank_at_least(op.input(0), "the input", 1 + rank);
    require(element_count(shape) > 0, "block_shape must be positive, but is ", shape);
    rest = dims_from(op.input(0).shape(), 1 + rank);
  }

  Shape shape;
  int64_t rank;
  std::vector<Padding> margins;
  Shape rest;  // The axes after the spatial ones.
};

Value space_to_batch(Op& op) {
  const Value x = op.input(0);
  const Blocks blocks(op);
  std::vector<Padding> paddings(x.rank());
  Shape split = {x.dim(0)};
  Shape grid;
  Axes block_axes;
  Axes grid_axes;
  for (const int64_t axis : all_axes(blocks.rank)) {
    paddings[axis + 1] = blocks.margins[axis];
    const int64_t length = padded_length(x.dim(axis + 1), blocks.margins[axis]);
    grid.push_back(blocks_in(length, blocks.shape[axis]));
    split.insert(split.end(), {grid.back(), blocks.shape[axis]});
    grid_axes.push_back(2 * axis + 1);
    block_axes.push_back(2 * axis + 2);
  }
  split.push_back(element_count(blocks.rest));
  const Value cut = reshape(pad(x, paddings, scalar_like(x, 0)), split);
  const Value moved = transpose(cut, joined({block_axes, {0}, grid_axes, {cut.rank() - 1}}));
  const int64_t batch = element_count(joined({blocks.shape, {x.dim(0)}}));
  return reshape(moved, joined({{batch}, grid, blocks.rest}));
}

Value batch_to_space(Op& op) {
  const Value x = op.input(0);
  const Blocks blocks(op);
  const int64_t batch = blocks_in(x.dim(0), element_count(blocks.shape));
  const Shape grid = dims_between(x.shape(), 1, 1 + blocks.rank);
  const Value cut = reshape(x, joined({blocks.shape, {batch}, grid, {element_count(blocks.rest)}}));
  Axes order = {blocks.rank};
  Shape merged = {batch};
  for (const int64_t axis : all_axes(blocks.rank)) {
    order.insert(order.end(), {blocks.rank + 1 + axis, axis});
    merged.push_back(element_count({grid[axis], blocks.shape[axis]}));
  }
  order.push_back(cut.rank() - 1);
  Value result = reshape(transpose(cut, order), joined({merged, blocks.rest}));
  for (const int64_t axis : all_axes(blocks.rank)) {
    const Padding& crop = blocks.margins[axis];
    const int64_t kept = merged[axis + 1] - padded_length(0, crop);
    require(kept >= 0, "the crops exceed the length ", merged[axis + 1]);
    result = slice_axis(result, axis + 1, {.start = crop.before, .count = kept});
  }
  return result;
}

}  // namespace

void register_layout_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, Lowering lower) -> OpSpec& {
    return ops.add(name, std::move(lower)).type("T", all_types());
  };
  add("Transpose", transpose_op).host({"perm"});
  add("ConjugateTranspose", transpose_op).host({"perm"});
  add("Roll", roll).host({"shift", "axis"});
  add("Reverse", reverse_by_flags).host({"dims"});
  add("ReverseV2", reverse_op).host({"axis"});
  add("BroadcastTo", [](Op& op) {
    return broadcast_to(op.input(0), shape_input(op, 1));
  }).host({"shape"});
  add("Tile", tile).host({"multiples"});
  add("Concat", concat_axis_first).host({"concat_dim"});
  add("ConcatV2", concat_axis_last).host({"axis"});
  add("ParallelConcat", [](Op& op) { return checked_concat(op.inputs(0, op.input_count()), 0); });
  add("Pack", pack);
  add("SpaceToDepth", space_to_depth);
  add("DepthToSpace", depth_to_space);
  ops.add("SpaceToBatch", space_to_batch).type("T", numbers()).host({"paddings"});
  ops.add("BatchToSpace", batch_to_space).type("T", numbers()).host({"crops"});
  add("SpaceToBatchND", space_to_batch).host({"block_shape", "paddings"});
  add("BatchToSpaceND", batch_to_space).host({"block_shape", "crops"});
}

}  // namespace tfdml
