// Reads and updates of variables. These have no CPU fallback, so they take every type they can.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/indexing.h"
#include "ops/region.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// TensorFlow keeps int32 variables on the CPU.
DTypes in_variables(const DTypes& types) {
  return types - DTypes{DType::int32};
}

// Gives the new value of a variable from its old one.
using Update = std::function<Value(Op& op, const Value& old)>;

OpSpec& add_update(OpRegistry& ops, const std::string& name, const std::string& type_attribute,
                   const DTypes& types, const Update& update) {
  const auto lower = [=](Op& op) {
    // The twin for reference variables always calls its type T.
    op.assign(0, update(op, variable_input(op, 0, op.has_attribute("T") ? "T" : "dtype")));
    return Outputs();
  };
  return ops.add(name, lower)
      .type(type_attribute, in_variables(types))
      .with(&OpSpec::writes_variable);
}

Value operand(Op& op, const Value& old) {
  require_shape(op.input(1), "the value for the variable", old.shape());
  return op.input(1);
}

Value read(Op& op) {
  return variable_input(op, 0, "dtype");
}

Value gather_rows(Op& op) {
  const Value variable = read(op);
  const int64_t batch_dims = op.attribute<int64_t>("batch_dims");
  require(batch_dims >= 0 && batch_dims < variable.rank(), "cannot gather with batch_dims ",
          batch_dims, " from shape ", variable.shape());
  return gather_in_batches(variable, op.input(1), batch_dims, batch_dims);
}

// A scalar stands for updates that are all alike.
Update of_rows(const RowUpdate& update) {
  return [update](Op& op, const Value& old) {
    require_rank_at_least(old, "the variable", 1);
    const Value indices = op.input(1);
    const Value updates = op.input(2);
    const Shape shape = joined({indices.shape(), dims_from(old.shape(), 1)});
    if (updates.rank() > 0) {
      require_shape(updates, "updates", shape);
    }
    return update(old, indices, broadcast_to(updates, shape));
  };
}

Update of_nd_slices(const RowUpdate& update) {
  return [update](Op& op, const Value& old) {
    return scatter_nd(old, op.input(1), op.input(2), update);
  };
}

}  // namespace

void register_variable_ops(OpRegistry& ops) {
  const DTypes readable = in_variables(all_types());
  ops.add("ReadVariableOp", read).type("dtype", readable).with(&OpSpec::cluster_only);
  ops.add("ResourceGather", gather_rows).type("dtype", readable);
  ops.add("ResourceGatherNd", [](Op& op) { return gather_nd(read(op), op.input(1)); })
      .type("dtype", readable);

  add_update(ops, "AssignVariableOp", "dtype", all_types(), operand).with(&OpSpec::cluster_only);
  add_update(ops, "AssignAddVariableOp", "dtype", numbers(),
             [](Op& op, const Value& old) { return old + operand(op, old); });
  add_update(ops, "AssignSubVariableOp", "dtype", numbers(),
             [](Op& op, const Value& old) { return old - operand(op, old); });
  add_update(ops, "ResourceStridedSliceAssign", "T", all_types(), assign_strided_region)
      .host({"begin", "end", "strides"});

  for (const ScatterKind& kind : scatter_kinds()) {
    const DTypes types = kind.computes ? numbers() : all_types();
    add_update(ops, "ResourceScatter" + kind.suffix, "dtype", types, of_rows(kind.update));
    add_update(ops, "ResourceScatterNd" + kind.suffix, "T", types, of_nd_slices(kind.update));
  }
  add_update(ops, "ResourceScatterMul", "dtype", numbers(), of_rows(fold_rows(Reducer::product)));
  add_update(ops, "ResourceScatterDiv", "dtype", numbers(), of_rows(scatter_divide));
}

}  // namespace tfdml
