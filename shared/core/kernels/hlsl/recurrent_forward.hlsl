// The forward loop of an LSTM or a GRU. graph/recurrent.cc has the same cells as separate steps.

void save(uint sequence, uint entry, uint unit, float parts[SAVED_PARTS]) {
  [unroll] for (uint part = 0; part < SAVED_PARTS; ++part) {
    put(part_index(sequence, entry, SAVED_PARTS, part, unit), parts[part]);
  }
}

void advance(uint unit, float inputs[GATES], float candidate_bias, inout float parts[SAVED_PARTS]) {
  float recurrent[GATES];
  [unroll] for (uint gate = 0; gate < GATES; ++gate) {
    recurrent[gate] = product_at(gate * UNITS + unit);
  }
  parts[1] = sigmoid(inputs[0] + recurrent[0]);
  parts[2] = sigmoid(inputs[1] + recurrent[1]);
#if LSTM
  parts[3] = hyperbolic_tangent(inputs[2] + recurrent[2]);
  parts[4] = sigmoid(inputs[3] + recurrent[3]);
  parts[5] = parts[2] * parts[5] + parts[1] * parts[3];
  parts[0] = parts[4] * hyperbolic_tangent(parts[5]);
#else
  parts[4] = recurrent[2] + candidate_bias;
  parts[3] = hyperbolic_tangent(inputs[2] + parts[1] * parts[4]);
  parts[0] = parts[2] * parts[0] + (1 - parts[2]) * parts[3];
#endif
}

void run(uint sequence, uint thread) {
  bool has_unit = thread < UNITS;
  uint unit = has_unit ? thread : 0;
  uint steps = length_of(sequence);

  float parts[SAVED_PARTS] = (float[SAVED_PARTS])0;
  parts[0] = hidden_at(sequence * UNITS + unit);
#if LSTM
  parts[5] = extra_at(sequence * UNITS + unit);
  float candidate_bias = 0;
#else
  float candidate_bias = extra_at(unit);
#endif

  uint entry;
  for (entry = 0; entry < steps; ++entry) {
    float inputs[GATES] = (float[GATES])0;
    if (has_unit) {
      [unroll] for (uint gate = 0; gate < GATES; ++gate) {
        inputs[gate] = sequence_at(((sequence * STEPS + entry) * GATES + gate) * UNITS + unit);
      }
      save(sequence, entry, unit, parts);
      factors[unit] = parts[0];
    }
    multiply_by_weights(thread);
    if (has_unit) {
      advance(unit, inputs, candidate_bias, parts);
    }
  }
  for (entry = steps; has_unit && entry <= STEPS; ++entry) {
    save(sequence, entry, unit, parts);
  }
}
