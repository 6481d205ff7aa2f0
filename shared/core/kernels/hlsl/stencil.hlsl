// Pooling, depthwise convolution and their input gradients. A thread makes LANES channels of one
// pixel. Gradients gather from the windows that cover the pixel, so no two threads meet.
#define THREADS GROUP_THREADS

#if UNROLLED
#define TAP_LOOP [unroll]
#else
#define TAP_LOOP [loop]
#endif

static const uint kNoTap = 0xffffffff;

// Finds a turn's tap, and the pixel on the other side of it. False if there is none.
bool tap_of_turn(Pixel pixel, uint2 turn, out uint tap_number, out uint other) {
#if BY_WINDOWS
  // Few taps of a strided window can reach a pixel, so the turns go through the windows instead,
  // backwards from the last that starts at or before it.
  uint2 padded = uint2(pixel.row + ROWS_PAD, pixel.column + COLUMNS_PAD);
  uint2 last = uint2(min(split(padded.x, ROWS_STRIDE).x, ROWS_OUTPUT.value - 1),
                     min(split(padded.y, COLUMNS_STRIDE).x, COLUMNS_OUTPUT.value - 1));
  uint2 output = last - turn;
  uint2 tap = padded - output * uint2(ROWS_STRIDE.value, COLUMNS_STRIDE.value);
  bool reaches = tap.x < ROWS_TAPS.value && tap.y < COLUMNS_TAPS.value;
  tap_number = reaches ? tap.x * COLUMNS_TAPS.value + tap.y : 0;
  return output_index(pixel.image, output.x, output.y, other) && reaches;
#else
  tap_number = turn.x * COLUMN_TURNS + turn.y;
#if GRADIENT
  return output_through_tap(pixel, turn, other);
#else
  return input_under_tap(pixel, turn, other);
#endif
#endif
}

void visit_tap(Pixel pixel, uint channel, uint2 turn, inout float totals[LANES],
               inout uint best_taps[LANES]) {
  uint tap_number;
  uint other;
  bool inside = tap_of_turn(pixel, turn, tap_number, other);
#if SOURCE_PER_TAP
  other = other * ROWS_TAPS.value * COLUMNS_TAPS.value + tap_number;
#endif
  // Loading from a harmless place costs less than a branch, which would keep loads from overlapping.
  uint source = inside ? other * CHANNELS.value + channel : channel;
  float values[LANES];
  load_source(source, values);
#if WEIGHTED
  float weights[LANES];
  load_second(tap_number * CHANNELS.value + channel, weights);
#elif CHOSEN_TAP
  uint chosen[LANES];
  load_second(source, chosen);
#endif

  [unroll] for (uint lane = 0; lane < LANES; ++lane) {
#if MAXIMUM
    if (inside && (best_taps[lane] == kNoTap || values[lane] > totals[lane] || is_nan(values[lane]))) {
      totals[lane] = values[lane];
      best_taps[lane] = tap_number;
    }
#elif WEIGHTED
    totals[lane] = inside ? mad(values[lane], weights[lane], totals[lane]) : totals[lane];
#elif CHOSEN_TAP
    totals[lane] += inside && chosen[lane] == tap_number ? values[lane] : 0;
#else
    totals[lane] += inside ? values[lane] : 0;
#endif
  }
}

void run(uint group, uint thread) {
  uint i = (group * THREADS + thread) * LANES;
  if (i >= COUNT) {
    return;
  }
  uint2 pixel_and_channel = split(i, CHANNELS);
#if GRADIENT
  Pixel pixel = input_pixel(pixel_and_channel.x);
#else
  Pixel pixel = output_pixel(pixel_and_channel.x);
#endif

  float totals[LANES];
  uint best_taps[LANES];
  uint lane;
  [unroll] for (lane = 0; lane < LANES; ++lane) {
    totals[lane] = MAXIMUM ? -3.40282347e38 : 0;
    best_taps[lane] = kNoTap;
  }
  TAP_LOOP for (uint row = 0; row < ROW_TURNS; ++row) {
    TAP_LOOP for (uint column = 0; column < COLUMN_TURNS; ++column) {
      visit_tap(pixel, pixel_and_channel.y, uint2(row, column), totals, best_taps);
    }
  }

  Values values[LANES];
  [unroll] for (lane = 0; lane < LANES; ++lane) {
#if FIND_TAP
    values[lane].v0 = best_taps[lane];
#else
    values[lane].v0 = totals[lane];
#endif
  }
  store(i, finish(i, values));
}
