// One direction of one layer of a CudnnRNN op. Sequences are [batch, steps, features] and states
// [batch, units].
#pragma once

#include "graph/recurrent.h"
#include "ops/recurrent_params.h"

namespace tfdml {

struct SweepState {
  Value hidden;
  Value cell;  // Only an LSTM looks at it.
};

struct SweepGradients {
  Value sequence;
  SweepState initial;
  SweepWeights weights;
};

class Sweep {
 public:
  // `lengths` is int32 [batch]. A reversed sweep starts at the last step within each length.
  Sweep(Cell cell, const SweepWeights& weights, const Value& lengths, bool reversed);

  // Gives all that the other functions need, laid out as graph/recurrent.h says.
  Value run(const Value& sequence, const SweepState& initial) const;
  // Steps beyond a sequence's length are zero.
  Value outputs(const Value& saved) const;
  SweepState final_state(const Value& saved) const;

  // `outputs` and `final` are the gradients of those two results.
  SweepGradients gradients(const Value& sequence, const Value& saved, const Value& outputs,
                           const SweepState& final) const;

 private:
  // To or from the order in which this sweep visits the steps.
  Value reordered(const Value& sequence) const;

  SweepWeights weights_;
  RecurrentLayer layer_;
  bool reversed_;
};

}  // namespace tfdml
