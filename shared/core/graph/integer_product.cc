#include "graph/integer_product.h"

#include <algorithm>

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/reduction.h"

namespace tfdml {

Value integer_matmul(const Value& a, const Value& b, const Shape& result_shape) {
  Value total = full(a.graph(), 0, a.dtype(), result_shape);
  // The terms are never stored, but those of one sum must be few enough to index.
  const int64_t run = kMaxElements / std::max<int64_t>(total.size(), 1);
  for (int64_t start = 0; start < a.dim(-1); start += run) {
    const Range inner = {.start = start, .count = std::min(run, a.dim(-1) - start)};
    const Value left = expand_dims(slice_axis(a, a.rank() - 1, inner), a.rank());
    const Value right = expand_dims(slice_axis(b, b.rank() - 2, inner), b.rank() - 2);
    total = total + sum(left * right, {total.rank() - 1});
  }
  return total;
}

}  // namespace tfdml
