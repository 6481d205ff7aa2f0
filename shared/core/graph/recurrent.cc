#include "graph/recurrent.h"

#include <algorithm>

#include "graph/elementwise.h"
#include "graph/lstm_cell.h"
#include "graph/products.h"

namespace tfdml {
namespace {

using Parts = std::vector<Value>;

// Otherwise each step is a matrix product for the whole batch, which reads the weights once.
bool worth_looping(const Recurrence& loop) {
  constexpr int64_t kMaxWeightReads = 1 << 23;
  return !is_plain(loop.cell) && loop.units <= kMaxLoopedUnits &&
         loop.batch * loop.units * loop.units <= kMaxWeightReads;
}

// Step `step` of [batch, steps, count * units], as `count` values of [batch, units].
Parts parts_at(const Value& sequence, int64_t step, int64_t count) {
  const int64_t batch = sequence.dim(0);
  const int64_t units = sequence.size() / (batch * sequence.dim(1) * count);
  const Value whole = reshape(sequence, {batch, sequence.dim(1), count, units});
  Parts parts;
  for (int64_t part = 0; part < count; ++part) {
    parts.push_back(reshape(recurrent_slice(whole, {step, 1}, {part, 1}), {batch, units}));
  }
  return parts;
}

Value as_entry(const Parts& parts) {
  const Value& first = parts.front();
  return reshape(concat(parts, 1), {first.dim(0), 1, std::ssize(parts), first.dim(1)});
}

Value is_running(const RecurrentLayer& layer, int64_t step) {
  return expand_dims(layer.lengths, 1) > static_cast<double>(step);
}

Parts advance(Cell cell, const Parts& inputs, const Parts& recurrent, const Parts& before,
              const Value& candidate_bias) {
  const auto total = [&](size_t gate) { return inputs[gate] + recurrent[gate]; };
  if (is_plain(cell)) {
    return {cell == Cell::relu ? maximum(total(0), 0) : tanh(total(0))};
  }
  if (cell == Cell::lstm) {
    const LstmStep step = lstm_step({total(0), total(1), total(2), total(3)}, before.back());
    const auto& [input, forget, candidate, output] = step.gates;
    return {step.hidden(), input, forget, candidate, output, step.cell};
  }
  const Value reset = sigmoid(total(0));
  const Value update = sigmoid(total(1));
  const Value term = recurrent[2] + candidate_bias;
  const Value candidate = tanh(inputs[2] + reset * term);
  return {update * before.front() + (1 - update) * candidate, reset, update, candidate, term};
}

Value forward_by_steps(const RecurrentLayer& layer, const Value& inputs, const Value& hidden,
                       const Value& extra) {
  const int64_t gates = gate_count(layer.cell);
  const Value weights = swap_last_axes(layer.weights);
  Parts state(saved_parts(layer.cell), full_like(hidden, 0));
  state.front() = hidden;
  if (layer.cell == Cell::lstm) {
    state.back() = extra;
  }
  std::vector<Value> entries = {as_entry(state)};
  for (int64_t step = 0; step < inputs.dim(1); ++step) {
    const Parts recurrent = parts_at(expand_dims(matmul(state.front(), weights), 1), 0, gates);
    Parts next = advance(layer.cell, parts_at(inputs, step, gates), recurrent, state, extra);
    next.front() = select(is_running(layer, step), next.front(), state.front());
    next.back() = select(is_running(layer, step), next.back(), state.back());
    for (size_t part = 0; part < next.size(); ++part) {
      state[part] = stored(next[part]);
    }
    entries.push_back(as_entry(state));
  }
  return concat(entries, 1);
}

// One step's gate gradients, and what reaches the step before without passing the weights.
struct Retreat {
  Parts gates;
  Value hidden;
  Value cell;
};

Retreat retreat(Cell kind, const Parts& parts, const Parts& before, const Value& hidden,
                const Value& cell) {
  if (is_plain(kind)) {
    const Value total =
        kind == Cell::relu ? select(parts[0] > 0, hidden, 0) : hidden * tanh_slope(parts[0]);
    return {{total}, full_like(hidden, 0), cell};
  }
  if (kind == Cell::lstm) {
    const LstmStep step{{parts[1], parts[2], parts[3], parts[4]}, parts[5], tanh(parts[5])};
    const auto [sums, cell_before] = lstm_step_gradient(step, before[5], hidden, cell);
    return {
        {sums.input, sums.forget, sums.candidate, sums.output}, full_like(hidden, 0), cell_before};
  }
  const Value candidate = hidden * (1 - parts[2]) * tanh_slope(parts[3]);
  const Value reset = candidate * parts[4] * sigmoid_slope(parts[1]);
  const Value update = hidden * (before[0] - parts[3]) * sigmoid_slope(parts[2]);
  return {{reset, update, candidate, reset, update, candidate * parts[1]}, hidden * parts[2], cell};
}

Value backward_by_steps(const RecurrentLayer& layer, const Value& saved, const Value& outputs,
                        Value hidden, Value cell) {
  const int64_t count = saved_parts(layer.cell);
  std::vector<Value> entries;
  for (int64_t step = outputs.dim(1) - 1; step >= 0; --step) {
    const Value running = is_running(layer, step);
    Retreat result =
        retreat(layer.cell, parts_at(saved, step + 1, count), parts_at(saved, step, count),
                hidden + parts_at(outputs, step, 1)[0], cell);
    for (Value& gate : result.gates) {
      gate = stored(select(running, gate, 0));
    }
    const Parts recurrent(result.gates.end() - gate_count(layer.cell), result.gates.end());
    const Value passed = matmul(concat(recurrent, 1), layer.weights);
    hidden = stored(select(running, result.hidden + passed, hidden));
    cell = stored(select(running, result.cell, cell));
    entries.push_back(as_entry(result.gates));
  }
  Parts initial(gradient_parts(layer.cell), full_like(hidden, 0));
  initial[0] = hidden;
  if (layer.cell == Cell::lstm) {
    initial[1] = cell;
  }
  entries.push_back(as_entry(initial));
  std::ranges::reverse(entries);
  return concat(entries, 1);
}

// One group does all of a sequence's steps, and must end well within Windows's timeout. lavapipe
// also ends a shader's loops after 65,535 turns in all.
constexpr int64_t kMaxLoopedSteps = 512;

// The layer as it applies to a stretch of its steps.
RecurrentLayer during(RecurrentLayer layer, Range steps) {
  const Value remaining = maximum(layer.lengths - static_cast<double>(steps.start), 0);
  layer.lengths = minimum(remaining, static_cast<double>(steps.count));
  return layer;
}

// The later half's entry 0 only says how it joins the earlier half.
Value joined(const Value& earlier, const Value& later) {
  return concat({earlier, slice_axis(later, 1, {1, later.dim(1) - 1})}, 1);
}

Value forward_in_halves(const RecurrentLayer& layer, const Value& inputs, const Value& hidden,
                        const Value& extra) {
  const Range first{0, inputs.dim(1) / 2};
  const Range second{first.count, inputs.dim(1) - first.count};
  const Value earlier =
      recurrent_forward(during(layer, first), slice_axis(inputs, 1, first), hidden, extra);
  const Value cell =
      layer.cell == Cell::lstm ? recurrent_part(earlier, first.count, earlier.dim(2) - 1) : extra;
  return joined(earlier, recurrent_forward(during(layer, second), slice_axis(inputs, 1, second),
                                           recurrent_part(earlier, first.count, 0), cell));
}

Value backward_in_halves(const RecurrentLayer& layer, const Value& saved, const Value& outputs,
                         const Value& hidden, const Value& cell) {
  const auto half = [&](Range steps, const Value& last_hidden, const Value& last_cell) {
    return recurrent_backward(during(layer, steps),
                              slice_axis(saved, 1, {steps.start, steps.count + 1}),
                              slice_axis(outputs, 1, steps), last_hidden, last_cell);
  };
  const int64_t middle = outputs.dim(1) / 2;
  const Value later = half({middle, outputs.dim(1) - middle}, hidden, cell);
  const Value middle_cell = layer.cell == Cell::lstm ? recurrent_part(later, 0, 1) : cell;
  return joined(half({0, middle}, recurrent_part(later, 0, 0), middle_cell), later);
}

}  // namespace

Value recurrent_forward(const RecurrentLayer& layer, const Value& inputs, const Value& hidden,
                        const Value& extra) {
  const Recurrence loop{layer.cell, false, inputs.dim(0), inputs.dim(1), hidden.dim(1)};
  if (!worth_looping(loop)) {
    return forward_by_steps(layer, inputs, hidden, extra);
  }
  if (loop.steps > kMaxLoopedSteps) {
    return forward_in_halves(layer, inputs, hidden, extra);
  }
  return make_value(inputs.graph(), loop, DType::float32,
                    {loop.batch, loop.steps + 1, saved_parts(layer.cell), loop.units},
                    {stored(swap_last_axes(layer.weights)), layer.lengths, inputs, hidden, extra});
}

Value recurrent_backward(const RecurrentLayer& layer, const Value& saved, const Value& outputs,
                         const Value& hidden, const Value& cell) {
  const Recurrence loop{layer.cell, true, outputs.dim(0), outputs.dim(1), hidden.dim(1)};
  if (!worth_looping(loop)) {
    return backward_by_steps(layer, saved, outputs, hidden, cell);
  }
  if (loop.steps > kMaxLoopedSteps) {
    return backward_in_halves(layer, saved, outputs, hidden, cell);
  }
  return make_value(saved.graph(), loop, DType::float32,
                    {loop.batch, loop.steps + 1, gradient_parts(layer.cell), loop.units},
                    {stored(layer.weights), layer.lengths, outputs, hidden, cell, saved});
}

Value recurrent_slice(const Value& result, Range entries, Range parts) {
  const Value piece = slice(result, {{0, result.dim(0)}, entries, parts, {0, result.dim(3)}});
  return reshape(piece, {result.dim(0), entries.count, parts.count * result.dim(3)});
}

Value recurrent_part(const Value& result, int64_t entry, int64_t part) {
  return reshape(recurrent_slice(result, {entry, 1}, {part, 1}), {result.dim(0), result.dim(3)});
}

}  // namespace tfdml
