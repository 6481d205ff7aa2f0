// CropAndResize and its gradients. A box is (top, left, bottom, right), as shares of the image. A
// box of an image that does not exist reads zeros.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/sampling.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// Where the crops' rows or columns lie in the images. Values broadcast as [boxes, rows, columns].
struct CropAxis {
  Value position;
  Value progress;  // From 0 at the box's first edge to 1 at its second.
  double last;     // The position of the image's last pixel.

  Value inside() const { return (position >= 0) & (position <= last); }
  Value lower() const { return floor(position); }
  Value upper() const { return -floor(-position); }
  Value fraction() const { return position - lower(); }
};

// `axis` is 1 for rows and 2 for columns.
CropAxis make_crop_axis(const Value& boxes, int64_t axis, int64_t image_length, int64_t length) {
  require(image_length > 0 && length > 0, "images and crops must have rows and columns");
  const auto edge = [&](int64_t index) { return expand_dims(slice_axis(boxes, 1, {index, 1}), 2); };
  const Value first = edge(axis - 1);
  const Value second = edge(axis + 1);
  const auto last = static_cast<double>(image_length - 1);
  if (length == 1) {
    return {0.5 * (first + second) * last, scalar_like(boxes, 0.5), last};
  }
  const auto gaps = static_cast<double>(length - 1);
  const Value step =
      reshape(cast(iota(boxes.graph(), length), DType::float32), vector_along(axis, length, 3));
  return {first * last + step * ((second - first) * last / gaps), step / gaps, last};
}

struct Crops {
  Shape images;
  Value image;
  CropAxis rows;
  CropAxis columns;

  Value inside() const { return for_each_channel(rows.inside() & columns.inside()); }
  Value index(const Value& row, const Value& column) const {
    return pixel_index(images, image, row, column);
  }
  Value nearest_index() const {
    return index(nearest_whole(rows.position), nearest_whole(columns.position));
  }
};

// The boxes are input `first`, and their images' numbers the next.
Crops read_crops(const Op& op, int first, const Shape& images, int64_t rows, int64_t columns) {
  require(images.size() == 4, "the images must have rank 4, but have shape ", images);
  const int64_t count = op.input(first + 1).size();
  Value boxes = op.input(first);
  if (count == 0 && boxes.size() == 0) {
    boxes = reshape(boxes, {0, 4});
  } else {
    require_rank(op.input(first + 1), "box_ind", 1);
    require_shape(boxes, "boxes", {count, 4});
  }
  return {images, reshape(op.input(first + 1), {count, 1, 1}),
          make_crop_axis(boxes, 1, images[1], rows), make_crop_axis(boxes, 2, images[2], columns)};
}

// For the gradient ops, whose input 0 is the gradient of the crops.
Crops crops_of_gradient(const Op& op, int first, const Shape& images) {
  const Value gradient = op.input(0);
  require_rank(gradient, "grads", 4);
  Crops crops = read_crops(op, first, images, gradient.dim(1), gradient.dim(2));
  require_shape(gradient, "grads",
                {crops.image.dim(0), gradient.dim(1), gradient.dim(2), images[3]});
  return crops;
}

bool takes_nearest(const Op& op) {
  return op.attribute<std::string>("method") == "nearest";
}

struct Corners {
  Value top_left;
  Value top_right;
  Value bottom_left;
  Value bottom_right;
};

Corners corners_of(const Value& images, const Crops& crops) {
  const auto at = [&](const Value& row, const Value& column) {
    return cast(pixels_at(images, crops.index(row, column)), DType::float32);
  };
  const Value top = crops.rows.lower();
  const Value bottom = crops.rows.upper();
  const Value left = crops.columns.lower();
  const Value right = crops.columns.upper();
  return {at(top, left), at(top, right), at(bottom, left), at(bottom, right)};
}

Value bilinear_samples(const Value& images, const Crops& crops) {
  const Corners corners = corners_of(images, crops);
  const Value across = crops.columns.fraction();
  return interpolate(interpolate(corners.top_left, corners.top_right, across),
                     interpolate(corners.bottom_left, corners.bottom_right, across),
                     crops.rows.fraction());
}

Value crop_and_resize(Op& op) {
  const Value images = op.input(0);
  require_shape(op.input(3), "crop_size", {2});
  const Shape size = op.integers(3);
  const Crops crops = read_crops(op, 1, images.shape(), size[0], size[1]);
  const Value samples = takes_nearest(op)
                            ? cast(pixels_at(images, crops.nearest_index()), DType::float32)
                            : bilinear_samples(images, crops);
  return select(crops.inside(), samples, op.attribute<float>("extrapolation_value"));
}

Value image_gradient(Op& op) {
  const Shape shape = shape_input(op, 3);
  const Crops crops = crops_of_gradient(op, 1, shape);
  const Value gradient = select(crops.inside(), op.input(0), 0);
  const Value zeros =
      full(op.graph(), 0, DType::float32, {element_count(dims_before(shape, 3)), shape[3]});
  if (takes_nearest(op)) {
    return reshape(scatter(zeros, crops.nearest_index(), gradient, Reducer::sum), shape);
  }

  std::vector<Value> indices;
  std::vector<Value> shares;
  const auto neighbours = [](const CropAxis& axis) {
    return std::vector<std::pair<Value, Value>>{{axis.lower(), 1 - axis.fraction()},
                                                {axis.upper(), axis.fraction()}};
  };
  for (const auto& [row, row_weight] : neighbours(crops.rows)) {
    for (const auto& [column, column_weight] : neighbours(crops.columns)) {
      indices.push_back(crops.index(row, column));
      shares.push_back(gradient * for_each_channel(row_weight * column_weight));
    }
  }
  return reshape(scatter(zeros, concat(indices, 0), concat(shares, 0), Reducer::sum), shape);
}

Value box_gradient(Op& op) {
  const Value images = op.input(1);
  const Crops crops = crops_of_gradient(op, 2, images.shape());
  const auto [top_left, top_right, bottom_left, bottom_right] = corners_of(images, crops);
  const Value downward =
      interpolate(bottom_left - top_left, bottom_right - top_right, crops.columns.fraction());
  const Value rightward =
      interpolate(top_right - top_left, bottom_right - bottom_left, crops.rows.fraction());

  const auto of_edge = [&](const Value& slope, const CropAxis& axis, bool is_second) {
    const Value weight = (is_second ? axis.progress : 1 - axis.progress) * axis.last;
    const Value terms = select(crops.inside(), op.input(0) * slope * for_each_channel(weight), 0);
    return expand_dims(sum(terms, {1, 2, 3}), 1);
  };
  return concat({of_edge(downward, crops.rows, false), of_edge(rightward, crops.columns, false),
                 of_edge(downward, crops.rows, true), of_edge(rightward, crops.columns, true)},
                1);
}

}  // namespace

void register_crop_and_resize_ops(OpRegistry& ops) {
  const DTypes pixels =
      signed_integers() + DTypes{DType::float32, DType::float16, DType::uint8, DType::uint16};
  ops.add("CropAndResize", crop_and_resize).type("T", pixels).host({"crop_size"});
  ops.add("CropAndResizeGradImage", image_gradient)
      .type("T", {DType::float32, DType::float16})
      .host({"image_size"});
  ops.add("CropAndResizeGradBoxes", box_gradient).type("T", pixels);
}

}  // namespace tfdml
