// Fake quantisation, which rounds floats to a grid for quantisation-aware training.
#include "ops/arguments.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// Evenly spaced levels from about `min` to about `max`, shifted so that zero is one of them.
class Grid {
 public:
  Grid(const Op& op, const Value& min, const Value& max)
      : is_unset_(equal(min, 0) & equal(max, 0)),
        steps_(step_count(op)),
        step_((max - min) / steps_),
        steps_per_unit_(steps_ / (max - min)),
        steps_below_zero_(floor(minimum(maximum(-min / step_, 0), steps_) + 0.5)) {}

  Value quantized(const Value& x) const {
    const Value clamped = maximum(minimum(x, highest()), lowest());
    const Value level = floor((clamped - lowest()) * steps_per_unit_ + 0.5);
    return select(is_unset_, 0, (level - steps_below_zero_) * step_);
  }

  // Bounds that are both zero have not been trained yet, and everything counts as inside them.
  Value is_below(const Value& x) const { return ~is_unset_ & (x < lowest()); }
  Value is_above(const Value& x) const { return ~is_unset_ & (x > highest()); }
  Value is_inside(const Value& x) const { return is_unset_ | ((x >= lowest()) & (x <= highest())); }

 private:
  static double step_count(const Op& op) {
    const int64_t bits = op.attribute<int64_t>("num_bits");
    require(bits >= 2 && bits <= 16, "num_bits must be from 2 to 16, but is ", bits);
    const uint64_t levels = (uint64_t{1} << bits) - (op.attribute<bool>("narrow_range") ? 1 : 0);
    return static_cast<double>(levels - 1);
  }

  Value lowest() const { return -steps_below_zero_ * step_; }
  Value highest() const { return (steps_ - steps_below_zero_) * step_; }

  Value is_unset_;
  double steps_;
  Value step_;
  Value steps_per_unit_;
  Value steps_below_zero_;
};

enum class Bounds : uint8_t { attributes, scalars, per_channel };

// `index` is that of the input to be quantised. Any bounds follow it.
Grid grid_of(const Op& op, Bounds bounds, int index) {
  const Value x = op.input(index);
  if (bounds == Bounds::attributes) {
    const float min = op.attribute<float>("min");
    const float max = op.attribute<float>("max");
    require(min < max, "min must be below max, but they are ", min, " and ", max);
    return {op, scalar_like(x, min), scalar_like(x, max)};
  }
  Shape shape;
  if (bounds == Bounds::per_channel) {
    require_rank_at_least(x, "the input", 1);
    shape = {x.dim(-1)};
  }
  require_shape(op.input(index + 1), "min", shape);
  require_shape(op.input(index + 2), "max", shape);
  return {op, op.input(index + 1), op.input(index + 2)};
}

template <Bounds kBounds>
Value quantize(Op& op) {
  return grid_of(op, kBounds, 0).quantized(op.input(0));
}

// The gradient passes through inside the bounds. Outside, it goes to the bound that was hit.
template <Bounds kBounds>
Outputs quantize_gradient(Op& op) {
  const Value dy = op.input(0);
  const Value x = op.input(1);
  require_shape(dy, "gradients", x.shape());
  const Grid grid = grid_of(op, kBounds, 1);
  const auto where = [&](const Value& mask) { return dy * cast(mask, dy.dtype()); };
  if (kBounds == Bounds::attributes) {
    return where(grid.is_inside(x));
  }
  const Axes shared = all_axes(x.rank() - op.input(2).rank());
  return {where(grid.is_inside(x)), sum(where(grid.is_below(x)), shared),
          sum(where(grid.is_above(x)), shared)};
}

template <Bounds kBounds>
void register_pair(OpRegistry& ops, const std::string& name) {
  ops.add(name, quantize<kBounds>);
  ops.add(name + "Gradient", quantize_gradient<kBounds>);
}

}  // namespace

void register_quantization_ops(OpRegistry& ops) {
  register_pair<Bounds::attributes>(ops, "FakeQuantWithMinMaxArgs");
  register_pair<Bounds::scalars>(ops, "FakeQuantWithMinMaxVars");
  register_pair<Bounds::per_channel>(ops, "FakeQuantWithMinMaxVarsPerChannel");
}

}  // namespace tfdml
