// Pooling, depthwise convolution and their input gradients. A thread makes LANES channels of one
// pixel. Gradients gather from the windows that cover the pixel, so no two threads meet.
#define THREADS GROUP_THREADS

#if UNROLLED_ROWS
#define TAP_LOOP [unroll]
#define TAP_ROWS UNROLLED_ROWS
#define TAP_COLUMNS UNROLLED_COLUMNS
#else
#define TAP_LOOP [loop]
#define TAP_ROWS ROWS_TAPS.value
#define TAP_COLUMNS COLUMNS_TAPS.value
#endif

static const uint kNoTap = 0xffffffff;

void visit_tap(Pixel pixel, uint channel, uint2 tap, inout float totals[LANES],
               inout uint best_taps[LANES]) {
  uint tap_number = tap.x * TAP_COLUMNS + tap.y;
  uint other;
#if GRADIENT
  bool inside = output_through_tap(pixel, tap, other);
#else
  bool inside = input_under_tap(pixel, tap, other);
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
  TAP_LOOP for (uint row = 0; row < TAP_ROWS; ++row) {
    TAP_LOOP for (uint column = 0; column < TAP_COLUMNS; ++column) {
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
