#include "graph/interpreter.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "graph/reduction.h"
#include "graph/scalar_math.h"

namespace tfdml {
namespace {

class Interpreter {
 public:
  Interpreter(const Node& node, const std::vector<const Elements*>& operands)
      : node_(node), operands_(operands) {}

  Elements operator()(const Splat& splat) const { return Elements(node_.size, splat.value); }
  Elements operator()(const Literal& literal) const { return literal.values; }
  Elements operator()(const Copy& /*copy*/) const { return operand(0); }

  Elements operator()(const Iota& /*iota*/) const {
    return generate([](int64_t i) { return static_cast<Scalar>(i); });
  }

  Elements operator()(const Elementwise& elementwise) const {
    return generate([&](int64_t i) {
      std::array<Scalar, 3> scalars{};
      for (size_t k = 0; k < operands_.size(); ++k) {
        scalars.at(k) = operand(k)[i];
      }
      return compute_scalar(elementwise.op, elementwise.operand_dtype, node_.dtype, scalars);
    });
  }

  Elements operator()(const View& view) const {
    return generate([&](int64_t i) {
      int64_t position = view.offset;
      for (size_t axis = view.sizes.size(); axis-- > 0;) {
        position += i % view.sizes[axis] * view.strides[axis];
        i /= view.sizes[axis];
      }
      return operand(0)[position];
    });
  }

  Elements operator()(const Pad& pad) const {
    Elements result(node_.size, operand(1).front());
    for (size_t i = 0; i < operand(0).size(); ++i) {
      auto rest = static_cast<int64_t>(i);
      int64_t position = 0;
      int64_t stride = 1;
      for (auto axis = pad.axes.rbegin(); axis != pad.axes.rend(); ++axis) {
        position += (axis->before + rest % axis->source * axis->step) * stride;
        rest /= axis->source;
        stride *= axis->padded;
      }
      result[position] = operand(0)[i];
    }
    return result;
  }

  Elements operator()(const Gather& gather) const {
    const Lines& source = gather.source;
    const auto count = static_cast<int64_t>(operand(1).size());
    return generate([&](int64_t i) {
      const auto row = static_cast<int64_t>(operand(1)[i / source.inner % count]);
      const int64_t outer = i / source.inner / count;
      const int64_t position = (outer * source.length + row) * source.inner + i % source.inner;
      return row >= 0 && row < source.length ? operand(0)[position] : 0;
    });
  }

  Elements operator()(const Reduce& reduce) const {
    const Lines& lines = reduce.lines;
    Elements result(node_.size, identity_of(reduce.reducer, node_.dtype));
    for (int64_t i = 0; i < std::ssize(operand(0)); ++i) {
      // A split reduction is right if its first piece holds the whole line.
      const int64_t outer = i / lines.inner / lines.length;
      Scalar& total = result[outer * reduce.splits * lines.inner + i % lines.inner];
      total = combine(reduce.reducer, total, operand(0)[i]);
    }
    return result;
  }

  Elements operator()(const Scan& scan) const {
    Elements result = operand(0);
    for (int64_t i = 0; i < node_.size; ++i) {
      if (i / scan.lines.inner % scan.lines.length != 0) {
        result[i] = combine(scan.reducer, result[i - scan.lines.inner], result[i]);
      }
    }
    return result;
  }

  Elements operator()(const Scatter& scatter) const {
    Elements result = operand(0);
    for (int64_t i = 0; i < std::ssize(operand(2)); ++i) {
      const auto row = static_cast<int64_t>(operand(1)[i / scatter.width]);
      if (row >= 0 && row < scatter.rows) {
        Scalar& total = result[row * scatter.width + i % scatter.width];
        const Scalar update = operand(2)[i];
        total = scatter.overwrites ? from_bits(update) : combine(scatter.reducer, total, update);
      }
    }
    return result;
  }

  template <typename DeviceOnly>
  Elements operator()(const DeviceOnly& /*primitive*/) const {
    fail(ErrorCode::unimplemented, "a shape or an axis depends on work that needs the device");
  }

 private:
  const Elements& operand(size_t index) const { return *operands_[index]; }

  template <typename Element>
  Elements generate(const Element& element) const {
    Elements result(node_.size);
    for (int64_t i = 0; i < node_.size; ++i) {
      result[i] = element(i);
    }
    return result;
  }

  Scalar from_bits(Scalar bits) const {
    const DType bits_dtype = unsigned_of_width(byte_width(node_.dtype));
    return compute_scalar(ScalarOp::bitcast, bits_dtype, node_.dtype, {bits});
  }

  Scalar combine(Reducer reducer, Scalar a, Scalar b) const {
    return compute_scalar(scalar_op_of(reducer), node_.dtype, node_.dtype, {a, b});
  }

  const Node& node_;
  const std::vector<const Elements*>& operands_;
};

}  // namespace

bool interpretable(const Node& node) {
  if (const auto* scatter = node.as<Scatter>()) {
    return !scatter->into_variable;
  }
  return node.is<Splat, Literal, Copy, Iota, Elementwise, View, Pad, Gather, Reduce, Scan>();
}

Elements interpret(const Node& node, const std::vector<const Elements*>& operands) {
  return std::visit(Interpreter(node, operands), node.primitive);
}

std::vector<NodeId> ancestry(const Graph& graph, NodeId target) {
  std::set<NodeId> found = {target};
  std::vector<NodeId> pending = {target};
  while (!pending.empty()) {
    const Node& node = graph[pending.back()];
    pending.pop_back();
    for (const NodeId operand : node.operands) {
      if (found.insert(operand).second) {
        pending.push_back(operand);
      }
    }
  }
  return {found.begin(), found.end()};
}

Elements interpret(const Graph& graph, const std::vector<NodeId>& nodes,
                   const std::function<Elements(const Node&)>& read_input) {
  std::unordered_map<NodeId, Elements> results;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    std::vector<const Elements*> operands;
    operands.reserve(node.operands.size());
    for (const NodeId operand : node.operands) {
      operands.push_back(&results.at(operand));
    }
    results[id] = node.is<Input>() ? read_input(node) : interpret(node, operands);
  }
  return std::move(results.at(nodes.back()));
}

}  // namespace tfdml
