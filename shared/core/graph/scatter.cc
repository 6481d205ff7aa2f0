#include "graph/scatter.h"

#include "base/determinism.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/sorting.h"

namespace tfdml {
namespace {

using Combine = Value (*)(const Value&, const Value&);

// `x` as `count` rows that are as wide as those of `base`.
Value as_rows(const Value& x, int64_t count, const Value& base) {
  return reshape(x, {count, lines_along(base.shape(), 0).inner});
}

Value make_scatter(Scatter primitive, const Value& base, const Value& positions,
                   const Value& updates) {
  if (base.size() == 0 || updates.size() == 0) {
    return base;
  }
  primitive.rows = base.dim(0);
  primitive.width = base.size() / base.dim(0);
  return make_value(base.graph(), primitive, base.dtype(), base.shape(),
                    {stored(base), positions, updates});
}

// No row may be named twice.
Value overwrite(const Value& base, const Value& positions, const Value& rows) {
  // New rows are complete first, so that they may derive from the variable that they go into.
  const Value bits = stored(bitcast(rows, unsigned_of_width(byte_width(rows.dtype()))));
  return make_scatter({.overwrites = true}, base, positions, bits);
}

// Compares all pairs if there are fewer of those than rows, and otherwise marks the rows.
Value last_equal(const Value& positions, int64_t row_count) {
  Graph& graph = positions.graph();
  const int64_t count = positions.size();
  if (count * count <= row_count) {
    const Value same = equal(expand_dims(positions, 1), positions);
    return reduce(select(same, iota(graph, count), -1), Reducer::max, {1});
  }
  const Value none = full(graph, 0, DType::int32, {row_count});
  const Value marks = scatter(none, positions, iota(graph, count) + 1, Reducer::max);
  return gather(marks, positions, 0) - 1;
}

// Atomics have 32 bits. The high words settle first, and then the low words of those that won.
Value scatter_wide_extreme(const Value& base, const Value& indices, const Value& updates,
                           Reducer reducer) {
  const DType high_dtype = is_signed_integer(base.dtype()) ? DType::int32 : DType::uint32;
  const auto high = [&](const Value& x) { return cast(x >> 32, high_dtype); };
  const Value loser = splat(base.graph(), identity_of(reducer, DType::uint32), DType::uint32);
  const auto low = [&](const Value& x, const Value& winner) {
    return select(equal(high(x), winner), cast(x, DType::uint32), loser);
  };
  const Value highs = scatter(high(base), indices, high(updates), reducer);
  const Value lows =
      scatter(low(base, highs), indices, low(updates, gather(highs, indices, 0)), reducer);
  return (cast(highs, base.dtype()) << 32) | cast(lows, base.dtype());
}

// For what no atomic can do. Sorting makes equal indices neighbours, and each round then combines
// runs of twice the length. The last of a run ends up with all of it, for `finish` to apply.
Value scatter_sorted(const Value& base, const Value& indices, const Value& updates, Combine combine,
                     Combine finish) {
  const int64_t count = indices.size();
  const Value positions = flatten(as_positions(indices));
  const Value order = sorted_positions(positions, Order::ascending, count);
  const Value sorted = gather(positions, order, 0);
  const Value place = iota(base.graph(), count);
  Value totals = gather(as_rows(updates, count, base), order, 0);
  for (int64_t span = 1; span < count; span *= 2) {
    const Value earlier = place - static_cast<double>(span);
    const Value same = (earlier >= 0) & equal(gather(sorted, earlier, 0), sorted);
    const Value combined = combine(gather(totals, earlier, 0), totals);
    totals = stored(select(expand_dims(same, 1), combined, totals));
  }
  const Value ends_run = equal(place, static_cast<double>(count - 1)) |
                         not_equal(gather(sorted, place + 1, 0), sorted);
  const Value old = as_rows(gather(base, sorted, 0), count, base);
  return overwrite(base, select(ends_run, sorted, -1), finish(old, totals));
}

Value total(const Value& a, const Value& b) {
  return a + b;
}

Value product(const Value& a, const Value& b) {
  return a * b;
}

// Dividing by a product that overflows gives zero, and so does dividing by zero.
Value product_or_zero(const Value& a, const Value& b) {
  return select(equal(a * b / b, a), a * b, 0);
}

Value wide_quotient(const Value& x, const Value& divisor) {
  return cast(cast(x, divisor.dtype()) / divisor, x.dtype());
}

// Atomic updates work on whole words.
DType atomic_dtype(DType dtype) {
  if (byte_width(dtype) >= 4) {
    return dtype;
  }
  return is_float(dtype) ? DType::float32 : DType::int32;
}

}  // namespace

Value scatter(const Value& base, const Value& indices, const Value& updates, Reducer reducer) {
  if (base.size() == 0 || updates.size() == 0) {
    return base;
  }
  const DType dtype = base.dtype();
  const DType wide = atomic_dtype(dtype);
  const bool is_wide = byte_width(dtype) == 8;
  // Atomics arrive in any order, which changes how floats round.
  const bool rounds =
      dtype == DType::float32 && (reducer == Reducer::sum || reducer == Reducer::product);
  if ((is_wide && reducer == Reducer::product) || (rounds && determinism_required())) {
    const Combine combine = reducer == Reducer::sum ? total : product;
    return scatter_sorted(base, indices, updates, combine, combine);
  }
  if (wide == dtype && (!is_wide || reducer == Reducer::sum)) {
    return make_scatter({.reducer = reducer}, base, as_positions(indices), updates);
  }

  // The other ways pass over every row, so they are kept to the rows that are named.
  if (indices.size() < base.dim(0)) {
    const NamedRows named(indices, base.dim(0));
    const Value merged = named.merge(cast(as_rows(updates, indices.size(), base), wide), reducer);
    const Value rows = apply(scalar_op_of(reducer), {cast(named.read(base), wide), merged});
    return named.write(base, cast(rows, dtype));
  }
  if (is_wide) {
    return scatter_wide_extreme(base, indices, updates, reducer);
  }
  return cast(scatter(cast(base, wide), indices, cast(updates, wide), reducer), dtype);
}

Value scatter_assign(const Value& base, const Value& indices, const Value& updates) {
  return NamedRows(indices, base.dim(0)).write(base, updates);
}

Value scatter_divide(const Value& base, const Value& indices, const Value& divisors) {
  if (base.size() == 0 || divisors.size() == 0) {
    return base;
  }
  if (is_float(base.dtype())) {
    const NamedRows named(indices, base.dim(0));
    const Value wide = cast(as_rows(divisors, indices.size(), base), DType::float32);
    return named.write(base, wide_quotient(named.read(base), named.merge(wide, Reducer::product)));
  }
  const DType wide = is_signed_integer(base.dtype()) ? DType::int64 : DType::uint64;
  return scatter_sorted(base, indices, cast(divisors, wide), product_or_zero, wide_quotient);
}

NamedRows::NamedRows(const Value& indices, int64_t row_count)
    : positions_(flatten(as_positions(indices))), last_equal_(last_equal(positions_, row_count)) {}

Value NamedRows::read(const Value& base) const {
  return as_rows(gather(base, positions_, 0), positions_.size(), base);
}

Value NamedRows::merge(const Value& updates, Reducer reducer) const {
  const DType dtype = updates.dtype();
  const Value start = splat(updates.graph(), identity_of(reducer, dtype), dtype, updates.shape());
  return scatter(start, last_equal_, updates, reducer);
}

Value NamedRows::write(const Value& base, const Value& rows) const {
  const Value is_last = equal(last_equal_, iota(base.graph(), positions_.size()));
  return overwrite(base, select(is_last, positions_, -1), rows);
}

}  // namespace tfdml
