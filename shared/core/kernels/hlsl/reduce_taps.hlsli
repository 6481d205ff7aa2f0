// The terms of a depthwise filter's gradient: one line per tap and channel, over output pixels.
Values identity() {
  return (Values)0;
}

Values combine(Values a, Values b) {
  a.v0 += b.v0;
  return a;
}

void line_terms(uint tap, uint pixel, uint channel, out Values values[TERMS]) {
  uint source;
  bool inside = input_under_tap(output_pixel(pixel), split(tap, COLUMNS_TAPS), source);
  float inputs[TERMS];
  float gradients[TERMS];
  load_input(inside ? source * INNER + channel : 0, inputs);
  load_gradient(pixel * INNER + channel, gradients);
  [unroll] for (uint k = 0; k < TERMS; ++k) {
    values[k].v0 = inside ? inputs[k] * gradients[k] : 0;
  }
}

