// Ops that make tensors out of a few numbers.
#include <algorithm>
#include <cmath>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

Value constant(Op& op) {
  const auto& tensor = op.attribute<TensorAttribute>("value");
  if (tensor.values.size() == 1) {
    return splat(op.graph(), tensor.values.front(), tensor.dtype, tensor.shape);
  }
  require(std::ssize(tensor.values) == element_count(tensor.shape), "a constant of shape ",
          tensor.shape, " has ", tensor.values.size(), " elements");
  return literal(op.graph(), tensor.values, tensor.dtype, tensor.shape);
}

// For the sake of old graphs, TensorFlow lets a vector of one element pass as a scalar here.
Value loose_scalar(const Op& op, int index, std::string_view name) {
  const Value x = op.input(index);
  require(x.rank() <= 1 && x.size() == 1, name, " must be a scalar, but has shape ", x.shape());
  return reshape(x, {});
}

Value fill(Op& op) {
  require(op.input(0).rank() <= 1, "dims must be a vector, but has shape ", op.input(0).shape());
  const Shape shape = op.integers(0);
  element_count(shape);  // Throws for a negative dimension or an overflow.
  return broadcast_to(loose_scalar(op, 1, "the value"), shape);
}

Value zeros(Op& op) {
  return full(op.graph(), 0, op.type_attribute("dtype"), shape_input(op, 0));
}

template <typename Number>
void require_progress(Number start, Number limit, Number delta) {
  require(delta != 0, "delta must not be zero");
  require(delta > 0 ? start <= limit : start >= limit, "steps of ", delta, " do not lead from ",
          start, " to ", limit);
}

double float_range_length(Op& op) {
  const auto number = [&](int index) { return scalar_as_float(op.evaluate(op.input(index))[0]); };
  const float start = number(0);
  const float limit = number(1);
  const float delta = number(2);
  require_progress(start, limit, delta);
  return std::ceil(std::abs((limit - start) / delta));
}

// The difference of two int64 may need all 64 bits.
uint64_t distance(int64_t a, int64_t b) {
  return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
}

double integer_range_length(Op& op) {
  require_progress(op.integer(0), op.integer(1), op.integer(2));
  const uint64_t span = distance(op.integer(0), op.integer(1));
  const uint64_t step = distance(op.integer(2), 0);
  const uint64_t length = span / step + (span % step == 0 ? 0 : 1);
  return static_cast<double>(length);
}

Value range(Op& op) {
  const Value start = loose_scalar(op, 0, "start");
  loose_scalar(op, 1, "limit");
  const Value delta = loose_scalar(op, 2, "delta");
  const double length = is_float(start.dtype()) ? float_range_length(op) : integer_range_length(op);
  require(length <= kMaxElements, "the range is too long: ", length);
  return start + cast(iota(op.graph(), static_cast<int64_t>(length)), start.dtype()) * delta;
}

}  // namespace

void register_creation_ops(OpRegistry& ops) {
  ops.add("Const", constant).type("dtype", all_types()).with(&OpSpec::cluster_only);
  ops.add("Fill", fill).type("T", all_types()).host({"dims"});
  ops.add("Empty", zeros).type("dtype", all_types()).host({"shape"});
  ops.add("ZerosLike", [](Op& op) { return full_like(op.input(0), 0); }).type("T", all_types());
  ops.add("OnesLike", [](Op& op) { return full_like(op.input(0), 1); }).type("T", all_types());
  ops.add("Range", range)
      .type("Tidx", only_float32() + index_types())
      .host({"start", "limit", "delta"});
}

}  // namespace tfdml
