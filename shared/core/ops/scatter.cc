// Ops that place or fold elements by indices.
#include <algorithm>
#include <limits>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value scatter_into_zeros(Op& op) {
  const Value updates = op.input(1);
  const Value zeros = full(op.graph(), 0, updates.dtype(), shape_input(op, 2));
  const Reducer reducer = updates.dtype() == DType::boolean ? Reducer::max : Reducer::sum;
  return scatter_nd(zeros, op.input(0), updates, fold_rows(reducer));
}

Lowering tensor_scatter(const RowUpdate& update) {
  return [update](Op& op) { return scatter_nd(op.input(0), op.input(1), op.input(2), update); };
}

// TensorFlow's kernels also overwrite their input. These only give the result.
Lowering update_of_rows(const RowUpdate& update) {
  return [update](Op& op) {
    const Value x = op.input(0);
    const Value indices = op.input(1);
    require_rank_at_least(x, "x", 1);
    require_rank(indices, "i", 1);
    require_shape(op.input(2), "v", with_dim(x.shape(), 0, indices.size()));
    // Indices wrap around.
    const auto rows = static_cast<double>(x.dim(0));
    return update(x, (indices % rows + rows) % rows, op.input(2));
  };
}

float largest_finite(DType dtype) {
  if (dtype == DType::float32) {
    return std::numeric_limits<float>::max();
  }
  return dtype == DType::float16 ? 0x1.ffcp15F : 0x1.fep127F;
}

// The minimum or maximum of an empty segment is the farthest finite number, not an infinity.
Scalar empty_segment(Reducer reducer, DType dtype) {
  const Scalar identity = identity_of(reducer, dtype);
  if (!is_float(dtype)) {
    return identity;
  }
  const float largest = largest_finite(dtype);
  return scalar_from_float(std::clamp(scalar_as_float(identity), -largest, largest), dtype);
}

Lowering unsorted_segments(Reducer reducer) {
  return [reducer](Op& op) {
    const Value data = op.input(0);
    const Value ids = op.input(1);
    require_rank(op.input(2), "num_segments", 0);
    const int64_t count = op.integer(2);
    require(count >= 0, "num_segments must not be negative, but is ", count);
    require(ids.rank() <= data.rank() && dims_before(data.shape(), ids.rank()) == ids.shape(),
            "the shape of the data, ", data.shape(), ", must start with that of the ids, ",
            ids.shape());
    const Shape shape = joined({{count}, dims_from(data.shape(), ids.rank())});
    const Value base = splat(op.graph(), empty_segment(reducer, data.dtype()), data.dtype(), shape);
    return scatter(base, ids, data, reducer);
  };
}

}  // namespace

void register_scatter_ops(OpRegistry& ops) {
  ops.add("ScatterNd", scatter_into_zeros).type("T", numbers() + booleans()).host({"shape"});
  for (const ScatterKind& kind : scatter_kinds()) {
    ops.add("TensorScatter" + kind.suffix, tensor_scatter(kind.update))
        .type("T", kind.computes ? numbers() : all_types());
  }

  ops.add("ScatterNdNonAliasingAdd", tensor_scatter(fold_rows(Reducer::sum))).type("T", numbers());
  ops.add("InplaceUpdate", update_of_rows(scatter_assign)).type("T", all_types());
  ops.add("InplaceAdd", update_of_rows(fold_rows(Reducer::sum))).type("T", numbers());
  ops.add("InplaceSub", update_of_rows(subtract_rows)).type("T", numbers());

  const auto add_segments = [&](const char* name, Reducer reducer) {
    ops.add(name, unsorted_segments(reducer))
        .type("T", numbers())
        .host({"num_segments"})
        .with(&OpSpec::keeps_halves);
  };
  add_segments("UnsortedSegmentSum", Reducer::sum);
  add_segments("UnsortedSegmentProd", Reducer::product);
  add_segments("UnsortedSegmentMin", Reducer::min);
  add_segments("UnsortedSegmentMax", Reducer::max);
}

}  // namespace tfdml
