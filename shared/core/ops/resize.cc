// Image resizing, one axis at a time. Source positions are worked out on the host in float32, as
// the CPU's kernels do, because one rounding the other way picks another pixel.
#include <algorithm>
#include <cmath>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/resampling_filters.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// Maps the pixels along one axis of a resized image to those of the original.
class Sampling {
 public:
  Sampling(const Op& op, int64_t original, int64_t resized)
      : original_(original),
        resized_(resized),
        align_corners_(op.attribute<bool>("align_corners")),
        half_pixel_centers_(op.attribute<bool>("half_pixel_centers")) {
    require(!align_corners_ || !half_pixel_centers_,
            "align_corners and half_pixel_centers exclude each other");
    step_ = step_of(checked_axis(original, resized), align_corners_);
  }

  std::vector<int64_t> nearest() const {
    std::vector<int64_t> sources(resized_);
    for (int64_t pixel = 0; pixel < resized_; ++pixel) {
      sources[pixel] = clamped(align_corners_ ? std::round(scaled(pixel)) : scaled(pixel));
    }
    return sources;
  }

  // Each resized pixel lies a fraction of the way from a lower source to an upper one.
  struct Neighbours {
    Value lower;
    Value upper;
    Value fraction;
  };

  Neighbours neighbours(Graph& graph, int64_t axis) const {
    std::vector<int64_t> lower;
    std::vector<int64_t> upper;
    std::vector<Scalar> fractions;
    for (int64_t pixel = 0; pixel < resized_; ++pixel) {
      const float position = scaled(pixel) - center();
      lower.push_back(clamped(position));
      upper.push_back(clamped(std::ceil(position)));
      fractions.push_back(scalar_from_float(position - std::floor(position), DType::float32));
    }
    return {integers(graph, lower, DType::int32), integers(graph, upper, DType::int32),
            literal(graph, fractions, DType::float32, vector_along(axis, resized_, 4))};
  }

 private:
  float center() const { return half_pixel_centers_ ? 0.5F : 0.0F; }

  float scaled(int64_t pixel) const { return (static_cast<float>(pixel) + center()) * step_; }

  int64_t clamped(float position) const {
    return std::clamp<int64_t>(static_cast<int64_t>(position), 0, original_ - 1);
  }

  int64_t original_;
  int64_t resized_;
  bool align_corners_;
  bool half_pixel_centers_;
  float step_;
};

// Whether each original pixel is repeated equally often, as in upsampling by a whole factor.
bool repeats_evenly(const std::vector<int64_t>& sources, int64_t original) {
  const int64_t resized = std::ssize(sources);
  if (resized % original != 0) {
    return false;
  }
  return std::ranges::all_of(all_axes(resized), [&](int64_t pixel) {
    return sources[pixel] == pixel / (resized / original);
  });
}

// The gradient of a gather along `axis` from a tensor with `length` positions there.
Value sum_into(const Value& dy, const Value& sources, int64_t axis, int64_t length) {
  Axes swap = all_axes(dy.rank());
  std::swap(swap[0], swap[axis]);
  const Value rows = transpose(dy, swap);
  const Value zeros = full(dy.graph(), 0, dy.dtype(), with_dim(rows.shape(), 0, length));
  return transpose(scatter(zeros, sources, rows, Reducer::sum), swap);
}

Value nearest(const Op& op, const Value& x, int64_t axis, int64_t length) {
  const std::vector<int64_t> sources = Sampling(op, x.dim(axis), length).nearest();
  if (!repeats_evenly(sources, x.dim(axis))) {
    return gather(x, integers(x.graph(), sources, DType::int32), axis);
  }
  const Value single = expand_dims(x, axis + 1);
  const Shape repeated = with_dim(single.shape(), axis + 1, length / x.dim(axis));
  return reshape(broadcast_to(single, repeated), with_dim(x.shape(), axis, length));
}

Value nearest_gradient(const Op& op, const Value& dy, int64_t axis, int64_t length) {
  const std::vector<int64_t> sources = Sampling(op, length, dy.dim(axis)).nearest();
  if (!repeats_evenly(sources, length)) {
    return sum_into(dy, integers(dy.graph(), sources, DType::int32), axis, length);
  }
  const Shape runs = joined({dims_before(dy.shape(), axis),
                             {length, dy.dim(axis) / length},
                             dims_from(dy.shape(), axis + 1)});
  return sum(reshape(dy, runs), {axis + 1});
}

Value linear(const Op& op, const Value& x, int64_t axis, int64_t length) {
  const auto [lower, upper, fraction] =
      Sampling(op, x.dim(axis), length).neighbours(x.graph(), axis);
  const Value low = cast(gather(x, lower, axis), DType::float32);
  const Value high = cast(gather(x, upper, axis), DType::float32);
  return low + (high - low) * fraction;
}

Value linear_gradient(const Op& op, const Value& dy, int64_t axis, int64_t length) {
  const auto [lower, upper, fraction] =
      Sampling(op, length, dy.dim(axis)).neighbours(dy.graph(), axis);
  const Value shares = concat({dy * (1 - fraction), dy * fraction}, axis);
  return sum_into(shares, concat({lower, upper}, 0), axis, length);
}

using AxisResize = Value (*)(const Op& op, const Value& x, int64_t axis, int64_t length);

Value resize_both_axes(const Op& op, AxisResize resize, int64_t rows, int64_t columns) {
  require_rank(op.input(0), "a batch of images", 4);
  return resize(op, resize(op, op.input(0), 2, columns), 1, rows);
}

Lowering to_given_size(AxisResize resize) {
  return [resize](Op& op) {
    require_shape(op.input(1), "size", {2});
    const Shape size = op.integers(1);
    return resize_both_axes(op, resize, size[0], size[1]);
  };
}

Value bilinear_gradient(Op& op) {
  const Value original = op.input(1);
  require_rank(original, "original_image", 4);
  Value gradient = resize_both_axes(op, linear_gradient, original.dim(1), original.dim(2));
  require_shape(original, "original_image", gradient.shape());
  return gradient;
}

}  // namespace

void register_resize_ops(OpRegistry& ops) {
  const DTypes pixels = signed_numbers() + DTypes{DType::uint8, DType::uint16};
  ops.add("ResizeNearestNeighbor", to_given_size(nearest)).type("T", pixels).host({"size"});
  ops.add("ResizeNearestNeighborGrad", to_given_size(nearest_gradient))
      .type("T", floats())
      .host({"size"});
  ops.add("ResizeBilinear", to_given_size(linear)).type("T", pixels).host({"size"});
  ops.add("ResizeBilinearGrad", bilinear_gradient).type("T", floats());
}

}  // namespace tfdml
