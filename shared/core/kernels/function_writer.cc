#include "kernels/function_writer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "kernels/row_kernel.h"
#include "kernels/scalar_syntax.h"

namespace tfdml {
namespace {

// Numbers the parameters of a node that has several for each axis.
int field(size_t kind, size_t axis) {
  constexpr size_t kMaxAxes = 256;
  return static_cast<int>(kind * kMaxAxes + axis);
}

uint32_t word(int64_t value) {
  return static_cast<uint32_t>(value);
}

}  // namespace

void FunctionWriter::statement(std::string_view text) {
  body_ += cat("  ", text, ";\n");
}

std::string FunctionWriter::text(std::string_view signature) const {
  return cat(signature, " {\n", body_, "}\n");
}

std::string FunctionWriter::let(std::string_view type, const std::string& expression) {
  const auto [entry, is_new] = names_.try_emplace(cat(type, " ", expression));
  if (is_new) {
    entry->second = cat("t", names_.size());
    statement(cat(type, " ", entry->second, " = ", expression));
  }
  return entry->second;
}

void FunctionWriter::assume(NodeId id, const Index& index, const std::string& expression) {
  values_[{id, index.base, index.lane}] = let(hlsl_type(node(id).dtype), expression);
}

std::string FunctionWriter::value(NodeId id, const Index& index) {
  if (!values_.contains({id, index.base, index.lane})) {
    assume(id, index, expression(id, index));
  }
  return values_.at({id, index.base, index.lane});
}

std::string FunctionWriter::bits(NodeId id, const std::vector<Index>& indices) {
  const DType dtype = node(id).dtype;
  std::vector<std::string> parts;
  parts.reserve(indices.size());
  for (const Index& index : indices) {
    parts.push_back(hlsl_encoded(value(id, index), dtype));
  }
  return cat(hlsl_bits_type(dtype), indices.size() == 1 ? "" : "4", "(", join(parts, ", "), ")");
}

std::string FunctionWriter::position(const Index& index) {
  return index.lane > 0 ? let("uint", cat(index.base, " + ", index.lane)) : index.base;
}

std::vector<std::string> FunctionWriter::coordinates(NodeId id, std::string position,
                                                     const std::vector<int64_t>& sizes) {
  std::vector<std::string> result(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 1;) {
    const std::string divisor = kernel_->node_divisor(id, field(0, axis), sizes[axis]);
    const std::string parts = let("uint2", cat("split(", position, ", ", divisor, ")"));
    result[axis] = parts + ".y";
    position = parts + ".x";
  }
  if (!sizes.empty()) {
    result[0] = position;
  }
  return result;
}

std::string FunctionWriter::expression(NodeId id, const Index& index) {
  const Node& current = node(id);
  if (kernel_->fusion().loads(id)) {
    return load(id, index, /*original=*/false);
  }
  if (current.is<Input>()) {
    return load(id, index, /*original=*/true);
  }
  kernel_->count_work(id);
  if (current.is<Iota>()) {
    return cat("int(", position(index), ")");
  }
  if (current.is<Copy>()) {
    return value(current.operands[0], index);
  }
  if (const auto* primitive = current.as<Elementwise>()) {
    std::vector<std::string> operands;
    operands.reserve(current.operands.size());
    for (const NodeId operand : current.operands) {
      operands.push_back(value(operand, index));
    }
    return hlsl_operation(*primitive, current.dtype, operands);
  }
  if (const auto* primitive = current.as<Splat>()) {
    return splat(id, *primitive);
  }
  if (const auto* primitive = current.as<View>()) {
    return view(kernel_->first_view_like(id), *primitive, current.operands[0], index);
  }
  if (const auto* primitive = current.as<Pad>()) {
    return pad(id, *primitive, index);
  }
  if (const auto* primitive = current.as<Gather>()) {
    return gather(id, *primitive, index);
  }
  expect(current.is<Random>(), "a kernel's own result is needed at another index");
  return random(id, *current.as<Random>(), index);
}

std::string FunctionWriter::load(NodeId id, const Index& index, bool original) {
  const DType dtype = node(id).dtype;
  const std::string function = cat("load", 8 * byte_width(dtype));
  const std::string arguments = cat("(", kernel_->node_buffer(id, original), ", ", index.base, ")");
  if (!index.in_quad()) {
    return hlsl_decoded(function + arguments, dtype);
  }
  const std::string quad = let(cat(hlsl_bits_type(dtype), "4"), cat(function, "x4", arguments));
  return hlsl_decoded(cat(quad, "[", index.lane, "]"), dtype);
}

std::string FunctionWriter::splat(NodeId id, const Splat& splat) {
  const DType dtype = node(id).dtype;
  const uint64_t bits = bits_of(splat.value, dtype);
  const std::string low = kernel_->node_word(id, 0, static_cast<uint32_t>(bits));
  if (byte_width(dtype) < 8) {
    return hlsl_decoded(low, dtype);
  }
  const std::string high = kernel_->node_word(id, 1, static_cast<uint32_t>(bits >> 32U));
  return hlsl_decoded(cat("join_words(", low, ", ", high, ")"), dtype);
}

std::string FunctionWriter::view(NodeId id, const View& view, NodeId source, const Index& index) {
  if (index.row_length > 0 && repeated_row_length(view, node(source).size) == index.row_length) {
    return value(source, {Index::kRow});
  }
  const size_t rank = view.sizes.size();
  const bool one_row = index.in_quad() && rank > 0 && (rank == 1 || view.sizes.back() % 4 == 0);
  const std::vector<std::string> at =
      coordinates(id, one_row ? index.base : position(index), view.sizes);

  std::vector<std::string> terms;
  if (view.offset != 0) {
    terms.push_back(kernel_->node_word(id, field(2, 0), word(view.offset)));
  }
  bool aligned = view.offset % 4 == 0;
  std::string stride;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (view.strides[axis] == 1) {
      terms.push_back(at[axis]);
    } else if (view.strides[axis] != 0) {
      stride = kernel_->node_word(id, field(1, axis), word(view.strides[axis]));
      terms.push_back(cat(at[axis], " * ", stride));
    }
    aligned = aligned && (axis + 1 == rank || view.strides[axis] % 4 == 0);
  }
  const std::string first = let("uint", terms.empty() ? "0" : join(terms, " + "));

  if (!one_row || view.strides.back() == 0) {
    return value(source, {first});
  }
  if (view.strides.back() != 1) {
    return value(source, {let("uint", cat(first, " + ", index.lane, " * ", stride))});
  }
  const Index run{first, index.lane};
  return value(source, aligned ? run : Index{position(run)});
}

std::string FunctionWriter::pad(NodeId id, const Pad& pad, const Index& index) {
  const PadAxis& last = pad.axes.back();
  const bool whole_quad = index.in_quad() && last.step == 1 && last.source % 4 == 0 &&
                          last.padded % 4 == 0 && last.before % 4 == 0;
  std::vector<int64_t> sizes;
  sizes.reserve(pad.axes.size());
  for (const PadAxis& axis : pad.axes) {
    sizes.push_back(axis.padded);
  }
  const std::vector<std::string> at =
      coordinates(id, whole_quad ? index.base : position(index), sizes);

  std::vector<std::string> tests;
  std::string source_position = "0";
  for (size_t k = 0; k < pad.axes.size(); ++k) {
    const PadAxis& axis = pad.axes[k];
    const std::string extent = kernel_->node_word(id, field(1, k), word(axis.source));
    std::string coordinate = at[k];
    if (axis.padded != axis.source) {
      // A coordinate before the source wraps around, and fails the test of its extent.
      const std::string before = kernel_->node_word(id, field(2, k), word(axis.before));
      coordinate = let("uint", cat(coordinate, " - ", before));
      if (axis.step != 1) {
        const std::string step = kernel_->node_divisor(id, field(3, k), axis.step);
        coordinate = let("uint", cat("exact_quotient(", coordinate, ", ", step, ")"));
      }
      tests.push_back(cat(coordinate, " < ", extent));
    }
    source_position = let("uint", cat(source_position, " * ", extent, " + ", coordinate));
  }
  const std::string inside = let("bool", join(tests, " && "));
  const Index safe{let("uint", cat(inside, " ? ", source_position, " : 0")),
                   whole_quad ? index.lane : Index::kAlone};
  const NodeId source = node(id).operands[0];
  const std::string element = value(source, node(source).size == 1 ? Index{"0"} : safe);
  return cat(inside, " ? ", element, " : ", value(node(id).operands[1], {"0"}));
}

std::string FunctionWriter::gather(NodeId id, const Gather& gather, const Index& index) {
  const Lines& source = gather.source;
  const std::vector<NodeId>& operands = node(id).operands;
  const bool whole_quad = index.in_quad() && source.inner % 4 == 0;
  const std::vector<std::string> at =
      coordinates(id, whole_quad ? index.base : position(index),
                  {source.outer, node(operands[1]).size, source.inner});

  const std::string length = kernel_->node_word(id, field(1, 0), word(source.length));
  const std::string inner = kernel_->node_word(id, field(1, 1), word(source.inner));
  const std::string row = let("uint", cat("uint(", value(operands[1], {at[1]}), ")"));
  const std::string inside = let("bool", cat(row, " < ", length));
  const std::string wanted =
      cat("(", at[0], " * ", length, " + ", row, ") * ", inner, " + ", at[2]);
  const Index safe{let("uint", cat(inside, " ? ", wanted, " : 0")),
                   whole_quad ? index.lane : Index::kAlone};
  return cat(inside, " ? ", value(operands[0], safe), " : ", hlsl_type(node(id).dtype), "(0)");
}

std::string FunctionWriter::random(NodeId id, const Random& random, const Index& index) {
  constexpr std::array<std::string_view, 4> kFunctions = {
      "random_bits", "random_uniform", "random_normal", "random_truncated_normal"};
  const auto words = [&](NodeId operand, int count) {
    std::vector<std::string> parts;
    parts.reserve(count);
    for (int k = 0; k < count; ++k) {
      parts.push_back(value(operand, count == 4 ? Index{"0", k} : Index{cat(k)}));
    }
    return cat("uint", count, "(", join(parts, ", "), ")");
  };
  const std::string key = words(node(id).operands[0], 2);
  const std::string counter = words(node(id).operands[1], 4);
  const std::string block = let(cat(hlsl_type(node(id).dtype), "4"),
                                cat(kFunctions.at(static_cast<size_t>(random.distribution)), "(",
                                    key, ", ", counter, ", uint(", index.base, ") / 4)"));
  return cat(block, "[", index.in_quad() ? cat(index.lane) : cat("uint(", index.base, ") % 4"),
             "]");
}

}  // namespace tfdml
