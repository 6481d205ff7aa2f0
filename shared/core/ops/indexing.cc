#include "ops/indexing.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// The row that each vector of coordinates names, once the axes that they index are merged.
Value merged_indices(const Value& indices, const Shape& indexed) {
  const int64_t last = indices.rank() - 1;
  const Shape shape = dims_before(indices.shape(), last);
  Value row = full(indices.graph(), 0, DType::int32, shape);
  for (int64_t axis = 0; axis < std::ssize(indexed); ++axis) {
    const Value given = reshape(slice_axis(indices, last, {.start = axis, .count = 1}), shape);
    const Value position = checked_indices(given, indexed[axis]);
    row = select((row | position) < 0, -1, row * static_cast<double>(indexed[axis]) + position);
  }
  return row;
}

Value with_leading_axes_merged(const Value& x, int64_t count) {
  const int64_t rows = element_count(dims_before(x.shape(), count));
  return reshape(x, joined({{rows}, dims_from(x.shape(), count)}));
}

// The number of axes of `x` that each vector of coordinates indexes.
int64_t index_depth(const Value& x, const Value& indices) {
  require_rank_at_least(x, "the indexed tensor", 1);
  require_rank_at_least(indices, "indices", 1);
  require(indices.dim(-1) <= x.rank(), "indices of shape ", indices.shape(),
          " have too many coordinates for shape ", x.shape());
  return indices.dim(-1);
}

}  // namespace

Value checked_indices(const Value& indices, int64_t limit) {
  const Value wide = cast(indices, byte_width(indices.dtype()) == 8 ? DType::int64 : DType::int32);
  const auto end = static_cast<double>(std::min(limit, kMaxElements));
  return select((wide >= 0) & (wide < end), cast(wide, DType::int32), -1);
}

Value gather_in_batches(const Value& x, const Value& indices, int64_t axis, int64_t batch_dims) {
  if (batch_dims == 0) {
    return gather(x, indices, axis);
  }
  require(batch_dims > 0 && batch_dims <= axis && batch_dims <= indices.rank(), "batch_dims is ",
          batch_dims, ", but must not exceed the axis or the rank of the indices");
  const Shape batch = dims_before(x.shape(), batch_dims);
  require(dims_before(indices.shape(), batch_dims) == batch, "indices of shape ", indices.shape(),
          " must start with the batch dimensions ", batch);

  // Each line along the axis becomes a run of rows, and its indices move to where that starts.
  const Shape outer = dims_before(x.shape(), axis);
  const Shape picks = dims_from(indices.shape(), batch_dims);
  const Value line =
      reshape(iota(x.graph(), element_count(outer)), joined({outer, Shape(picks.size(), 1)}));
  const Value position = reshape(checked_indices(indices, x.dim(axis)),
                                 joined({batch, Shape(axis - batch_dims, 1), picks}));
  const Value row = select(position < 0, -1, line * static_cast<double>(x.dim(axis)) + position);
  return gather(with_leading_axes_merged(x, axis + 1), row, 0);
}

Value gather_nd(const Value& x, const Value& indices) {
  const int64_t depth = index_depth(x, indices);
  const Value rows = merged_indices(indices, dims_before(x.shape(), depth));
  require(x.size() > 0 || rows.size() == 0, "cannot gather from an empty tensor");
  return gather(with_leading_axes_merged(x, depth), rows, 0);
}

RowUpdate fold_rows(Reducer reducer) {
  return [reducer](const Value& base, const Value& indices, const Value& updates) {
    return scatter(base, indices, updates, reducer);
  };
}

Value subtract_rows(const Value& base, const Value& indices, const Value& updates) {
  return scatter(base, indices, -updates, Reducer::sum);
}

std::vector<ScatterKind> scatter_kinds() {
  return {
      {.suffix = "Update", .update = scatter_assign, .computes = false},
      {.suffix = "Add", .update = fold_rows(Reducer::sum)},
      {.suffix = "Sub", .update = subtract_rows},
      {.suffix = "Min", .update = fold_rows(Reducer::min)},
      {.suffix = "Max", .update = fold_rows(Reducer::max)},
  };
}

Value scatter_nd(const Value& base, const Value& indices, const Value& updates,
                 const RowUpdate& update) {
  // Unlike a gather, a scatter reads a vector as many indices of one coordinate each.
  const Value vectors = indices.rank() == 1 ? expand_dims(indices, 1) : indices;
  const int64_t depth = index_depth(base, vectors);
  const Value rows = merged_indices(vectors, dims_before(base.shape(), depth));
  require_shape(updates, "updates", joined({rows.shape(), dims_from(base.shape(), depth)}));
  require(base.size() > 0 || updates.size() == 0, "cannot scatter into an empty tensor");
  return reshape(update(with_leading_axes_merged(base, depth), rows, updates), base.shape());
}

}  // namespace tfdml
