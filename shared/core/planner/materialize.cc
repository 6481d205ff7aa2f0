#include "planner/materialize.h"

#include <algorithm>
#include <set>

#include "graph/elementwise.h"
#include "kernels/kernel.h"

namespace tfdml {
namespace {

constexpr int kMaxInlinedWeight = 160;
constexpr int kMaxRepeatedWeight = 24;
constexpr int kMaxBroadcastWeight = 8;
// Repeating work on so few elements, such as a seed, costs less than waiting for another dispatch.
constexpr int64_t kFewElements = 8;

// How a node's users would pay for computing it in place.
struct Demand {
  int users = 0;
  bool broadcast = false;   // Each element is needed for many results.
  bool inner_loop = false;  // It is read again and again in a kernel's inner loop.
  bool result = false;
};

// What computing a node in place costs.
struct Expense {
  int weight = 0;
  bool reads_memory = false;
  std::set<NodeId> wide_reads;  // Stored nodes of about its own size.
  bool follows_anchor = false;
  // Positive if it is all that an anchor's result is needed for, and waits for no other anchor.
  // Storing it then replaces storing so many bytes.
  int64_t replaced_bytes = 0;
};

bool rereads_operands(const Node& node) {
  return node.is<MatMul, Convolution, Stencil, StencilWeightGradient, Winograd, Recurrence>();
}

bool broadcasts(const Node& node, const Node& operand, size_t position) {
  if (node.is<View, Random>() || (node.is<Gather>() && position == 0)) {
    return node.size > std::max(operand.size, kFewElements);
  }
  return node.is<Pad>() && position == 1 && node.size > kFewElements;
}

bool reads_in_runs(const View& view) {
  return view.strides.empty() || view.strides.back() == 0 || view.strides.back() == 1;
}

std::vector<Demand> find_demands(const Graph& graph, const std::vector<NodeId>& results) {
  std::vector<Demand> demands(graph.size());
  for (const NodeId id : results) {
    demands[id].result = true;
    ++demands[id].users;
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    const Node& node = graph[id];
    Demand& own = demands[id];
    const auto* view = node.as<View>();
    // A view is only index arithmetic, and widening is part of a load, so their sources take on
    // their demands.
    const bool transparent =
        widens_halves(node) || (view != nullptr && (!own.inner_loop || reads_in_runs(*view)));
    for (size_t position = 0; own.users > 0 && position < node.operands.size(); ++position) {
      const NodeId operand = node.operands[position];
      Demand& demand = demands[operand];
      const bool repeated = position > 0 && node.operands[position - 1] == operand;
      demand.users += transparent ? std::min(own.users, 2) : static_cast<int>(!repeated);
      demand.broadcast |=
          broadcasts(node, graph[operand], position) || (transparent && own.broadcast);
      demand.result |= node.is<DirectmlProduct>();  // It can only read memory.
      demand.inner_loop |= rereads_operands(node) || (transparent && own.inner_loop);
    }
    if (transparent) {
      own = {.users = std::min(own.users, 1), .result = own.result};
    }
  }
  return demands;
}

bool worth_storing(const Node& node, const Demand& demand, const Expense& expense) {
  if (demand.result || is_anchor(node) || node.is<Copy>()) {
    return true;
  }
  if (node.is<Splat, Iota>()) {
    return false;
  }
  if (demand.inner_loop || expense.weight > kMaxInlinedWeight) {
    return true;
  }
  if (demand.broadcast && (expense.reads_memory || expense.weight > kMaxBroadcastWeight)) {
    return true;
  }
  // Scalars are stored for free, by the kernel that makes their operands.
  if (node.size > 1 && node.size <= kFewElements) {
    return false;
  }
  return demand.users > 1 &&
         (expense.wide_reads.size() > 1 || expense.weight > kMaxRepeatedWeight ||
          expense.replaced_bytes >= node.bytes());
}

Expense expense_in_place(const Graph& graph, const Node& node, const std::vector<Demand>& demands,
                         const std::vector<Expense>& expenses) {
  Expense expense{.weight = weight_of(node)};
  for (const NodeId operand : std::set<NodeId>(node.operands.begin(), node.operands.end())) {
    const Expense& part = expenses[operand];
    expense.weight += part.weight;
    expense.reads_memory |= part.reads_memory;
    for (const NodeId read : part.wide_reads) {
      if (graph[read].size * 2 > node.size) {
        expense.wide_reads.insert(read);
      }
    }
    if (part.follows_anchor) {
      const bool continues =
          node.is<Elementwise>() && demands[operand].users == 1 && !expense.follows_anchor;
      expense.replaced_bytes = continues ? part.replaced_bytes : 0;
      expense.follows_anchor = true;
    }
  }
  return expense;
}

Expense expense_when_stored(const Node& node, NodeId id, const Expense& in_place) {
  // A Winograd transform stores single elements, which is slow for halves.
  const bool takes_epilogue = is_anchor(node) && !node.is<Scatter, DirectmlProduct, Winograd>();
  return {.weight = 1,
          .reads_memory = true,
          .wide_reads = {id},
          .follows_anchor = is_anchor(node) || in_place.follows_anchor,
          .replaced_bytes = takes_epilogue ? node.bytes() : 0};
}

}  // namespace

int weight_of(const Node& node) {
  if (const auto* view = node.as<View>()) {
    return 2 * static_cast<int>(view->sizes.size());
  }
  if (const auto* pad = node.as<Pad>()) {
    return 4 * static_cast<int>(pad->axes.size());
  }
  if (const auto* elementwise = node.as<Elementwise>()) {
    const ScalarOp op = elementwise->op;
    const bool series = op >= ScalarOp::expm1 && op <= ScalarOp::erfc;
    return series || op == ScalarOp::pow || op == ScalarOp::remainder ? 16 : 1;
  }
  if (node.is<Random>()) {
    return 32;
  }
  return node.is<Gather>() ? 6 : 1;
}

std::vector<Role> assign_roles(const Graph& graph, const std::vector<NodeId>& results) {
  const std::vector<Demand> demands = find_demands(graph, results);
  std::vector<Role> roles(graph.size(), Role::unused);
  std::vector<Expense> expenses(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (demands[id].users == 0) {
      continue;
    }
    Expense expense = expense_in_place(graph, node, demands, expenses);
    if (node.is<Input, Literal>()) {
      roles[id] = Role::given;
    } else {
      roles[id] = worth_storing(node, demands[id], expense) ? Role::root : Role::inlined;
    }
    expenses[id] =
        roles[id] == Role::inlined ? std::move(expense) : expense_when_stored(node, id, expense);
  }
  return roles;
}

}  // namespace tfdml
