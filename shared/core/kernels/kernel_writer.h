#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "kernels/kernel.h"

namespace tfdml {

// Collects the generated part of a shader, which the hand-written files that follow it rely on.
// Only numbers and fixed names reach the source; sizes go into the parameters.
class KernelWriter {
 public:
  KernelWriter(const Graph& graph, const Fusion& fusion) : graph_(&graph), fusion_(&fusion) {}

  const Graph& graph() const { return *graph_; }
  const Fusion& fusion() const { return *fusion_; }

  // Each of these defines the macro `name`. A constant is part of the shader; the others are not.
  void constant(std::string_view name, int64_t value);
  void parameter(std::string_view name, int64_t value);
  void divisor(std::string_view name, int64_t value);
  void target(std::string_view name, NodeId node);

  // Defines `void name(uint i, out T values[lanes])`, which gives elements i, i + 1, ... of a node.
  // With four lanes, i is a multiple of four.
  void operand(std::string_view name, NodeId node, int64_t lanes);

  // Defines `Values`, with a field v0, v1, ... for each anchor.
  void anchor_values();
  // Defines SharedValues, the form of Values in group memory, with to_shared() and from_shared().
  void shared_values();
  // For reductions, scans and scatters: defines `identity()` and `combine(a, b)` on Values, and
  // `terms(i, out Values values[lanes])`, which gives the anchors' last operands.
  void combiner(const std::vector<Reducer>& reducers, int64_t lanes);

  // Defines `Results finish(uint i, Values values[lanes])`, which does the work fused after the
  // anchors, and `store(i, results)`. They are apart so that a kernel can issue many loads before
  // its first store. Without anchors, `finish` takes only the index.
  void epilogue(int64_t lanes, std::string_view suffix = "");

  void append(std::string_view code) { generated_ += code; }
  std::string store_call(NodeId node, std::string_view index, std::string_view bits, size_t lanes);
  // Adds a node that is computed in place to the kernel's cost, once.
  void count_work(NodeId node);
  size_t computed_nodes() const { return counted_.size(); }

  Kernel assemble(std::initializer_list<std::string_view> files, int64_t groups,
                  std::string_view label, double multiply_adds = 0);

  // HLSL expressions for parameters that belong to a node. Asking again gives the same words.
  std::string node_word(NodeId node, int field, uint32_t value);
  std::string node_divisor(NodeId node, int field, int64_t value);
  std::string node_buffer(NodeId node, bool original = false);
  // The kernel's first view that equals this one. Sharing its parameters shares its arithmetic.
  NodeId first_view_like(NodeId node);

 private:
  uint32_t add_words(std::initializer_list<uint32_t> words);
  uint32_t node_words(NodeId node, int field, std::initializer_list<uint32_t> words);

  const Graph* graph_;
  const Fusion* fusion_;
  Kernel kernel_;
  std::string generated_;
  std::map<std::pair<NodeId, int>, uint32_t> first_words_;
  std::vector<NodeId> views_;
  std::set<NodeId> counted_;
};

}  // namespace tfdml
