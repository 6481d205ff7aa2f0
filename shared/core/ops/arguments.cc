#include "ops/arguments.h"

#include <algorithm>

namespace tfdml {

void require_rank(const Value& x, std::string_view name, int64_t rank) {
  require(x.rank() == rank, name, " must have rank ", rank, ", but has shape ", x.shape());
}

void require_rank_at_least(const Value& x, std::string_view name, int64_t rank) {
  require(x.rank() >= rank, name, " must have rank ", rank, " or more, but has shape ", x.shape());
}

void require_shape(const Value& x, std::string_view name, const Shape& shape) {
  require(x.shape() == shape, name, " must have shape ", shape, ", but has shape ", x.shape());
}

Value scalar_input(const Op& op, int index, std::string_view name) {
  require_rank(op.input(index), name, 0);
  return op.input(index);
}

std::vector<int64_t> vector_input(Op& op, int index, std::string_view name) {
  require_rank(op.input(index), name, 1);
  return op.integers(index);
}

Shape shape_input(Op& op, int index) {
  Shape shape = vector_input(op, index, "the shape");
  element_count(shape);  // Throws for a negative dimension or an overflow.
  return shape;
}

std::vector<Padding> paddings_input(Op& op, int index, int64_t count) {
  require_shape(op.input(index), "the amounts for both ends of each axis", {count, 2});
  const std::vector<int64_t> amounts = op.integers(index);
  std::vector<Padding> paddings;
  for (size_t at = 0; at < amounts.size(); at += 2) {
    require(amounts[at] >= 0 && amounts[at + 1] >= 0, "amounts must not be negative: ", amounts);
    paddings.push_back({.before = amounts[at], .after = amounts[at + 1]});
  }
  return paddings;
}

Value variable_input(Op& op, int index, std::string_view type_attribute) {
  Value variable = op.variable(index);
  const DType expected = op.type_attribute(type_attribute);
  require(variable.dtype() == expected, "the variable holds ", name_of(variable.dtype()), ", not ",
          name_of(expected));
  return variable;
}

int64_t resolve_axis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is not in [", -rank, ", ", rank, ")");
  return axis < 0 ? axis + rank : axis;
}

Axes resolve_axes(const Axes& axes, int64_t rank) {
  Axes resolved;
  for (const int64_t given : axes) {
    const int64_t axis = resolve_axis(given, rank);
    require(std::ranges::count(resolved, axis) == 0, "axis ", axis, " occurs twice in ", axes);
    resolved.push_back(axis);
  }
  return resolved;
}

bool has_channels_first(const Op& op) {
  const auto& format = op.attribute<std::string>("data_format");
  if (format == "NCHW" || format == "NCDHW") {
    return true;
  }
  require(format == "NHWC" || format == "NDHWC", "data format ", format, " is not supported");
  return false;
}

int64_t padded_length(int64_t length, const Padding& padding) {
  const int64_t room = INT64_MAX - length;
  require(padding.before <= room && padding.after <= room - padding.before,
          "the length of an axis overflows");
  return padding.before + length + padding.after;
}

}  // namespace tfdml
