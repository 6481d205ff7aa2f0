// Lookups and updates by indices that are device data. A shader cannot raise an error, so an index
// out of range reads zeros and writes nothing, as in TensorFlow's CUDA kernels.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/registry.h"

namespace tfdml {

// Indices of any integer type as int32, with -1 for those outside [0, limit).
Value checked_indices(const Value& indices, int64_t limit);

// As tf.gather. Throws if the shapes do not fit.
Value gather_in_batches(const Value& x, const Value& indices, int64_t axis, int64_t batch_dims);
// As tf.gather_nd.
Value gather_nd(const Value& x, const Value& indices);

// Combines rows of updates with those rows of a base that the indices name.
using RowUpdate =
    std::function<Value(const Value& base, const Value& indices, const Value& updates)>;

RowUpdate fold_rows(Reducer reducer);
Value subtract_rows(const Value& base, const Value& indices, const Value& updates);

// One of the ways to combine that TensorFlow's scatter ops offer, by the end of their names.
struct ScatterKind {
  std::string suffix;
  RowUpdate update;
  bool computes = true;
};

std::vector<ScatterKind> scatter_kinds();

// As tf.tensor_scatter_nd_update and its siblings.
Value scatter_nd(const Value& base, const Value& indices, const Value& updates,
                 const RowUpdate& update);

}  // namespace tfdml
