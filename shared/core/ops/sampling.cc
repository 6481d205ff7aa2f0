#include "ops/sampling.h"

#include "ops/shapes.h"

namespace tfdml {

Value nearest_whole(const Value& x) {
  const Value below = floor(abs(x));
  const Value magnitude = select(abs(x) - below >= 0.5, below + 1, below);
  return select(x < 0, -magnitude, magnitude);
}

Value pixel_index(const Shape& images, const Value& image, const Value& row, const Value& column) {
  const auto length = [&](int64_t axis) { return static_cast<double>(images[axis]); };
  const auto within = [&](const Value& x, int64_t axis) { return (x >= 0) & (x < length(axis)); };
  const Value index =
      (image * length(1) + cast(row, DType::int32)) * length(2) + cast(column, DType::int32);
  return select(within(image, 0) & within(row, 1) & within(column, 2), index, -1);
}

Value pixels_at(const Value& images, const Value& index) {
  const int64_t pixels = element_count(dims_before(images.shape(), 3));
  return gather(reshape(images, {pixels, images.dim(3)}), index, 0);
}

Value for_each_channel(const Value& x) {
  return expand_dims(x, x.rank());
}

Value interpolate(const Value& from, const Value& to, const Value& fraction) {
  return from + (to - from) * for_each_channel(fraction);
}

}  // namespace tfdml
