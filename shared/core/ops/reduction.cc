// Reductions, the positions of extremes, and running reductions.
#include "graph/sorting.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/functions.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Axes reduced_axes(Op& op) {
  return resolve_axes(op.integers(1), op.input(0).rank());
}

Lowering reduction(Reducer reducer) {
  return [reducer](Op& op) {
    return reduce(op.input(0), reducer, reduced_axes(op), op.attribute<bool>("keep_dims"));
  };
}

// The sum of integers is taken in 64 bits, so that it does not wrap.
DType mean_accumulator(DType dtype) {
  if (is_float(dtype)) {
    return DType::float32;
  }
  return is_signed_integer(dtype) ? DType::int64 : DType::uint64;
}

Value mean(Op& op) {
  const Value x = op.input(0);
  const Axes axes = reduced_axes(op);
  double count = 1;
  for (const int64_t axis : axes) {
    count *= static_cast<double>(x.dim(axis));
  }
  const Value wide = cast(x, mean_accumulator(x.dtype()));
  return cast(sum(wide, axes, op.attribute<bool>("keep_dims")) / count, x.dtype());
}

Value euclidean_norm(Op& op) {
  return sqrt(sum(square(op.input(0)), reduced_axes(op), op.attribute<bool>("keep_dims")));
}

Value l2_loss(Op& op) {
  const Value x = op.input(0);
  return sum(x * x, all_axes(x.rank())) * 0.5;
}

// The first of equal extremes wins, and NaN never does.
Lowering position_of_extreme(Reducer reducer) {
  return [reducer](Op& op) {
    Value x = op.input(0);
    require_rank(op.input(1), "the axis", 0);
    const int64_t axis = resolve_axis(op.integer(1), x.rank());
    require(x.dim(axis) > 0, "axis ", axis, " is empty in shape ", x.shape());
    if (is_float(x.dtype())) {
      x = select(is_nan(x), splat(op.graph(), identity_of(reducer, x.dtype()), x.dtype()), x);
    }
    const Order order = reducer == Reducer::min ? Order::ascending : Order::descending;
    return cast(first_position(x, order, axis), op.type_attribute("output_type"));
  };
}

// Moves each line on by some places, which `fill` takes.
Value delayed(const Value& x, int64_t axis, int64_t places, Scalar fill) {
  std::vector<Padding> paddings(x.rank());
  paddings[axis].before = places;
  return pad(slice_axis(x, axis, {.count = x.dim(axis) - places}), paddings,
             splat(x.graph(), fill, x.dtype()));
}

using Scanner = Value (*)(const Value& x, Reducer reducer, int64_t axis);

// No one shift suits all the sums of a line, so pairs of logarithms combine, over doubling spans.
Value scan_exponentials(const Value& x, Reducer reducer, int64_t axis) {
  Value total = x;
  for (int64_t span = 1; span < x.dim(axis); span *= 2) {
    const Value earlier = delayed(total, axis, span, identity_of(reducer, x.dtype()));
    const Value larger = maximum(total, earlier);
    total = stored(select(is_finite(larger), larger + log1p(exp(-abs(total - earlier))), larger));
  }
  return total;
}

Lowering cumulative(Reducer reducer, Scanner scanner = scan) {
  return [=](Op& op) {
    Value x = op.input(0);
    require_rank(op.input(1), "the axis", 0);
    const int64_t axis = resolve_axis(op.integer(1), x.rank());
    const Axes reversed = op.attribute<bool>("reverse") ? Axes{axis} : Axes{};
    x = reverse(x, reversed);
    if (op.attribute<bool>("exclusive") && x.size() > 0) {
      x = delayed(x, axis, 1, identity_of(reducer, x.dtype()));
    }
    return reverse(scanner(x, reducer, axis), reversed);
  };
}

}  // namespace

void register_reduction_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, Lowering lower) -> OpSpec& {
    return ops.add(name, std::move(lower)).host({"reduction_indices"});
  };
  add("Sum", reduction(Reducer::sum)).type("T", numbers());
  add("Prod", reduction(Reducer::product)).type("T", numbers());
  add("Max", reduction(Reducer::max)).type("T", numbers());
  add("Min", reduction(Reducer::min)).type("T", numbers());
  add("Mean", mean).type("T", numbers());
  add("EuclideanNorm", euclidean_norm).type("T", floats());
  add("All", reduction(Reducer::min));
  add("Any", reduction(Reducer::max));
  ops.add("L2Loss", l2_loss).type("T", floats());

  const DTypes ordered = numbers() + booleans();
  ops.add("ArgMax", position_of_extreme(Reducer::max)).type("T", ordered).host({"dimension"});
  ops.add("ArgMin", position_of_extreme(Reducer::min)).type("T", ordered).host({"dimension"});

  ops.add("Cumsum", cumulative(Reducer::sum)).type("T", numbers()).host({"axis"});
  ops.add("Cumprod", cumulative(Reducer::product)).type("T", numbers()).host({"axis"});
  // This is a soft maximum, and has the maximum's identity.
  ops.add("CumulativeLogsumexp", cumulative(Reducer::max, scan_exponentials))
      .type("T", floats())
      .host({"axis"});
}

}  // namespace tfdml
