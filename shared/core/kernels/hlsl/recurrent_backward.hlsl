// The backward loop of an LSTM or a GRU. graph/recurrent.cc has the same cells as separate steps.

SCALAR_LOADER(saved_at, load_saved)

// The part that a step's gradient needs from the step before: the LSTM's cell, the GRU's output.
#define CARRIED_PART (LSTM ? 5 : 0)

void save(uint sequence, uint entry, uint unit, float gradients[GRADIENT_PARTS]) {
  [unroll] for (uint part = 0; part < GRADIENT_PARTS; ++part) {
    put(part_index(sequence, entry, GRADIENT_PARTS, part, unit), gradients[part]);
  }
}

// Leaves in `hidden` and `cell` what reaches the step before without passing the weights.
void retreat(float parts[SAVED_PARTS], float carried, inout float hidden, inout float cell,
             out float gradients[GRADIENT_PARTS]) {
#if LSTM
  float squashed = hyperbolic_tangent(parts[5]);
  cell += hidden * parts[4] * (1 - squashed * squashed);
  gradients[0] = cell * parts[3] * parts[1] * (1 - parts[1]);
  gradients[1] = cell * carried * parts[2] * (1 - parts[2]);
  gradients[2] = cell * parts[1] * (1 - parts[3] * parts[3]);
  gradients[3] = hidden * squashed * parts[4] * (1 - parts[4]);
  cell *= parts[2];
  hidden = 0;
#else
  float candidate = hidden * (1 - parts[2]) * (1 - parts[3] * parts[3]);
  gradients[0] = candidate * parts[4] * parts[1] * (1 - parts[1]);
  gradients[1] = hidden * (carried - parts[3]) * parts[2] * (1 - parts[2]);
  gradients[2] = candidate;
  gradients[3] = gradients[0];
  gradients[4] = gradients[1];
  gradients[5] = candidate * parts[1];
  hidden *= parts[2];
#endif
}

// What the gradient of one step reads.
struct Step {
  float parts[SAVED_PARTS];
  float carried;
  float output_gradient;
};

Step read_step(uint sequence, uint step_index, uint unit) {
  Step result;
  [unroll] for (uint part = 0; part < SAVED_PARTS; ++part) {
    result.parts[part] = saved_at(part_index(sequence, step_index + 1, SAVED_PARTS, part, unit));
  }
  result.carried = saved_at(part_index(sequence, step_index, SAVED_PARTS, CARRIED_PART, unit));
  result.output_gradient = sequence_at((sequence * STEPS + step_index) * UNITS + unit);
  return result;
}

void run(uint sequence, uint thread) {
  bool has_unit = thread < UNITS;
  uint unit = has_unit ? thread : 0;
  uint steps = length_of(sequence);
  float hidden = hidden_at(sequence * UNITS + unit);
  float cell = extra_at(sequence * UNITS + unit);

  float zeros[GRADIENT_PARTS] = (float[GRADIENT_PARTS])0;
  uint entry;
  for (entry = STEPS; has_unit && entry > steps; --entry) {
    save(sequence, entry, unit, zeros);
  }

  Step current = read_step(sequence, max(steps, 1) - 1, unit);
  for (entry = steps; entry > 0; --entry) {
    if (has_unit) {
      float gradients[GRADIENT_PARTS];
      hidden += current.output_gradient;
      retreat(current.parts, current.carried, hidden, cell, gradients);
      // Asked for now, the next step's values arrive during the product.
      current = read_step(sequence, max(entry, 2) - 2, unit);
      save(sequence, entry, unit, gradients);
      [unroll] for (uint gate = 0; gate < GATES; ++gate) {
        factors[gate * UNITS + unit] = gradients[GRADIENT_PARTS - GATES + gate];
      }
    }
    multiply_by_weights(thread);
    if (has_unit) {
      hidden += product_at(unit);
    }
  }

  if (has_unit) {
    zeros[0] = hidden;
    zeros[1] = cell;
    save(sequence, 0, unit, zeros);
  }
}
