#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "kernels/kernel_writer.h"

namespace tfdml {

// Which element of a node is wanted.
struct Index {
  static constexpr int kAlone = -1;
  static constexpr const char* kRow = "share.row";

  std::string base;
  // From 0 to 3 if `base` is a multiple of four and all four elements from there on exist, so that
  // one wide load can serve them. The element is then base + lane.
  int lane = kAlone;
  // If positive, the element lies in the row kRow, among rows of this length.
  int64_t row_length = 0;

  bool in_quad() const { return lane != kAlone; }
};

// Writes one HLSL function that computes fused nodes, one scalar at a time. A view, pad or gather
// only changes the index at which its source is computed. Nothing is computed twice.
class FunctionWriter {
 public:
  explicit FunctionWriter(KernelWriter& kernel) : kernel_(&kernel) {}

  // The name of a variable that holds the element.
  std::string value(NodeId id, const Index& index);
  // Supplies an element that the kernel has already computed.
  void assume(NodeId id, const Index& index, const std::string& expression);
  // The bits of one element, or of a quad, as a store takes them.
  std::string bits(NodeId id, const std::vector<Index>& indices);

  // The name of a variable that holds the expression's value.
  std::string let(std::string_view type, const std::string& expression);
  void statement(std::string_view text);
  std::string text(std::string_view signature) const;

 private:
  std::string position(const Index& index);
  // Splits a position into coordinates. Uses the node's parameter fields below sizes.size().
  std::vector<std::string> coordinates(NodeId id, std::string position,
                                       const std::vector<int64_t>& sizes);

  std::string expression(NodeId id, const Index& index);
  std::string load(NodeId id, const Index& index, bool original);
  std::string splat(NodeId id, const Splat& splat);
  std::string view(NodeId id, const View& view, NodeId source, const Index& index);
  std::string pad(NodeId id, const Pad& pad, const Index& index);
  std::string gather(NodeId id, const Gather& gather, const Index& index);
  std::string random(NodeId id, const Random& random, const Index& index);

  const Node& node(NodeId id) const { return kernel_->graph()[id]; }

  KernelWriter* kernel_;
  std::string body_;
  std::unordered_map<std::string, std::string> names_;
  std::map<std::tuple<NodeId, std::string, int>, std::string> values_;
};

}  // namespace tfdml
