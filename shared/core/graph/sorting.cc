#include "graph/sorting.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/reduction.h"

namespace tfdml {
namespace {

Value ascending_bits(const Value& x) {
  const bool wide = byte_width(x.dtype()) == 8;
  const DType dtype = wide ? DType::uint64 : DType::uint32;
  const double top_bit = wide ? 0x1p63 : 0x1p31;
  if (is_float(x.dtype())) {
    const Value bits = bitcast(cast(x, DType::float32), dtype);
    return select(bits > top_bit, ~bits, bits | top_bit);
  }
  return is_signed_integer(x.dtype()) ? cast(x, dtype) ^ top_bit : cast(x, dtype);
}

// Unsigned integers of 32 or 64 bits that ascend as the elements follow `order`.
Value ordered_bits(const Value& x, Order order) {
  return order == Order::ascending ? ascending_bits(x) : ~ascending_bits(x);
}

// Each key has the low 32 bits of its element, and ends in its position, which breaks ties.
Value keys_along(const Value& bits, int64_t axis) {
  const Value position = cast(coordinate(bits.graph(), bits.shape(), axis), DType::uint64);
  return (cast(bits, DType::uint64) << 32) | position;
}

// Lengthens the middle axis of [lines, runs, keys], or the last of [lines, keys], with keys that
// sort last.
Value padded_to(const Value& keys, int64_t length) {
  std::vector<Padding> paddings(keys.rank());
  paddings[1].after = length - keys.dim(1);
  return pad(keys, paddings, splat(keys.graph(), highest_scalar(keys.dtype()), keys.dtype()));
}

// The `count` lowest of each row of a uint64 matrix, in order.
Value lowest_keys(const Value& keys, int64_t count) {
  if (count == 1) {
    return reduce(keys, Reducer::min, {1}, /*keep_dims=*/true);
  }
  Graph& graph = keys.graph();
  const int64_t lines = keys.dim(0);
  const auto whole_line = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(keys.dim(1))));
  const int64_t run = std::min(whole_line, kSortTile);
  const int64_t run_count = ceil_div(keys.dim(1), run);
  Value runs = make_value(graph, Sort{run, run, /*merges=*/false}, keys.dtype(),
                          {lines, run_count, run}, {padded_to(keys, run_count * run)});
  runs = slice_axis(runs, 2, {.count = std::min(count, run)});
  while (runs.dim(1) > 1) {
    const int64_t pairs = ceil_div<int64_t>(runs.dim(1), 2);
    const int64_t length = 2 * runs.dim(2);
    const Sort merge{length, std::min(count, length), /*merges=*/true};
    runs = make_value(graph, merge, keys.dtype(), {lines, pairs, merge.kept},
                      {padded_to(runs, 2 * pairs)});
  }
  return reshape(runs, {lines, count});
}

Value positions_by_low_word(const Value& matrix, int64_t count) {
  return cast(lowest_keys(keys_along(matrix, 1), count), DType::int32);
}

}  // namespace

Value sorted_positions(const Value& x, Order order, int64_t count) {
  Shape shape = x.shape();
  shape.back() = count;
  if (element_count(shape) == 0) {
    return full(x.graph(), 0, DType::int32, shape);
  }
  const Value bits = ordered_bits(reshape(x, {x.size() / x.dim(-1), x.dim(-1)}), order);
  if (byte_width(bits.dtype()) == 4) {
    return reshape(positions_by_low_word(bits, count), shape);
  }
  // As in a radix sort, the high words then keep the order of the low ones.
  const Value by_low = positions_by_low_word(bits, bits.dim(1));
  const Value by_high = positions_by_low_word(take_along_lines(bits, by_low) >> 32, count);
  return reshape(take_along_lines(by_low, by_high), shape);
}

Value first_position(const Value& x, Order order, int64_t axis) {
  const Value bits = ordered_bits(x, order);
  if (byte_width(bits.dtype()) == 4) {
    return cast(reduce(keys_along(bits, axis), Reducer::min, {axis}), DType::int32);
  }
  const Value is_first = equal(bits, reduce(bits, Reducer::min, {axis}, /*keep_dims=*/true));
  const Value positions = select(is_first, coordinate(x.graph(), x.shape(), axis), INT32_MAX);
  return reduce(positions, Reducer::min, {axis});
}

Value take_along_lines(const Value& x, const Value& positions) {
  Shape one_per_line = x.shape();
  one_per_line.back() = 1;
  const Value line = reshape(iota(x.graph(), element_count(one_per_line)), one_per_line);
  return gather(flatten(x), line * static_cast<double>(x.dim(-1)) + positions, 0);
}

}  // namespace tfdml
