// Reductions over runs of rows with equal, sorted ids. The sparse ones pick their rows by indices.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// What the sum of a segment is divided by.
enum class Divisor : uint8_t { one, size, root_of_size };

// One more than the last id. This waits for the device, so it checks the ids as well.
int64_t segment_count(Op& op, const Value& ids) {
  const int64_t count = ids.size();
  if (count == 0) {
    return 0;
  }
  const Value id = cast(ids, DType::int64);
  const Value previous =
      pad(slice_axis(id, 0, {0, count - 1}), {{.before = 1}}, scalar_like(id, 0));
  const Value falls = reduce(id < previous, Reducer::max, {0}, /*keep_dims=*/true);
  const Value last = select(falls, -1, slice_axis(id, 0, {count - 1, 1}));
  const auto highest = static_cast<int64_t>(op.evaluate(last).front());
  require(highest >= 0, "segment ids must be sorted and not negative");
  require(highest < kMaxElements, "segment id ", highest, " is too large");
  return highest + 1;
}

// How often each id occurs, in a shape that broadcasts against the rows of `like`.
Value occurrences(const Value& ids, const Value& like) {
  const Value zeros = full(ids.graph(), 0, DType::int32, {like.dim(0)});
  const Value ones = full(ids.graph(), 1, DType::int32, ids.shape());
  return reshape(scatter(zeros, ids, ones, Reducer::sum),
                 vector_along(0, like.dim(0), like.rank()));
}

Value divided(const Value& segments, const Value& ids, Divisor divisor) {
  if (divisor == Divisor::one) {
    return segments;
  }
  const Value size = cast(maximum(occurrences(ids, segments), 1), segments.dtype());
  return segments / (divisor == Divisor::size ? size : sqrt(size));
}

Value fold_into(int64_t count, const Value& ids, const Value& rows, Reducer reducer) {
  const Value base = splat(rows.graph(), identity_of(reducer, rows.dtype()), rows.dtype(),
                           with_dim(rows.shape(), 0, count));
  return scatter(base, ids, rows, reducer);
}

Lowering sorted_segments(Reducer reducer, Divisor divisor = Divisor::one) {
  return [=](Op& op) {
    const Value data = op.input(0);
    const Value ids = op.input(1);
    require_rank_at_least(data, "data", 1);
    require_shape(ids, "segment_ids", {data.dim(0)});
    const Value segments = fold_into(segment_count(op, ids), ids, data, reducer);
    if (reducer == Reducer::min || reducer == Reducer::max) {
      return select(occurrences(ids, segments) > 0, segments, 0);
    }
    return divided(segments, ids, divisor);
  };
}

// All sparse ops start with rows, indices and segment ids.
void check_sparse_inputs(const Op& op) {
  require_rank_at_least(op.input(0), "the first input", 1);
  require_rank(op.input(1), "indices", 1);
  require_shape(op.input(2), "segment_ids", op.input(1).shape());
}

int64_t given_row_count(Op& op) {
  require_rank(op.input(3), "the number of rows", 0);
  const int64_t count = op.integer(3);
  require(count >= 0, "the number of rows must not be negative, but is ", count);
  return count;
}

Lowering sparse_segments(Divisor divisor) {
  return [divisor](Op& op) {
    check_sparse_inputs(op);
    const Value ids = op.input(2);
    const int64_t count = op.input_count() > 3 ? given_row_count(op) : segment_count(op, ids);
    const Value rows = gather(op.input(0), op.input(1), 0);
    return divided(fold_into(count, ids, rows, Reducer::sum), ids, divisor);
  };
}

// The gradient of each row that was picked.
Value row_gradients(const Op& op, Divisor divisor) {
  check_sparse_inputs(op);
  return gather(divided(op.input(0), op.input(2), divisor), op.input(2), 0);
}

Lowering dense_gradient(Divisor divisor) {
  return [divisor](Op& op) {
    const Value rows = row_gradients(op, divisor);
    return fold_into(given_row_count(op), op.input(1), rows, Reducer::sum);
  };
}

// Gives just the rows that some index names, and those indices in order.
Lowering sparse_gradient(Divisor divisor) {
  return [divisor](Op& op) -> Outputs {
    const Value rows = row_gradients(op, divisor);
    const int64_t limit = given_row_count(op);
    const Value indices = checked_indices(op.input(1), limit);
    const Value is_named = minimum(occurrences(indices, iota(op.graph(), limit)), 1);
    const auto count = static_cast<int64_t>(op.evaluate(sum(is_named, {0})).front());
    const Value rank = gather(scan(is_named, Reducer::sum, 0), indices, 0) - 1;
    return {fold_into(count, rank, rows, Reducer::sum),
            cast(fold_into(count, rank, indices, Reducer::max), op.input(1).dtype())};
  };
}

}  // namespace

void register_segment_ops(OpRegistry& ops) {
  const auto add_waiting = [&](const std::string& name, Lowering lower, const DTypes& types) {
    ops.add(name, std::move(lower)).type("T", types).with(&OpSpec::data_dependent);
  };
  add_waiting("SegmentSum", sorted_segments(Reducer::sum), numbers());
  add_waiting("SegmentMean", sorted_segments(Reducer::sum, Divisor::size), floats());
  add_waiting("SegmentProd", sorted_segments(Reducer::product), numbers());
  add_waiting("SegmentMin", sorted_segments(Reducer::min), numbers());
  add_waiting("SegmentMax", sorted_segments(Reducer::max), numbers());

  const auto add_sparse = [&](const std::string& name, Divisor divisor, const DTypes& types) {
    add_waiting(name, sparse_segments(divisor), types);
    ops.add(name + "WithNumSegments", sparse_segments(divisor))
        .type("T", types)
        .host({"num_segments"});
    ops.add(name + "Grad", dense_gradient(divisor)).type("T", floats()).host({"output_dim0"});
    ops.add(name + "GradV2", sparse_gradient(divisor))
        .type("T", floats())
        .host({"dense_output_dim0"})
        .with(&OpSpec::data_dependent);
  };
  add_sparse("SparseSegmentSum", Divisor::one, numbers());
  add_sparse("SparseSegmentMean", Divisor::size, floats());
  add_sparse("SparseSegmentSqrtN", Divisor::root_of_size, floats());
}

}  // namespace tfdml
