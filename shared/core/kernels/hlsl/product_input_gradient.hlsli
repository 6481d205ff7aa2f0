// A convolution's input gradient, for product.hlsl. Input pixels that lie a stride apart are reached
// through the same taps. Each such phase is a product of its own, so no term is spent on a zero.

// Along one axis, the phase's tap j is first_tap + j * period, and it joins the phase's pixel p to
// output position p + first_output - j * output_step.
struct Phase {
  uint start;
  uint first_tap;
  uint taps;
  uint first_output;
  uint output_step;
};

Phase phase_of(uint start, uint taps, uint stride, uint dilation, uint pad, uint period) {
  Phase phase = {start, 0, 0, 0, period * dilation / stride};
  for (uint tap = 0; tap < min(period, taps); ++tap) {
    // Adding whole strides keeps the distance from going negative.
    uint distance = start + pad + tap * dilation * (stride - 1);
    if (distance % stride == 0) {
      phase.first_tap = tap;
      phase.taps = (taps - tap + period - 1) / period;
      phase.first_output = distance / stride - tap * dilation;
    }
  }
  return phase;
}

struct Task {
  uint terms;
  uint channel_group;
  Phase rows;
  Phase columns;
  float per_column_taps;
};

Task task_of(uint product) {
  uint2 phase_and_group = split(product, GROUPS);
  uint2 starts = split(phase_and_group.x, COLUMNS_STRIDE);
  Task task;
  task.channel_group = phase_and_group.y;
  task.rows = phase_of(starts.x, ROWS_TAPS.value, ROWS_STRIDE.value, ROWS_DILATION, ROWS_PAD,
                       ROWS_TAP_PERIOD);
  task.columns = phase_of(starts.y, COLUMNS_TAPS.value, COLUMNS_STRIDE.value, COLUMNS_DILATION,
                          COLUMNS_PAD, COLUMNS_TAP_PERIOD);
  task.terms = task.rows.taps * task.columns.taps * GROUP_OUTPUTS.value;
  task.per_column_taps = 1.0 / max(task.columns.taps, 1);
  return task;
}

// The phase's tap row in x, its tap column in y and the output channel in z.
uint3 term_at(Task task, uint k) {
  uint2 tap_and_channel = split(k, GROUP_OUTPUTS);
  uint row = uint((tap_and_channel.x + 0.5) * task.per_column_taps);
  return uint3(row, tap_and_channel.x - row * task.columns.taps,
               task.channel_group * GROUP_OUTPUTS.value + tap_and_channel.y);
}

bool locate_a(Task task, uint m, uint k, out uint i) {
  Pixel pixel = pixel_at(m, ROWS_PER_PHASE, COLUMNS_PER_PHASE);
  uint3 term = term_at(task, k);
  uint row = pixel.row + task.rows.first_output - term.x * task.rows.output_step;
  uint column = pixel.column + task.columns.first_output - term.y * task.columns.output_step;
  uint output;
  bool inside = output_index(pixel.image, row, column, output);
  i = output * OUTPUT_CHANNELS + term.z;
  return inside;
}

uint locate_b(Task task, uint n, uint k) {
  uint3 term = term_at(task, k);
  uint row = task.rows.first_tap + term.x * ROWS_TAP_PERIOD;
  uint column = task.columns.first_tap + term.y * COLUMNS_TAP_PERIOD;
  return ((row * COLUMNS_TAPS.value + column) * N + n) * OUTPUT_CHANNELS + term.z;
}

bool locate_row(Task task, uint m, out uint i) {
  Pixel pixel = pixel_at(m, ROWS_PER_PHASE, COLUMNS_PER_PHASE);
  uint input;
  bool inside = input_index(pixel.image, pixel.row * ROWS_STRIDE.value + task.rows.start,
                            pixel.column * COLUMNS_STRIDE.value + task.columns.start, input);
  i = input * INPUT_CHANNELS + task.channel_group * N;
  return inside;
}

