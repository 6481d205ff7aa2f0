#include "graph/lstm_cell.h"

#include "graph/elementwise.h"

namespace tfdml {
namespace {

// `total`, plus `x` through one of the peepholes if there are any.
Value with_peephole(const LstmOptions& options, Value Peepholes::* weights, const Value& total,
                    const Value& x) {
  return options.peepholes ? total + x * (*options.peepholes).*weights : total;
}

}  // namespace

Value LstmStep::hidden() const {
  return gates.output * squashed_cell;
}

LstmStep lstm_step(const LstmGates& sums, const Value& cell_before, const LstmOptions& options) {
  const Value input = sigmoid(with_peephole(options, &Peepholes::input, sums.input, cell_before));
  const Value forget =
      sigmoid(with_peephole(options, &Peepholes::forget, sums.forget, cell_before));
  const Value candidate = tanh(sums.candidate);
  Value cell = forget * cell_before + input * candidate;
  if (options.cell_clip > 0) {
    cell = maximum(minimum(cell, options.cell_clip), -options.cell_clip);
  }
  const Value output = sigmoid(with_peephole(options, &Peepholes::output, sums.output, cell));
  return {{input, forget, candidate, output}, cell, tanh(cell)};
}

LstmStepGradient lstm_step_gradient(const LstmStep& step, const Value& cell_before,
                                    const Value& hidden, const Value& cell,
                                    const LstmOptions& options) {
  const LstmGates& gates = step.gates;
  const Value output = hidden * step.squashed_cell * sigmoid_slope(gates.output);
  const Value direct = cell + hidden * gates.output * tanh_slope(step.squashed_cell);
  const Value total = with_peephole(options, &Peepholes::output, direct, output);
  const Value input = total * gates.candidate * sigmoid_slope(gates.input);
  const Value forget = total * cell_before * sigmoid_slope(gates.forget);
  const Value candidate = total * gates.input * tanh_slope(gates.candidate);

  Value before = with_peephole(options, &Peepholes::input, total * gates.forget, input);
  before = with_peephole(options, &Peepholes::forget, before, forget);
  return {{input, forget, candidate, output}, before};
}

Value sigmoid_slope(const Value& y) {
  return y * (1 - y);
}

Value tanh_slope(const Value& y) {
  return 1 - y * y;
}

}  // namespace tfdml
