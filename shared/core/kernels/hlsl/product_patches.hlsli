// A convolution or its filter gradient, for product.hlsl. A is the matrix of image patches, which is
// never stored: a row for each output pixel and a column for each tap and channel. The gradient
// uses its transpose. Each group of channels is a product of its own.
struct Task {
  uint terms;
  uint channel_group;
};

Task task_of(uint product) {
  Task task = {K, product};
  return task;
}

bool locate_a(Task task, uint m, uint k, out uint i) {
  uint2 tap_and_channel = split(FORWARD ? k : m, GROUP_INPUTS);
  uint pixel;
  bool inside = input_under_tap(output_pixel(FORWARD ? m : k),
                                split(tap_and_channel.x, COLUMNS_TAPS), pixel);
  i = pixel * INPUT_CHANNELS + task.channel_group * GROUP_INPUTS.value + tap_and_channel.y;
  return inside;
}

uint locate_b(Task task, uint n, uint k) {
  return k * OUTPUT_CHANNELS + task.channel_group * N + n;
}

bool locate_row(Task task, uint m, out uint i) {
  i = m * OUTPUT_CHANNELS + task.channel_group * N;
  return true;
}

