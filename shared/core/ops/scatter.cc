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

  const auto add_segments = [&](const char* name, Reducer reducer, const DTypes& types) {
    ops.add(name, unsorted_segments(reducer))
        .type("T", types)
        .host({"num_segments"})
        .with(&OpSpec::keeps_halves);
  };
  add_segments("UnsortedSegmentSum", Reducer::sum, numbers());
  add_segments("UnsortedSegmentProd", Reducer::product, numbers() - wide_integers());
  add_segments("UnsortedSegmentMin", Reducer::min, numbers());
  add_segments("UnsortedSegmentMax", Reducer::max, numbers());
}

}  // namespace tfdml
