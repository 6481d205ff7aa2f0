// Checks and conversions of what the user passed. A bad argument throws invalid_argument.
#pragma once

#include <string_view>

#include "ops/op.h"

namespace tfdml {

void require_rank(const Value& x, std::string_view name, int64_t rank);
void require_rank_at_least(const Value& x, std::string_view name, int64_t rank);
void require_shape(const Value& x, std::string_view name, const Shape& shape);

// Input `index`, which must have no dimensions.
Value scalar_input(const Op& op, int index, std::string_view name);
// The elements of a host input that must have one dimension.
std::vector<int64_t> vector_input(Op& op, int index, std::string_view name);
// A host vector that must be a valid shape.
Shape shape_input(Op& op, int index);
// The rows of a host input of shape [count, 2], which must not be negative.
std::vector<Padding> paddings_input(Op& op, int index, int64_t count);
// The variable at input `index`, which must have the type that the attribute names.
Value variable_input(Op& op, int index, std::string_view type_attribute);

// Turns an axis in [-rank, rank) into one in [0, rank).
int64_t resolve_axis(int64_t axis, int64_t rank);
// Likewise for a list, in which no axis may occur twice.
Axes resolve_axes(const Axes& axes, int64_t rank);

// Whether the attribute `data_format` puts channels straight after the batch.
bool has_channels_first(const Op& op);

// The length of an axis with padding at both ends.
int64_t padded_length(int64_t length, const Padding& padding);

}  // namespace tfdml
