// QR decomposition by Householder reflections, with the signs that the CPU's kernel gives. Every
// step works on whole matrices under a mask, so all steps share their shaders, and
// stores its results, so that earlier matrices need not stay alive.
#include <algorithm>
#include <limits>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// The column u for which I - u u' clears column `step` below the diagonal. Matrices are
// [batch, rows, columns].
Value reflector(const Value& matrices, int64_t step) {
  const Range only = {.start = step, .count = 1};
  const Value column = slice_axis(matrices, 2, only);
  const Value head = slice_axis(column, 1, only);
  const Value depth = coordinate(column.graph(), column.shape(), 1) - static_cast<double>(step);
  const Value tail = select(depth > 0, column, 0);
  const Value tail_squared = sum(tail * tail, {1}, true);

  const Value norm = sqrt(head * head + tail_squared);
  const Value new_head = select(head >= 0, -norm, norm);
  const Value direction = select(equal(depth, 0), head - new_head, tail);
  const Value is_clear = tail_squared <= std::numeric_limits<float>::min();
  return stored(select(is_clear, 0, direction * rsqrt(new_head * (new_head - head))));
}

Value reflect(const Value& matrices, const Value& u) {
  return stored(matrices - u * sum(u * matrices, {1}, true));
}

Value column_minus_row(Graph& graph, const Shape& shape) {
  return coordinate(graph, shape, 2) - coordinate(graph, shape, 1);
}

Outputs qr(Op& op) {
  const Value x = op.input(0);
  require_rank_at_least(x, "the input", 2);
  const Shape batch = batch_of(x);
  const int64_t count = element_count(batch);
  const int64_t rows = x.dim(-2);
  const int64_t columns = x.dim(-1);
  const int64_t inner = op.attribute<bool>("full_matrices") ? rows : std::min(rows, columns);
  const int64_t steps = x.size() == 0 ? 0 : std::min(rows - 1, columns);

  Value r = reshape(x, {count, rows, columns});
  std::vector<Value> reflectors;
  for (int64_t step = 0; step < steps; ++step) {
    reflectors.push_back(reflector(r, step));
    r = reflect(r, reflectors.back());
  }
  r = slice_axis(r, 1, {.count = inner});
  r = select(column_minus_row(op.graph(), r.shape()) >= 0, r, 0);

  Value q = cast(equal(column_minus_row(op.graph(), {count, rows, inner}), 0), x.dtype());
  for (int64_t step = steps - 1; step >= 0; --step) {
    q = reflect(q, reflectors[step]);
  }
  return {reshape(q, joined({batch, {rows, inner}})),
          reshape(r, joined({batch, {inner, columns}}))};
}

}  // namespace

void register_qr_ops(OpRegistry& ops) {
  ops.add("Qr", qr).type("T", only_float32());
}

}  // namespace tfdml
