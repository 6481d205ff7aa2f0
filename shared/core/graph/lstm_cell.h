// The formulas of one LSTM step. Gates and states are [batch, units].
#pragma once

#include <optional>

#include "graph/value.h"

namespace tfdml {

// The gates' sums, their values after the activations, or the gradients of their sums.
struct LstmGates {
  Value input;
  Value forget;
  Value candidate;
  Value output;
};

// Weights of shape [units], by which the gates see the cell.
struct Peepholes {
  Value input;
  Value forget;
  Value output;
};

struct LstmOptions {
  std::optional<Peepholes> peepholes;
  float cell_clip = 0;  // Only a positive number clips. Gradients take no notice of it.
};

struct LstmStep {
  LstmGates gates;
  Value cell;
  Value squashed_cell;

  Value hidden() const;
};

LstmStep lstm_step(const LstmGates& sums, const Value& cell_before,
                   const LstmOptions& options = {});

struct LstmStepGradient {
  LstmGates sums;
  Value cell_before;
};

// `hidden` and `cell` are the gradients of the step's two results.
LstmStepGradient lstm_step_gradient(const LstmStep& step, const Value& cell_before,
                                    const Value& hidden, const Value& cell,
                                    const LstmOptions& options = {});

// The derivatives of the two activations, from their results.
Value sigmoid_slope(const Value& y);
Value tanh_slope(const Value& y);

}  // namespace tfdml
