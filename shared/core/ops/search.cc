// Binary search in sorted rows.
#include "ops/search.h"

#include <algorithm>
#include <bit>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

Lowering bound(Side side) {
  return [side](Op& op) {
    require_rank(op.input(0), "sorted_inputs", 2);
    require_rank(op.input(1), "values", 2);
    require(op.input(0).dim(0) == op.input(1).dim(0), "shapes ", op.input(0).shape(), " and ",
            op.input(1).shape(), " differ in their number of rows");
    return cast(search_sorted(op.input(0), op.input(1), side), op.type_attribute("out_type"));
  };
}

Value bucketize(Op& op) {
  const std::vector<float> boundaries = op.float_list_attribute("boundaries");
  require(std::ranges::is_sorted(boundaries), "the boundaries must be sorted");
  std::vector<Scalar> scalars;
  scalars.reserve(boundaries.size());
  for (const float boundary : boundaries) {
    scalars.push_back(scalar_from_float(boundary, DType::float32));
  }
  const Value sorted = literal(op.graph(), scalars, DType::float32, {1, std::ssize(scalars)});
  const Value x = cast(op.input(0), DType::float32);
  return reshape(search_sorted(sorted, reshape(x, {1, x.size()}), Side::right), x.shape());
}

}  // namespace

// Each round settles one bit of the number of elements that come before the value.
Value search_sorted(const Value& sorted, const Value& values, Side side) {
  const auto length = static_cast<double>(sorted.dim(1));
  const Value row_start = coordinate(values.graph(), values.shape(), 0) * length;
  Value count = full_like(row_start, 0);
  for (uint64_t step = std::bit_floor<uint64_t>(sorted.dim(1)); step > 0; step /= 2) {
    const Value more = count + static_cast<double>(step);
    const Value last = gather(flatten(sorted), row_start + more - 1, 0);
    const Value comes_before = side == Side::left ? last < values : ~(values < last);
    count = select((more <= length) & comes_before, more, count);
  }
  return count;
}

void register_search_ops(OpRegistry& ops) {
  ops.add("LowerBound", bound(Side::left)).type("T", numbers());
  ops.add("UpperBound", bound(Side::right)).type("T", numbers());
  ops.add("Bucketize", bucketize).type("T", only_float32() + index_types());
}

}  // namespace tfdml
