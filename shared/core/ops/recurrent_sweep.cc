#include "ops/recurrent_sweep.h"

#include "graph/products.h"
#include "ops/indexing.h"

namespace tfdml {
namespace {

Value by_row(const Value& sequence) {
  return reshape(sequence, {sequence.dim(0) * sequence.dim(1), sequence.dim(2)});
}

}  // namespace

Sweep::Sweep(Cell cell, const SweepWeights& weights, const Value& lengths, bool reversed)
    : weights_(weights), layer_{cell, weights.recurrent, lengths}, reversed_(reversed) {}

Value Sweep::reordered(const Value& sequence) const {
  if (!reversed_) {
    return sequence;
  }
  const Value step = iota(sequence.graph(), sequence.dim(1));
  const Value length =
      minimum(expand_dims(layer_.lengths, 1), static_cast<double>(sequence.dim(1)));
  return gather_in_batches(sequence, select(step < length, length - 1 - step, step), 1, 1);
}

Value Sweep::run(const Value& sequence, const SweepState& initial) const {
  const int64_t units = initial.hidden.dim(1);
  Value recurrent_bias = weights_.recurrent_bias;
  Value extra = initial.cell;
  if (layer_.cell == Cell::gru) {
    // The candidate takes its recurrent bias before the reset gate, so that one stays apart.
    const Value position = iota(sequence.graph(), recurrent_bias.size());
    extra = slice_axis(recurrent_bias, 0, {2 * units, units});
    recurrent_bias = select(position < static_cast<double>(2 * units), recurrent_bias, 0);
  }
  const Value inputs = matmul(reordered(sequence), swap_last_axes(weights_.input)) +
                       (weights_.input_bias + recurrent_bias);
  return recurrent_forward(layer_, inputs, initial.hidden, extra);
}

Value Sweep::outputs(const Value& saved) const {
  const int64_t steps = saved.dim(1) - 1;
  const Value running =
      expand_dims(iota(saved.graph(), steps), 1) < reshape(layer_.lengths, {saved.dim(0), 1, 1});
  return reordered(select(running, recurrent_slice(saved, {1, steps}, {0, 1}), 0));
}

SweepState Sweep::final_state(const Value& saved) const {
  const int64_t last = saved.dim(1) - 1;
  return {recurrent_part(saved, last, 0), recurrent_part(saved, last, saved.dim(2) - 1)};
}

SweepGradients Sweep::gradients(const Value& sequence, const Value& saved, const Value& outputs,
                                const SweepState& final) const {
  const int64_t steps = sequence.dim(1);
  const int64_t gates = gate_count(layer_.cell);
  const Value result =
      recurrent_backward(layer_, saved, reordered(outputs), final.hidden, final.cell);
  const auto gates_from = [&](int64_t part) {
    return by_row(recurrent_slice(result, {1, steps}, {part, gates}));
  };
  const Value input_side = gates_from(0);
  const Value recurrent_side = gates_from(result.dim(2) - gates);
  const Value earlier_outputs = by_row(recurrent_slice(saved, {0, steps}, {0, 1}));
  return {.sequence = reordered(reshape(matmul(input_side, weights_.input), sequence.shape())),
          .initial = {recurrent_part(result, 0, 0),
                      recurrent_part(result, 0, layer_.cell == Cell::lstm ? 1 : 0)},
          .weights = {matmul(swap_last_axes(input_side), by_row(reordered(sequence))),
                      matmul(swap_last_axes(recurrent_side), earlier_outputs), sum(input_side, {0}),
                      sum(recurrent_side, {0})}};
}

}  // namespace tfdml
