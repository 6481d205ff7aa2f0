#include "cluster/directml/adoption.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <string>

#include "base/determinism.h"
#include "base/error.h"
#include "base/log.h"
#include "cluster/directml/judge.h"
#include "cluster/directml/matching.h"
#include "device/directml/library.h"
#include "kernels/kernel.h"
#include "planner/plan.h"

namespace tfdml::directml {
namespace {

struct Replacement {
  const Match* match;
  std::shared_ptr<const Operator> compiled;
};

// Only the first setback is worth a line to every user.
void report(std::string_view message) {
  static std::atomic<bool> reported = false;
  if (!reported.exchange(true) || logging("debug")) {
    log_line(message);
  }
}

std::vector<bool> choose(Gpu& gpu, const std::vector<Match>& matches) {
  std::vector<bool> chosen(matches.size(), library().mode == Mode::on);
  if (library().mode == Mode::automatic && !matches.empty()) {
    std::vector<Product> products;
    std::ranges::transform(matches, std::back_inserter(products), &Match::product);
    try {
      chosen = Judge::of(gpu.adapter()).choose(products, [&] { gpu.synchronize(); });
    } catch (const Error& error) {
      report(cat("DirectML is not used: ", error.what()));
    }
  }
  return chosen;
}

// Null if DirectML refuses.
std::shared_ptr<const Operator> compile(Gpu& gpu, const Product& product) {
  try {
    return gpu.create_operator(operator_spec(product));
  } catch (const Error& error) {
    report(cat("DirectML is not used for ", to_text(product), ": ", error.what()));
    return nullptr;
  }
}

// By the node that each replaces.
std::map<NodeId, Replacement> compile_chosen(Gpu& gpu, const std::vector<Match>& matches) {
  const std::vector<bool> chosen = choose(gpu, matches);
  std::map<std::string, std::shared_ptr<const Operator>> operators;
  std::map<NodeId, Replacement> replacements;
  for (size_t index = 0; index < matches.size(); ++index) {
    if (!chosen[index]) {
      continue;
    }
    const Match& match = matches[index];
    const auto [entry, is_new] = operators.try_emplace(to_text(match.product));
    if (is_new) {
      entry->second = compile(gpu, match.product);
    }
    if (entry->second) {
      replacements[match.result] = {&match, entry->second};
    }
  }
  return replacements;
}

// Nodes never change, so all that depend on a replaced one are added again. Returns the new
// number of each node.
std::vector<NodeId> rebuild(Graph& graph, const std::map<NodeId, Replacement>& replacements) {
  std::vector<NodeId> new_ids(graph.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  for (NodeId id = replacements.begin()->first; id < std::ssize(new_ids); ++id) {
    graph.set_origin_of_new_nodes(graph.origin_of(id));
    if (const auto found = replacements.find(id); found != replacements.end()) {
      const auto& [match, compiled] = found->second;
      std::vector<Value> operands;
      for (const Shape& shape : operand_shapes(match->product)) {
        operands.emplace_back(graph, new_ids[match->operands[operands.size()]], shape);
      }
      new_ids[id] = with_directml(match->product, operands, compiled).id();
    } else {
      Node node = graph[id];
      for (NodeId& operand : node.operands) {
        operand = new_ids[operand];
      }
      new_ids[id] = graph.add(std::move(node));
    }
  }
  return new_ids;
}

}  // namespace

void adopt(Gpu& gpu, Graph& graph, std::vector<Result>& results) {
  if (library().path.empty()) {
    if (library().asked_for) {
      report(cat("DirectML is not used: ", library().problem));
    }
    return;
  }
  // A timing chooses between kernels that round differently, and DirectML promises no order of
  // sums.
  if (determinism_required()) {
    return;
  }
  std::vector<Match> matches = find_matches(graph, results);
  // An operator cannot be cut into pieces that keep clear of Windows's timeout.
  const double most = plan_limits(gpu.adapter(), gpu.limits()).submit_cost * kMultiplyAddsPerByte;
  std::erase_if(matches, [&](const Match& match) { return multiply_adds(match.product) > most; });
  const std::map<NodeId, Replacement> replacements = compile_chosen(gpu, matches);
  if (replacements.empty()) {
    return;
  }
  const std::vector<NodeId> new_ids = rebuild(graph, replacements);
  for (Result& result : results) {
    result.node = new_ids[result.node];
  }
}

}  // namespace tfdml::directml
