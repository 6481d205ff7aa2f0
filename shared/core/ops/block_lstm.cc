// The LSTM ops of the former tf.contrib.rnn: one step, or a whole time-major sequence.
#include <algorithm>

#include "graph/lstm_cell.h"
#include "graph/products.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// The order of the gates in the weights: input, candidate and forget, then output.
enum class GateOrder : uint8_t { icfo, ifco };

// The inputs that all these ops have: x, cs_prev, h_prev, w, wci, wcf, wco and b.
struct Block {
  GateOrder order;
  Value x;
  Value cell;
  Value hidden;
  Value input_weights;
  Value recurrent_weights;
  Value bias;
  LstmOptions options;
  float forget_bias;

  LstmGates split(const Value& sums) const {
    const int64_t units = cell.dim(1);
    const auto gate = [&](int64_t index) { return slice_axis(sums, 1, {index * units, units}); };
    const bool forget_first = order == GateOrder::ifco;
    return {gate(0), gate(forget_first ? 1 : 2), gate(forget_first ? 2 : 1), gate(3)};
  }

  Value join(const LstmGates& gates) const {
    return order == GateOrder::ifco
               ? concat({gates.input, gates.forget, gates.candidate, gates.output}, 1)
               : concat({gates.input, gates.candidate, gates.forget, gates.output}, 1);
  }

  Value input_sums() const { return matmul(x, input_weights) + bias; }

  LstmStep step(const Value& inputs, const Value& cell_before, const Value& hidden_before) const {
    LstmGates sums = split(inputs + matmul(hidden_before, recurrent_weights));
    sums.forget = sums.forget + forget_bias;
    return lstm_step(sums, cell_before, options);
  }
};

// The sequence ops have `first` = 1, and one more axis in x.
Block read_block(const Op& op, int first, GateOrder order) {
  const Value x = op.input(first);
  const Value cell = op.input(first + 1);
  const Value weights = op.input(first + 3);
  require_rank(x, "x", 2 + first);
  require_rank(cell, "cs_prev", 2);
  const int64_t features = x.dim(-1);
  const int64_t units = cell.dim(1);
  require_shape(cell, "cs_prev", {x.dim(-2), units});
  require_shape(op.input(first + 2), "h_prev", cell.shape());
  require_shape(weights, "w", {features + units, 4 * units});
  require_shape(op.input(first + 7), "b", {4 * units});

  const auto number = [&](std::string_view name) {
    return op.has_attribute(name) ? op.attribute<float>(name) : 0;
  };
  LstmOptions options{.cell_clip = number("cell_clip")};
  if (op.attribute<bool>("use_peephole")) {
    for (const Value& peephole : op.inputs(first + 4, 3)) {
      require_shape(peephole, "each of wci, wcf and wco", {units});
    }
    options.peepholes = {op.input(first + 4), op.input(first + 5), op.input(first + 6)};
  }
  return {order,
          x,
          cell,
          op.input(first + 2),
          slice_axis(weights, 0, {0, features}),
          slice_axis(weights, 0, {features, units}),
          op.input(first + 7),
          options,
          number("forget_bias")};
}

// The ops give a step as i, cs, f, o, ci, co and h, and take it back in that order.
std::vector<Value> as_results(const LstmStep& step) {
  const auto& [input, forget, candidate, output] = step.gates;
  return {input, step.cell, forget, output, candidate, step.squashed_cell, step.hidden()};
}

LstmStep as_step(const std::vector<Value>& results) {
  return {{results[0], results[2], results[4], results[3]}, results[1], results[5]};
}

std::vector<Value> inputs_of_shape(const Op& op, int first, int count, const Shape& shape) {
  std::vector<Value> values = op.inputs(first, count);
  for (const Value& value : values) {
    require_shape(value, "each forward result and its gradient", shape);
  }
  return values;
}

// The gradients of wci, wcf and wco. The rows of the arguments may be those of many steps.
std::vector<Value> peephole_gradients(const Block& block, const LstmGates& sums,
                                      const Value& cell_before, const Value& cell) {
  if (!block.options.peepholes) {
    return std::vector<Value>(3, full(cell.graph(), 0, cell.dtype(), {cell.dim(1)}));
  }
  return {sum(sums.input * cell_before, {0}), sum(sums.forget * cell_before, {0}),
          sum(sums.output * cell, {0})};
}

Outputs one_step(Op& op) {
  const Block block = read_block(op, 0, GateOrder::icfo);
  return as_results(block.step(block.input_sums(), block.cell, block.hidden));
}

Outputs one_step_gradient(Op& op) {
  const Block block = read_block(op, 0, GateOrder::icfo);
  const std::vector<Value> given = inputs_of_shape(op, 8, 8, block.cell.shape());
  const LstmStep step = as_step(given);
  const auto [sums, cell_before] =
      lstm_step_gradient(step, block.cell, given[7], given[6], block.options);
  const std::vector<Value> peepholes = peephole_gradients(block, sums, block.cell, step.cell);
  return {cell_before, block.join(sums), peepholes[0], peepholes[1], peepholes[2]};
}

int64_t steps_to_run(Op& op, const Block& block) {
  require_rank(op.input(0), "seq_len_max", 0);
  const int64_t steps = op.integer(0);
  require(steps >= 0 && steps <= block.x.dim(0), "seq_len_max is ", steps, ", but x has shape ",
          block.x.shape());
  return steps;
}

Value at_step(const Value& sequence, int64_t step) {
  return reshape(slice_axis(sequence, 0, {step, 1}), dims_from(sequence.shape(), 1));
}

// The steps that ran, followed by zeros.
Value as_sequence(Graph& graph, std::vector<Value> steps, const Shape& shape) {
  const int64_t rows = (shape[0] - std::ssize(steps)) * shape[1];
  steps.push_back(full(graph, 0, DType::float32, {rows, shape[2]}));
  return reshape(concat(steps, 0), shape);
}

Outputs sequence(Op& op, GateOrder order) {
  const Block block = read_block(op, 1, order);
  const int64_t steps = steps_to_run(op, block);
  const Value inputs = block.input_sums();
  constexpr size_t kResults = 7;
  std::vector<std::vector<Value>> histories(kResults);
  Value cell = block.cell;
  Value hidden = block.hidden;
  for (int64_t step = 0; step < steps; ++step) {
    const std::vector<Value> results = as_results(block.step(at_step(inputs, step), cell, hidden));
    for (size_t index = 0; index < kResults; ++index) {
      histories[index].push_back(stored(results[index]));
    }
    cell = histories[1].back();
    hidden = histories.back().back();
  }
  Outputs outputs;
  for (const std::vector<Value>& history : histories) {
    outputs.values.push_back(
        as_sequence(op.graph(), history, with_dim(block.x.shape(), 2, cell.dim(1))));
  }
  return outputs;
}

Outputs sequence_gradient(Op& op, GateOrder order) {
  const Block block = read_block(op, 1, order);
  const int64_t steps = steps_to_run(op, block);
  const int64_t units = block.cell.dim(1);
  const std::vector<Value> given = inputs_of_shape(op, 9, 9, with_dim(block.x.shape(), 2, units));
  const auto after = [](const Value& initial, const Value& later) {
    return concat({expand_dims(initial, 0), later}, 0);
  };
  const Value cells_before = after(block.cell, given[1]);
  const Value hiddens_before = after(block.hidden, given[6]);

  Value cell = full_like(block.cell, 0);
  Value hidden = cell;
  std::vector<Value> sums;
  for (int64_t step = steps - 1; step >= 0; --step) {
    std::vector<Value> now;
    now.reserve(given.size());
    for (const Value& values : given) {
      now.push_back(at_step(values, step));
    }
    const LstmStepGradient found = lstm_step_gradient(
        as_step(now), at_step(cells_before, step), hidden + now[8], cell + now[7], block.options);
    sums.push_back(stored(block.join(found.sums)));
    cell = stored(found.cell_before);
    hidden = matmul(sums.back(), swap_last_axes(block.recurrent_weights));
  }
  std::ranges::reverse(sums);

  const Value all_sums = as_sequence(op.graph(), sums, with_dim(block.x.shape(), 2, 4 * units));
  const auto rows_of = [&](const Value& values) {
    return reshape(slice_axis(values, 0, {0, steps}), {steps * values.dim(1), values.dim(2)});
  };
  const Value sum_rows = rows_of(all_sums);
  const Value seen = concat({rows_of(block.x), rows_of(hiddens_before)}, 1);
  const std::vector<Value> peepholes =
      peephole_gradients(block, block.split(sum_rows), rows_of(cells_before), rows_of(given[1]));
  return {matmul(all_sums, swap_last_axes(block.input_weights)),
          cell,
          hidden,
          matmul(swap_last_axes(seen), sum_rows),
          peepholes[0],
          peepholes[1],
          peepholes[2],
          sum(sum_rows, {0})};
}

}  // namespace

void register_block_lstm_ops(OpRegistry& ops) {
  const DTypes types = {DType::float32, DType::float16};
  ops.add("LSTMBlockCell", one_step).type("T", types);
  ops.add("LSTMBlockCellGrad", one_step_gradient).type("T", types);
  const auto add = [&](const char* name, Outputs (*lower)(Op&, GateOrder), GateOrder order) {
    ops.add(name, [=](Op& op) { return lower(op, order); }).type("T", types).host({"seq_len_max"});
  };
  add("BlockLSTM", sequence, GateOrder::icfo);
  add("BlockLSTMV2", sequence, GateOrder::ifco);
  add("BlockLSTMGrad", sequence_gradient, GateOrder::icfo);
  add("BlockLSTMGradV2", sequence_gradient, GateOrder::ifco);
}

}  // namespace tfdml
