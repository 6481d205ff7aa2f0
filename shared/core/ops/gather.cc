// Ops that pick elements by indices.
#include <algorithm>

#include "graph/sorting.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value gather_v2(Op& op) {
  const Value x = op.input(0);
  const Value indices = op.input(1);
  require_rank(op.input(2), "the axis", 0);
  const int64_t axis = resolve_axis(op.integer(2), x.rank());
  int64_t batch_dims = op.attribute<int64_t>("batch_dims");
  if (batch_dims < 0) {
    batch_dims += indices.rank();
  }
  return gather_in_batches(x, indices, axis, batch_dims);
}

Value gather_v1(Op& op) {
  require_rank_at_least(op.input(0), "params", 1);
  return gather(op.input(0), op.input(1), 0);
}

Value one_hot(Op& op) {
  require_rank(op.input(1), "depth", 0);
  const int64_t depth = op.integer(1);
  require(depth >= 0, "depth must not be negative, but is ", depth);
  const int64_t given_axis = op.attribute<int64_t>("axis");
  require(given_axis >= -1, "the axis must be -1 or more, but is ", given_axis);
  const int64_t axis = resolve_axis(given_axis, op.input(0).rank() + 1);

  const Value hot = expand_dims(checked_indices(op.input(0), depth), axis);
  const Value position = coordinate(op.graph(), with_dim(hot.shape(), axis, depth), axis);
  return select(equal(hot, position), scalar_input(op, 2, "on_value"),
                scalar_input(op, 3, "off_value"));
}

Value reverse_sequence(Op& op) {
  const Value x = op.input(0);
  const int64_t time_axis = op.attribute<int64_t>("seq_dim");
  const int64_t batch_axis = op.attribute<int64_t>("batch_dim");
  require(time_axis >= 0 && batch_axis >= 0, "seq_dim and batch_dim must not be negative");
  resolve_axes({time_axis, batch_axis}, x.rank());
  require_shape(op.input(1), "seq_lengths", {x.dim(batch_axis)});

  // Whatever follows both axes moves as one row.
  const int64_t rank = std::max(time_axis, batch_axis) + 1;
  const Shape grid = dims_before(x.shape(), rank);
  const Value length = reshape(checked_indices(op.input(1), x.dim(time_axis) + 1),
                               vector_along(batch_axis, x.dim(batch_axis), rank));
  const Value time = coordinate(op.graph(), grid, time_axis);
  const Value steps = select(time < length, length - 1 - time - time, 0);
  const int64_t count = element_count(grid);
  const Value row = reshape(iota(op.graph(), count), grid) +
                    steps * static_cast<double>(lines_along(grid, time_axis).inner);
  return gather(reshape(x, joined({{count}, dims_from(x.shape(), rank)})), row, 0);
}

// The largest index decides the shape, so the indices are on the host.
Value dynamic_stitch(Op& op) {
  const int count = op.input_count() / 2;
  require_rank_at_least(op.input(count), "data", op.input(0).rank());
  const Shape row = dims_from(op.input(count).shape(), op.input(0).rank());
  std::vector<Value> parts;
  std::vector<Value> targets;
  int64_t rows = 0;
  for (int part = 0; part < count; ++part) {
    const Value indices = op.input(part);
    require_shape(op.input(count + part), "data", joined({indices.shape(), row}));
    parts.push_back(reshape(op.input(count + part), joined({{indices.size()}, row})));
    targets.push_back(flatten(indices));
    for (const int64_t index : op.integers(part)) {
      require(index >= 0, "index ", index, " is negative");
      rows = std::max(rows, index + 1);
    }
  }
  const Value zeros = full(op.graph(), 0, parts.front().dtype(), joined({{rows}, row}));
  return scatter_assign(zeros, concat(targets, 0), concat(parts, 0));
}

Outputs dynamic_partition(Op& op) {
  const Value x = op.input(0);
  const Shape indexed = op.input(1).shape();
  require(std::ssize(indexed) <= x.rank() && dims_before(x.shape(), std::ssize(indexed)) == indexed,
          "the shape of the data, ", x.shape(), ", must start with that of the partitions, ",
          indexed);
  const Value parts = flatten(op.input(1));
  const Value none = full(op.graph(), 0, DType::int32, {op.attribute<int64_t>("num_partitions")});
  const Value rows =
      reshape(x, joined({{parts.size()}, dims_from(x.shape(), std::ssize(indexed))}));
  const Value order = sorted_positions(parts, Order::ascending, parts.size());

  Outputs outputs;
  Range run;
  for (const Scalar count : op.evaluate(scatter(none, parts, full_like(parts, 1), Reducer::sum))) {
    run.count = static_cast<int64_t>(count);
    outputs.values.push_back(gather(rows, slice_axis(order, 0, run), 0));
    run.start += run.count;
  }
  require(run.start == parts.size(), "a partition is not in [0, ", none.size(), ")");
  return outputs;
}

Value where(Op& op) {
  const Value x = op.input(0);
  Graph& graph = op.graph();
  const Value chosen = flatten(cast(x, DType::boolean));
  const Value ones = cast(chosen, DType::int32);
  const auto count = static_cast<int64_t>(op.evaluate(sum(ones, {0})).front());
  if (count == 0 || x.rank() == 0) {
    return full(graph, 0, DType::int64, {count, x.rank()});
  }

  const Value row = select(chosen, scan(ones, Reducer::sum, 0) - 1, -1);
  const Value offsets =
      scatter(full(graph, 0, DType::int32, {count}), row, iota(graph, x.size()), Reducer::max);
  std::vector<int64_t> strides;
  for (const int64_t axis : all_axes(x.rank())) {
    strides.push_back(lines_along(x.shape(), axis).inner);
  }
  const Value coordinates = expand_dims(offsets, 1) / integers(graph, strides, DType::int32) %
                            integers(graph, x.shape(), DType::int32);
  return cast(coordinates, DType::int64);
}

}  // namespace

void register_gather_ops(OpRegistry& ops) {
  ops.add("Gather", gather_v1).type("Tparams", all_types());
  ops.add("GatherV2", gather_v2).type("Tparams", all_types()).host({"axis"});
  ops.add("GatherNd", [](Op& op) { return gather_nd(op.input(0), op.input(1)); })
      .type("Tparams", all_types());
  ops.add("OneHot", one_hot).type("T", all_types()).host({"depth"});
  ops.add("ReverseSequence", reverse_sequence).type("T", all_types());
  ops.add("DynamicStitch", dynamic_stitch).type("T", all_types()).host({"indices"});
  ops.add("ParallelDynamicStitch", dynamic_stitch).type("T", all_types()).host({"indices"});
  ops.add("DynamicPartition", dynamic_partition)
      .type("T", all_types())
      .with(&OpSpec::data_dependent);
  ops.add("Where", where).type("T", numbers() + booleans()).with(&OpSpec::data_dependent);
}

}  // namespace tfdml
