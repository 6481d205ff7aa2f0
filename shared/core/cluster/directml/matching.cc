#include "cluster/directml/matching.h"

#include <optional>

#include "graph/layout.h"

namespace tfdml::directml {
namespace {

constexpr NodeId kUnused = -1;
constexpr NodeId kShared = -2;

// For each node: its only user, kUnused or kShared.
std::vector<NodeId> find_users(const Graph& graph, const std::vector<Result>& results) {
  std::vector<NodeId> users(graph.size(), kUnused);
  for (const Result& result : results) {
    users[result.node] = kShared;
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    if (users[id] == kUnused) {
      continue;
    }
    for (const NodeId operand : graph[id].operands) {
      users[operand] = users[operand] == kUnused ? id : kShared;
    }
  }
  return users;
}

std::optional<Product> product_of(const Node& node, DType dtype) {
  const auto unsplit = [&](auto primitive) {
    primitive.splits = 1;
    return Product{primitive, dtype};
  };
  const auto depthwise = [&](Pass pass, const Window& window, int64_t channels) {
    return Product{Convolution{pass, window, channels, channels, channels}, dtype};
  };
  if (const auto* matmul = node.as<MatMul>()) {
    return unsplit(*matmul);
  }
  if (const auto* convolution = node.as<Convolution>()) {
    return unsplit(*convolution);
  }
  if (const auto* gradient = node.as<StencilWeightGradient>()) {
    return depthwise(Pass::filter_gradient, gradient->window, gradient->channels);
  }
  const auto* stencil = node.as<Stencil>();
  if (stencil != nullptr && stencil->op == StencilOp::weighted) {
    return depthwise(Pass::forward, stencil->window, stencil->channels);
  }
  if (stencil != nullptr && stencil->op == StencilOp::weighted_gradient) {
    return depthwise(Pass::input_gradient, stencil->window, stencil->channels);
  }
  return std::nullopt;
}

// Grows a match along a chain of nodes that each have one user.
class Matcher {
 public:
  Matcher(Graph& graph, const std::vector<Result>& results)
      : graph_(graph), users_(find_users(graph, results)) {}

  std::optional<Match> match_at(NodeId id) {
    const Node& node = graph_[id];
    if (users_[id] == kUnused || node.operands.size() != 2) {
      return std::nullopt;
    }
    const DType dtype = graph_[node.operands[0]].dtype;
    const std::optional<Product> product = product_of(node, dtype);
    if (!product || (dtype != DType::float32 && dtype != DType::float16) || !is_allowed(*product)) {
      return std::nullopt;
    }
    Match match{*product, node.operands, id};
    if (!take_sum_of_pieces(match) || !take_cast(match)) {
      return std::nullopt;
    }
    take_bias(match);
    take_relu(match);
    return match;
  }

 private:
  static bool is_allowed(const Product& product) {
    return find_flaw(operator_spec(product)).empty();
  }

  template <typename Kind>
  const Kind* user_as(const Match& match) const {
    return users_[match.result] < 0 ? nullptr : graph_[users_[match.result]].template as<Kind>();
  }

  // If the next node is `op`, its operand from outside the match.
  std::optional<NodeId> other_operand(const Match& match, ScalarOp op) const {
    const auto* elementwise = user_as<Elementwise>(match);
    if (elementwise == nullptr || elementwise->op != op) {
      return std::nullopt;
    }
    const std::vector<NodeId>& operands = graph_[users_[match.result]].operands;
    return operands[0] == match.result ? operands[1] : operands[0];
  }

  void advance(Match& match) const { match.result = users_[match.result]; }

  // The project's kernels cut a long sum into pieces, which are added afterwards.
  bool take_sum_of_pieces(Match& match) const {
    const int64_t size = element_count(result_shape(match.product));
    while (graph_[match.result].size > size) {
      const auto* reduce = user_as<Reduce>(match);
      if (reduce == nullptr || reduce->reducer != Reducer::sum) {
        return false;
      }
      advance(match);
    }
    return graph_[match.result].size == size;
  }

  // They also give float32 whatever they are given.
  bool take_cast(Match& match) const {
    if (graph_[match.result].dtype != match.product.dtype) {
      const auto* elementwise = user_as<Elementwise>(match);
      if (elementwise != nullptr && elementwise->op == ScalarOp::cast) {
        advance(match);
      }
    }
    return graph_[match.result].dtype == match.product.dtype;
  }

  void take_bias(Match& match) {
    const std::optional<NodeId> addend = other_operand(match, ScalarOp::add);
    Product biased = match.product;
    biased.bias = true;
    if (!addend || !is_allowed(biased)) {
      return;
    }
    const int64_t channels = result_shape(biased).back();
    const int64_t rows = graph_[*addend].size / channels;
    const auto [source, view] = layout_of(Value(graph_, *addend, {rows, channels}));
    if (graph_[source].size == channels && view.offset == 0 &&
        (rows == 1 || view.strides[0] == 0) && (channels == 1 || view.strides[1] == 1)) {
      users_[*addend] = kShared;  // If it is a product too, it must not take the same sum.
      match.product = biased;
      match.operands.push_back(source);
      advance(match);
    }
  }

  void take_relu(Match& match) const {
    const std::optional<NodeId> floor = other_operand(match, ScalarOp::maximum);
    const auto* constant = floor ? graph_[*floor].as<Splat>() : nullptr;
    if (constant != nullptr && constant->value == 0) {
      match.product.relu = true;
      advance(match);
    }
  }

  Graph& graph_;
  std::vector<NodeId> users_;
};

}  // namespace

std::vector<Match> find_matches(Graph& graph, const std::vector<Result>& results) {
  Matcher matcher(graph, results);
  std::vector<Match> matches;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (std::optional<Match> match = matcher.match_at(id)) {
      matches.push_back(std::move(*match));
    }
  }
  return matches;
}

}  // namespace tfdml::directml
