// One direction of one recurrent layer, in float32. The gates are input, forget, candidate and
// output for an LSTM; reset, update and candidate for a GRU, which resets after the product. A
// plain cell has one sum, and saves only its output.
//
// The forward pass saves [batch, steps + 1, parts, units]. Entry 0 is the initial state, and past
// its length a sequence keeps its last state. The parts are the output, the gates, and then the
// LSTM's cell or the GRU's recurrent term of the candidate.
//
// The backward pass gives [batch, steps + 1, parts, units] too. Entry t + 1 holds the gradients of
// step t's gate sums: for a GRU first on the input side, then on the recurrent side. Entry 0 holds
// the gradients of the initial output and cell.
#pragma once

#include "graph/movement.h"
#include "graph/value.h"

namespace tfdml {

// The looping kernel reads all weights once per sequence and step, which pays only while they are
// few.
constexpr int64_t kMaxLoopedUnits = 256;

constexpr bool is_plain(Cell cell) {
  return cell == Cell::relu || cell == Cell::tanh;
}

constexpr int64_t gate_count(Cell cell) {
  if (is_plain(cell)) {
    return 1;
  }
  return cell == Cell::lstm ? 4 : 3;
}

constexpr int64_t saved_parts(Cell cell) {
  return is_plain(cell) ? 1 : gate_count(cell) + 2;
}

constexpr int64_t gradient_parts(Cell cell) {
  return gate_count(cell) * (cell == Cell::gru ? 2 : 1);
}

struct RecurrentLayer {
  Cell cell;
  Value weights;  // [gates * units, units], applied to the previous output.
  Value lengths;  // int32 [batch].
};

// `inputs` is [batch, steps, gates * units], with the biases added. `extra` is an LSTM's initial
// cell, or the [units] recurrent bias of a GRU's candidate. Plain cells ignore it.
Value recurrent_forward(const RecurrentLayer& layer, const Value& inputs, const Value& hidden,
                        const Value& extra);

// The gradients are those of each step's output, the last output and the last cell.
Value recurrent_backward(const RecurrentLayer& layer, const Value& saved, const Value& outputs,
                         const Value& hidden, const Value& cell);

// Of either pass's result: [batch, entries.count, parts.count * units].
Value recurrent_slice(const Value& result, Range entries, Range parts);
// Likewise one part of one entry: [batch, units].
Value recurrent_part(const Value& result, int64_t entry, int64_t part);

}  // namespace tfdml
