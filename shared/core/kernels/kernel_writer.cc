#include "kernels/kernel_writer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"
#include "graph/reduction.h"
#include "kernels/function_writer.h"
#include "kernels/hlsl_files.h"
#include "kernels/scalar_syntax.h"

namespace tfdml {
namespace {

constexpr int kBufferField = -1;
constexpr int kOriginalBufferField = -2;

// Division by multiplication (Granlund and Montgomery), exact for dividends below 2^31.
struct Divisor {
  uint32_t value;
  uint32_t multiplier;
  uint32_t shift;
};

Divisor make_divisor(int64_t number) {
  const auto value = static_cast<uint64_t>(number);
  const uint64_t shift = std::bit_width(value - 1);
  const uint64_t multiplier = (((uint64_t{1} << shift) - value) << 32U) / value + 1;
  return {static_cast<uint32_t>(value), static_cast<uint32_t>(multiplier),
          static_cast<uint32_t>(shift)};
}

Index lane_of(int64_t lane, int64_t lanes) {
  return lanes == 1 ? Index{"i"} : Index{"i", static_cast<int>(lane)};
}

}  // namespace

uint32_t KernelWriter::add_words(std::initializer_list<uint32_t> words) {
  const auto first = static_cast<uint32_t>(kernel_.parameters.size());
  kernel_.parameters.insert(kernel_.parameters.end(), words);
  return first;
}

uint32_t KernelWriter::node_words(NodeId node, int field, std::initializer_list<uint32_t> words) {
  const auto [entry, is_new] = first_words_.try_emplace({node, field});
  if (is_new) {
    entry->second = add_words(words);
  }
  return entry->second;
}

std::string KernelWriter::node_word(NodeId node, int field, uint32_t value) {
  return cat("parameter(", node_words(node, field, {value}), ")");
}

std::string KernelWriter::node_divisor(NodeId node, int field, int64_t value) {
  const Divisor by = make_divisor(value);
  return cat("divisor_at(", node_words(node, field, {by.value, by.multiplier, by.shift}), ")");
}

std::string KernelWriter::node_buffer(NodeId node, bool original) {
  const size_t known_words = kernel_.parameters.size();
  const uint32_t word = node_words(node, original ? kOriginalBufferField : kBufferField, {0, 0});
  if (word == known_words) {
    kernel_.buffers.push_back({word, node, original});
    kernel_.cost += static_cast<double>(graph()[node].bytes());
  }
  return cat("tensor_at(", word, ")");
}

NodeId KernelWriter::first_view_like(NodeId node) {
  const auto found = std::ranges::find_if(
      views_, [&](NodeId view) { return graph()[view].primitive == graph()[node].primitive; });
  return found == views_.end() ? views_.emplace_back(node) : *found;
}

void KernelWriter::constant(std::string_view name, int64_t value) {
  generated_ += cat("#define ", name, " ", value, "\n");
}

void KernelWriter::parameter(std::string_view name, int64_t value) {
  generated_ +=
      cat("#define ", name, " parameter(", add_words({static_cast<uint32_t>(value)}), ")\n");
}

void KernelWriter::divisor(std::string_view name, int64_t value) {
  const Divisor by = make_divisor(value);
  generated_ +=
      cat("#define ", name, " divisor_at(", add_words({by.value, by.multiplier, by.shift}), ")\n");
}

void KernelWriter::target(std::string_view name, NodeId node) {
  generated_ += cat("#define ", name, " ", node_buffer(node), "\n");
}

void KernelWriter::operand(std::string_view name, NodeId node, int64_t lanes) {
  FunctionWriter function(*this);
  for (int64_t lane = 0; lane < lanes; ++lane) {
    function.statement(cat("values[", lane, "] = ", function.value(node, lane_of(lane, lanes))));
  }
  generated_ += function.text(
      cat("void ", name, "(uint i, out ", hlsl_type(graph()[node].dtype), " values[", lanes, "])"));
}

void KernelWriter::anchor_values() {
  generated_ += "struct Values {\n";
  for (size_t k = 0; k < fusion().anchors.size(); ++k) {
    generated_ += cat("  ", hlsl_type(graph()[fusion().anchors[k]].dtype), " v", k, ";\n");
  }
  generated_ += "};\n";
}

// Group memory holds 64-bit values as two words, since vkd3d has no wider elements there.
void KernelWriter::shared_values() {
  FunctionWriter share(*this);
  FunctionWriter unshare(*this);
  share.statement("SharedValues b");
  unshare.statement("Values b");
  generated_ += "struct SharedValues {\n";
  for (size_t k = 0; k < fusion().anchors.size(); ++k) {
    const DType dtype = graph()[fusion().anchors[k]].dtype;
    const bool wide = byte_width(dtype) == 8;
    const std::string a = cat("a.v", k);
    const std::string words = cat("uint2(uint(", a, "), uint(", a, " >> 32))");
    const std::string joined = hlsl_decoded(cat("join_words(", a, ".x, ", a, ".y)"), dtype);
    generated_ += cat("  ", wide ? "uint2" : hlsl_type(dtype), " v", k, ";\n");
    share.statement(cat("b.v", k, " = ", wide ? words : a));
    unshare.statement(cat("b.v", k, " = ", wide ? joined : a));
  }
  generated_ += "};\n";
  share.statement("return b");
  unshare.statement("return b");
  generated_ += share.text("SharedValues to_shared(Values a)");
  generated_ += unshare.text("Values from_shared(SharedValues a)");
}

void KernelWriter::combiner(const std::vector<Reducer>& reducers, int64_t lanes) {
  FunctionWriter identity(*this);
  FunctionWriter combine(*this);
  FunctionWriter terms(*this);
  identity.statement("Values a");
  for (size_t k = 0; k < reducers.size(); ++k) {
    const Node& anchor = graph()[fusion().anchors[k]];
    const std::string a = cat("a.v", k);
    const Elementwise op{scalar_op_of(reducers[k]), anchor.dtype};
    identity.statement(
        cat(a, " = ", hlsl_scalar(identity_of(reducers[k], anchor.dtype), anchor.dtype)));
    combine.statement(cat(a, " = ", hlsl_operation(op, anchor.dtype, {a, cat("b.v", k)})));
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const std::string term = terms.value(anchor.operands.back(), lane_of(lane, lanes));
      terms.statement(cat("values[", lane, "].v", k, " = ", term));
    }
  }
  identity.statement("return a");
  combine.statement("return a");
  generated_ += identity.text("Values identity()");
  generated_ += combine.text("Values combine(Values a, Values b)");
  generated_ += terms.text(cat("void terms(uint i, out Values values[", lanes, "])"));
}

void KernelWriter::epilogue(int64_t lanes, std::string_view suffix) {
  const std::string results = cat("Results", suffix);
  FunctionWriter finish(*this);
  FunctionWriter store(*this);
  for (size_t k = 0; k < fusion().anchors.size(); ++k) {
    const NodeId anchor = fusion().anchors[k];
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const std::string value = cat("values[", lane, "].v", k);
      finish.assume(anchor, lane_of(lane, lanes), hlsl_narrowed(value, graph()[anchor].dtype));
    }
  }

  std::vector<Index> indices;
  indices.reserve(lanes);
  for (int64_t lane = 0; lane < lanes; ++lane) {
    indices.push_back(lane_of(lane, lanes));
  }
  generated_ += cat("struct ", results, " {\n");
  finish.statement(cat(results, " results"));
  for (size_t k = 0; k < fusion().stores.size(); ++k) {
    const NodeId node = fusion().stores[k];
    generated_ +=
        cat("  ", hlsl_bits_type(graph()[node].dtype), lanes == 1 ? "" : "4", " r", k, ";\n");
    finish.statement(cat("results.r", k, " = ", finish.bits(node, indices)));
    store.statement(store_call(node, "i", cat("results.r", k), indices.size()));
  }
  generated_ += "};\n";
  finish.statement("return results");

  const std::string values = fusion().anchors.empty() ? "" : cat(", Values values[", lanes, "]");
  generated_ += finish.text(cat(results, " finish", suffix, "(uint i", values, ")"));
  generated_ += store.text(cat("void store", suffix, "(uint i, ", results, " results)"));
}

std::string KernelWriter::store_call(NodeId node, std::string_view index, std::string_view bits,
                                     size_t lanes) {
  return cat("store", 8 * byte_width(graph()[node].dtype), lanes == 1 ? "" : "x4", "(",
             node_buffer(node), ", ", index, ", ", bits, ")");
}

void KernelWriter::count_work(NodeId node) {
  constexpr double kMultiplyAddsPerElement = 4;
  if (counted_.insert(node).second) {
    kernel_.cost +=
        static_cast<double>(graph()[node].size) * kMultiplyAddsPerElement / kMultiplyAddsPerByte;
  }
}

Kernel KernelWriter::assemble(std::initializer_list<std::string_view> files, int64_t groups,
                              std::string_view label, double multiply_adds) {
  kernel_.source = std::move(generated_);
  for (const std::string_view file : files) {
    kernel_.source += hlsl_file(file);
  }
  // Only elementwise kernels may read a variable that they update.
  kernel_.in_place = fusion().anchors.empty();
  kernel_.groups = groups;
  kernel_.cost += multiply_adds / kMultiplyAddsPerByte;
  kernel_.label = cat(label, ", ", kernel_.buffers.size() - fusion().stores.size(), " in, ",
                      fusion().stores.size(), " out");
  return std::move(kernel_);
}

}  // namespace tfdml
