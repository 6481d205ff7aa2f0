// Projective transforms of images, which Keras's rotations, zooms, shears and translations use.
// Eight numbers map each pixel of the result to a point of the original.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/sampling.h"

namespace tfdml {
namespace {

// d c b a | a b c d | d c b a
Value reflected(const Value& x, double length) {
  const Value folded = select(x < 0, -x, x) % (2 * length);
  const Value from_below = select(folded > length, 2 * length - folded, folded - 1);
  const Value from_above = select(folded >= length, 2 * length - folded - 1, folded);
  return select(x < 0, from_below, from_above);
}

// a b c d | a b c d | a b c d. As on the CPU, the turns are counted in units of `length` - 1.
Value wrapped(const Value& x, double length) {
  const Value turns = floor(abs(x) / (length - 1));
  return select(x < 0, x + length * (turns + 1), select(x > length - 1, x - length * turns, x));
}

// Moves a coordinate into the image, unless all that is outside has a constant value.
Value by_fill_mode(const Op& op, const Value& x, int64_t pixels) {
  const auto& mode = op.attribute<std::string>("fill_mode");
  if (mode == "CONSTANT") {
    return x;
  }
  require(mode == "REFLECT" || mode == "WRAP" || mode == "NEAREST", "fill_mode ", mode,
          " is not known");
  const auto length = static_cast<double>(pixels);
  Value moved = x;
  if (pixels > 1 && mode != "NEAREST") {
    moved = mode == "REFLECT" ? reflected(x, length) : wrapped(x, length);
  }
  return minimum(maximum(moved, 0), length - 1);
}

Value transform(Op& op) {
  const Value images = op.input(0);
  const Value transforms = op.input(1);
  require_rank(images, "the images", 4);
  require(transforms.shape() == Shape{1, 8} || transforms.shape() == Shape{images.dim(0), 8},
          "transforms must have 8 numbers for each image or for all, but has shape ",
          transforms.shape());
  require_shape(op.input(2), "output_shape", {2});
  const Shape size = op.integers(2);
  require(size[0] > 0 && size[1] > 0, "output_shape must be positive, but is ", size);
  const auto& interpolation = op.attribute<std::string>("interpolation");
  require(interpolation == "NEAREST" || interpolation == "BILINEAR", "interpolation ",
          interpolation, " is not known");
  const Value fill =
      cast(op.input_count() > 3 ? scalar_input(op, 3, "fill_value") : scalar_like(transforms, 0),
           images.dtype());

  const Shape grid = {images.dim(0), size[0], size[1]};
  const Value y = cast(coordinate(op.graph(), grid, 1), DType::float32);
  const Value x = cast(coordinate(op.graph(), grid, 2), DType::float32);
  const auto number = [&](int64_t index) {
    return expand_dims(slice_axis(transforms, 1, {index, 1}), 2);
  };
  const auto linear = [&](int64_t first) { return number(first) * x + number(first + 1) * y; };
  const Value projection = linear(6) + 1;
  const Value column = by_fill_mode(op, (linear(0) + number(2)) / projection, images.dim(2));
  const Value row = by_fill_mode(op, (linear(3) + number(5)) / projection, images.dim(1));

  const auto read = [&](const Value& whole_row, const Value& whole_column) {
    const Value index =
        pixel_index(images.shape(), coordinate(op.graph(), grid, 0), whole_row, whole_column);
    return select(for_each_channel(index < 0), fill, pixels_at(images, index));
  };
  const auto along_row = [&](const Value& whole_row) {
    const Value left = floor(column);
    return interpolate(cast(read(whole_row, left), DType::float32),
                       cast(read(whole_row, left + 1), DType::float32), column - left);
  };
  const Value top = floor(row);
  const Value result =
      interpolation == "NEAREST"
          ? read(nearest_whole(row), nearest_whole(column))
          : cast(interpolate(along_row(top), along_row(top + 1), row - top), images.dtype());
  return select(for_each_channel(equal(projection, 0)), fill, result);
}

}  // namespace

void register_projective_ops(OpRegistry& ops) {
  for (const char* name : {"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"}) {
    ops.add(name, transform)
        .type("dtype", floats() + index_types() + DTypes{DType::uint8})
        .host({"output_shape"});
  }
}

}  // namespace tfdml
