// Counts of values, and sparse tensors as they meet dense ones. Indices out of range are skipped.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// Inputs 1 and 2 are the number of bins and the weights. Each row of `values` is counted apart.
Value count_rows(Op& op, const Value& values, bool binary) {
  require_rank(op.input(1), "size", 0);
  const int64_t bins = op.integer(1);
  require(bins >= 0, "size must not be negative, but is ", bins);
  Value weights = op.input(2);
  if (weights.size() > 0) {
    require_shape(weights, "weights", op.input(0).shape());
  }
  if (binary || weights.size() == 0) {
    weights = full(op.graph(), 1, weights.dtype(), values.shape());
  }
  const Shape shape = {values.dim(0), bins};
  const Value bin = checked_indices(values, bins);
  const Value row_start = coordinate(op.graph(), values.shape(), 0) * static_cast<double>(bins);
  const Value zeros = full(op.graph(), 0, weights.dtype(), {element_count(shape)});
  return reshape(scatter(zeros, select(bin < 0, -1, row_start + bin),
                         reshape(weights, values.shape()), binary ? Reducer::max : Reducer::sum),
                 shape);
}

Value as_one_row(const Value& x) {
  return reshape(x, {1, x.size()});
}

Value bincount(Op& op) {
  return flatten(count_rows(op, as_one_row(op.input(0)), /*binary=*/false));
}

Value dense_bincount(Op& op) {
  const Value values = op.input(0);
  const bool binary = op.attribute<bool>("binary_output");
  require(values.rank() <= 2, "the input must have rank 2 at most, but has shape ", values.shape());
  return values.rank() == 2 ? count_rows(op, values, binary)
                            : flatten(count_rows(op, as_one_row(values), binary));
}

// The indices need not be in order.
Value sparse_to_dense(Op& op) {
  const Value given = op.input(0);
  require(given.rank() <= 2, "sparse_indices must have rank 2 at most, but has shape ",
          given.shape());
  const Value indices = given.rank() == 2 ? given : reshape(given, {given.size(), 1});
  require_shape(op.input(1), "output_shape", {indices.dim(1)});
  const Value values = op.input(2);
  if (values.rank() > 0) {
    require_shape(values, "sparse_values", {indices.dim(0)});
  }
  const Value base = broadcast_to(scalar_input(op, 3, "default_value"), shape_input(op, 1));
  return scatter_nd(base, indices, broadcast_to(values, {indices.dim(0)}), scatter_assign);
}

// Inputs 0 to 2 are a sparse tensor's indices, values and shape.
Shape sparse_shape(Op& op) {
  Shape shape = shape_input(op, 2);
  require_rank(op.input(1), "a_values", 1);
  require_shape(op.input(0), "a_indices", {op.input(1).size(), std::ssize(shape)});
  return shape;
}

Value sparse_plus_dense(Op& op) {
  require_shape(op.input(3), "b", sparse_shape(op));
  return scatter_nd(op.input(3), op.input(0), op.input(1), fold_rows(Reducer::sum));
}

Value sparse_times_dense(Op& op) {
  const Shape shape = sparse_shape(op);
  require(shape.size() == 2, "a must be a matrix, but has shape ", shape);
  require_rank(op.input(3), "b", 2);
  const Value b = op.attribute<bool>("adjoint_b") ? swap_last_axes(op.input(3)) : op.input(3);
  const int64_t inner = op.attribute<bool>("adjoint_a") ? 0 : 1;
  const int64_t outer = 1 - inner;
  require(shape[inner] == b.dim(0), "cannot multiply a sparse matrix of shape ", shape,
          " by one of shape ", op.input(3).shape());
  const auto coordinates = [&](int64_t axis) {
    return flatten(slice_axis(op.input(0), 1, {.start = axis, .count = 1}));
  };
  const Value terms = expand_dims(op.input(1), 1) * gather(b, coordinates(inner), 0);
  const Value zeros = full(op.graph(), 0, b.dtype(), {shape[outer], b.dim(1)});
  return scatter(zeros, coordinates(outer), terms, Reducer::sum);
}

}  // namespace

void register_sparse_ops(OpRegistry& ops) {
  const DTypes weights = only_float32() + index_types();
  ops.add("Bincount", bincount).type("T", weights).host({"size"});
  ops.add("DenseBincount", dense_bincount).type("T", weights).host({"size"});
  ops.add("SparseToDense", sparse_to_dense).type("T", all_types()).host({"output_shape"});
  ops.add("SparseTensorDenseAdd", sparse_plus_dense).type("T", numbers()).host({"a_shape"});
  ops.add("SparseTensorDenseMatMul", sparse_times_dense).type("T", floats()).host({"a_shape"});
}

}  // namespace tfdml
