// Ops that rank the elements along the last axis. tf.sort and tf.argsort are made of TopKV2.
#include "graph/sorting.h"

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

int64_t scalar_count(Op& op, std::string_view name) {
  require_rank(op.input(1), name, 0);
  return op.integer(1);
}

// The result is sorted even where the attribute `sorted` does not ask for that.
Outputs top_k(Op& op) {
  const Value x = op.input(0);
  const int64_t k = op.has_attribute("k") ? op.attribute<int64_t>("k") : scalar_count(op, "k");
  require_rank_at_least(x, "input", 1);
  require(k >= 0 && k <= x.dim(-1), "k is ", k, ", but the input has shape ", x.shape());
  const Value positions = sorted_positions(x, Order::descending, k);
  const DType index_type =
      op.has_attribute("index_type") ? op.type_attribute("index_type") : DType::int32;
  return {take_along_lines(x, positions), cast(positions, index_type)};
}

Value nth_element(Op& op) {
  const Value x = op.input(0);
  const int64_t n = scalar_count(op, "n");
  require_rank_at_least(x, "input", 1);
  require(n >= 0 && n < x.dim(-1), "n is ", n, ", but the input has shape ", x.shape());
  const Order order = op.attribute<bool>("reverse") ? Order::descending : Order::ascending;
  const int64_t last = x.rank() - 1;
  const Value position = slice_axis(sorted_positions(x, order, n + 1), last, {n, 1});
  return reshape(take_along_lines(x, position), dims_before(x.shape(), last));
}

}  // namespace

void register_sorting_ops(OpRegistry& ops) {
  ops.add("TopK", top_k).type("T", numbers());
  ops.add("TopKV2", top_k).type("T", numbers()).host({"k"});
  ops.add("NthElement", nth_element).type("T", numbers()).host({"n"});
}

}  // namespace tfdml
