// Matrix products.
#include "graph/products.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/precision.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value matrices(const Op& op, int index, std::string_view transpose_attribute) {
  const Value x = op.input(index);
  require_rank_at_least(x, "each operand", 2);
  return op.attribute<bool>(transpose_attribute) ? swap_last_axes(x) : x;
}

Value checked_product(const Value& a, const Value& b) {
  require(a.dim(-1) == b.dim(-2), "cannot multiply matrices of shapes ", a.shape(), " and ",
          b.shape());
  broadcast_shapes(batch_of(a), batch_of(b));  // Throws unless they broadcast.
  return matmul(a, b);
}

Value single_product(Op& op) {
  require_rank(op.input(0), "a", 2);
  require_rank(op.input(1), "b", 2);
  return checked_product(matrices(op, 0, "transpose_a"), matrices(op, 1, "transpose_b"));
}

Value broadcast_product(Op& op) {
  return checked_product(matrices(op, 0, "adj_x"), matrices(op, 1, "adj_y"));
}

Value mixed_product(Op& op) {
  const Value a = matrices(op, 0, "adj_x");
  const Value b = matrices(op, 1, "adj_y");
  const bool alike = a.dtype() == b.dtype() && a.dtype() == op.type_attribute("Tout");
  return alike ? checked_product(a, b) : checked_product(widened(a), widened(b));
}

Value batch_product(Op& op) {
  Value product = broadcast_product(op);
  require(batch_of(op.input(0)) == batch_of(op.input(1)), "the batch dimensions of ",
          op.input(0).shape(), " and ", op.input(1).shape(), " differ");
  return product;
}

}  // namespace

void register_matmul_ops(OpRegistry& ops) {
  ops.add("MatMul", single_product).type("T", floats() + index_types()).with(&OpSpec::keeps_halves);
  ops.add("BatchMatMul", batch_product)
      .type("T", floats() + index_types())
      .with(&OpSpec::keeps_halves);
  ops.add("BatchMatMulV2", broadcast_product)
      .type("T", floats() + index_types())
      .with(&OpSpec::keeps_halves);
  ops.add("BatchMatMulV3", mixed_product)
      .type("Ta", floats())
      .type("Tb", floats())
      .type("Tout", floats())
      .with(&OpSpec::keeps_halves);
}

}  // namespace tfdml
