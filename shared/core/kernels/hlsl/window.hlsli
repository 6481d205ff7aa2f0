// The geometry of a window that slides over NHWC images. Coordinates are unsigned, so one that
// falls before the image wraps around and fails the same test as one that falls after it.

struct Pixel {
  uint image;
  uint row;
  uint column;
};

Pixel pixel_at(uint index, Divisor rows, Divisor columns) {
  uint2 rest_and_column = split(index, columns);
  uint2 image_and_row = split(rest_and_column.x, rows);
  Pixel pixel = {image_and_row.x, image_and_row.y, rest_and_column.y};
  return pixel;
}

Pixel input_pixel(uint index) {
  return pixel_at(index, ROWS_INPUT, COLUMNS_INPUT);
}

Pixel output_pixel(uint index) {
  return pixel_at(index, ROWS_OUTPUT, COLUMNS_OUTPUT);
}

// Both give false for a pixel outside the image.
bool input_index(uint image, uint row, uint column, out uint index) {
  index = (image * ROWS_INPUT.value + row) * COLUMNS_INPUT.value + column;
  return row < ROWS_INPUT.value && column < COLUMNS_INPUT.value;
}

bool output_index(uint image, uint row, uint column, out uint index) {
  index = (image * ROWS_OUTPUT.value + row) * COLUMNS_OUTPUT.value + column;
  return row < ROWS_OUTPUT.value && column < COLUMNS_OUTPUT.value;
}

// A tap is its row in x and its column in y.
bool input_under_tap(Pixel output, uint2 tap, out uint index) {
  uint row = output.row * ROWS_STRIDE.value - ROWS_PAD + tap.x * ROWS_DILATION;
  uint column = output.column * COLUMNS_STRIDE.value - COLUMNS_PAD + tap.y * COLUMNS_DILATION;
  return input_index(output.image, row, column, index);
}

bool output_through_tap(Pixel input, uint2 tap, out uint index) {
  uint row = exact_quotient(input.row + ROWS_PAD - tap.x * ROWS_DILATION, ROWS_STRIDE);
  uint column =
      exact_quotient(input.column + COLUMNS_PAD - tap.y * COLUMNS_DILATION, COLUMNS_STRIDE);
  return output_index(input.image, row, column, index);
}

