#include "graph/reduction.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/tiling.h"

namespace tfdml {
namespace {

// Kernels accumulate in 32 or 64 bits.
DType accumulator_of(DType dtype) {
  if (is_float(dtype)) {
    return DType::float32;
  }
  return byte_width(dtype) < 4 ? DType::int32 : dtype;
}

Value reduce_lines(const Value& x, Reducer reducer, const Lines& lines) {
  if (lines.length == 1) {
    return x;
  }
  const int64_t splits = reduce_splits(lines);
  const Value pieces = make_value(x.graph(), Reduce{reducer, lines, splits}, x.dtype(),
                                  {lines.outer, splits, lines.inner}, {x});
  return reduce_lines(pieces, reducer, {lines.outer, splits, lines.inner});
}

Value scan_lines(const Value& x, Reducer reducer, const Lines& lines) {
  const int64_t block = scan_block(lines);
  if (block == lines.length) {
    return make_value(x.graph(), Scan{reducer, lines}, x.dtype(), x.shape(), {x});
  }
  // Each block is scanned alone, and then joined to the total of the blocks before it.
  const auto [outer, length, inner] = lines;
  const int64_t count = ceil_div(length, block);
  const Value identity = splat(x.graph(), identity_of(reducer, x.dtype()), x.dtype());
  const Value whole = reshape(x, {outer, length, inner});
  const Value blocks = reshape(pad(whole, {{}, {0, count * block - length}, {}}, identity),
                               {outer, count, block, inner});
  const Value totals = scan(reduce(blocks, reducer, {2}, /*keep_dims=*/true), reducer, 1);
  const Value before =
      pad(slice_axis(totals, 1, {.count = count - 1}), {{}, {1, 0}, {}, {}}, identity);
  const Value joined = apply(scalar_op_of(reducer), {before, scan(blocks, reducer, 2)});
  const Value padded = reshape(joined, {outer, count * block, inner});
  return reshape(slice_axis(padded, 1, {.count = length}), x.shape());
}

}  // namespace

Scalar identity_of(Reducer reducer, DType dtype) {
  if (reducer == Reducer::min || reducer == Reducer::max) {
    return reducer == Reducer::min ? highest_scalar(dtype) : lowest_scalar(dtype);
  }
  return scalar_from_integer(reducer == Reducer::product ? 1 : 0, dtype);
}

ScalarOp scalar_op_of(Reducer reducer) {
  if (reducer == Reducer::min || reducer == Reducer::max) {
    return reducer == Reducer::min ? ScalarOp::minimum : ScalarOp::maximum;
  }
  return reducer == Reducer::product ? ScalarOp::multiply : ScalarOp::add;
}

Value reduce(const Value& x, Reducer reducer, const Axes& axes, bool keep_dims) {
  Shape result_shape;
  // Neighbouring axes that are both reduced or both kept act as one. Odd runs are the reduced ones.
  Shape runs = {1};
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool reduced = std::ranges::find(axes, axis) != axes.end();
    if (!reduced || keep_dims) {
      result_shape.push_back(reduced ? 1 : x.dim(axis));
    }
    if (x.dim(axis) != 1 && reduced == (runs.size() % 2 == 1)) {
      runs.push_back(1);
    }
    runs.back() *= x.dim(axis);
  }
  if (x.size() == 0) {
    return splat(x.graph(), identity_of(reducer, x.dtype()), x.dtype(), result_shape);
  }

  Value result = runs.size() == 1 ? x : cast(x, accumulator_of(x.dtype()));
  for (int64_t run = std::ssize(runs) / 2 * 2 - 1; run > 0; run -= 2) {
    result = reduce_lines(result, reducer, lines_along(runs, run));
    runs[run] = 1;
  }
  return reshape(cast(result, x.dtype()), result_shape);
}

Value sum(const Value& x, const Axes& axes, bool keep_dims) {
  return reduce(x, Reducer::sum, axes, keep_dims);
}

Value scan(const Value& x, Reducer reducer, int64_t axis) {
  if (x.size() == 0) {
    return x;
  }
  const Value wide = cast(x, accumulator_of(x.dtype()));
  return cast(scan_lines(wide, reducer, lines_along(x.shape(), axis)), x.dtype());
}

}  // namespace tfdml
