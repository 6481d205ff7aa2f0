// The transforms of Winograd's F(4x4, 3x3) (Lavin and Gray, 2016). A thread takes one channel of one
// tile, and multiplies it by the same small matrix from both sides.
#define THREADS GROUP_THREADS

// WinogradStep in graph/primitives.h.
#define INPUT 0
#define FILTER 1
#define OUTPUT 2
#define OUTPUT_GRADIENT 3
#define FILTER_GRADIENT 4

#define SOURCE_SIDE (STEP == FILTER ? 3 : STEP == OUTPUT_GRADIENT ? 4 : 6)
#define RESULT_SIDE (STEP == FILTER_GRADIENT ? 3 : STEP == OUTPUT ? 4 : 6)

// The polynomials are evaluated at 0, P, -P, Q, -Q and infinity. These points round half as much as
// the usual 1 and 2.
#define P 0.75
#define Q 1.5
#define PP (P * P)
#define QQ (Q * Q)
#define AT_P (1 / (2 * PP * (PP - QQ)))
#define AT_Q (1 / (2 * QQ * (QQ - PP)))

float coefficient(uint result, uint source) {
  const float input[6][6] = {
      {PP * QQ, 0, -PP - QQ, 0, 1, 0}, {0, -P * QQ, -QQ, P, 1, 0}, {0, P * QQ, -QQ, -P, 1, 0},
      {0, -Q * PP, -PP, Q, 1, 0},      {0, Q * PP, -PP, -Q, 1, 0}, {0, PP * QQ, 0, -PP - QQ, 0, 1}};
  const float filter[6][3] = {
      {1 / (PP * QQ), 0, 0},       {AT_P, AT_P * P, AT_P * PP},  {AT_P, -AT_P * P, AT_P * PP},
      {AT_Q, AT_Q * Q, AT_Q * QQ}, {AT_Q, -AT_Q * Q, AT_Q * QQ}, {0, 0, 1}};
  const float output[4][6] = {{1, 1, 1, 1, 1, 0},
                              {0, P, -P, Q, -Q, 0},
                              {0, PP, PP, QQ, QQ, 0},
                              {0, P * PP, -P * PP, Q * QQ, -Q * QQ, 1}};
#if STEP == INPUT
  return input[result][source];
#elif STEP == FILTER
  return filter[result][source];
#elif STEP == FILTER_GRADIENT
  return filter[source][result];
#elif STEP == OUTPUT
  return output[result][source];
#else
  return output[source][result];
#endif
}

float transform(uint result, float sources[SOURCE_SIDE]) {
  float sum = 0;
  [unroll] for (uint source = 0; source < SOURCE_SIDE; ++source) {
    if (coefficient(result, source) != 0) {
      sum += coefficient(result, source) * sources[source];
    }
  }
  return sum;
}

// Finds an element of a thread's tile: in the input image, the output image or the planes.
bool locate(bool in_input, bool in_output, uint side, uint item, uint2 at, out uint i) {
  if (!in_input && !in_output) {
    i = (at.x * side + at.y) * PLANE + item;
    return true;
  }
  uint2 tile_and_channel = split(item, CHANNELS);
  Pixel tile = pixel_at(tile_and_channel.x, TILE_ROWS, TILE_COLUMNS);
  at += uint2(tile.row, tile.column) * 4;
  uint pixel;
  bool inside;
  if (in_input) {
    inside = input_index(tile.image, at.x - ROWS_PAD, at.y - COLUMNS_PAD, pixel);
  } else {
    inside = output_index(tile.image, at.x, at.y, pixel);
  }
  i = inside ? pixel * CHANNELS.value + tile_and_channel.y : 0;
  return inside;
}

void run(uint group, uint thread) {
  uint item = group * THREADS + thread;
  if (item >= PLANE) {
    return;
  }

  uint row;
  uint column;
  uint i;
  float columns[RESULT_SIDE][SOURCE_SIDE];
  [unroll] for (row = 0; row < SOURCE_SIDE; ++row) {
    float sources[SOURCE_SIDE];
    [unroll] for (column = 0; column < SOURCE_SIDE; ++column) {
      bool inside =
          locate(STEP == INPUT, STEP == OUTPUT_GRADIENT, SOURCE_SIDE, item, uint2(row, column), i);
      float loaded[1];
      load_source(i, loaded);
      sources[column] = inside ? loaded[0] : 0;
    }
    [unroll] for (column = 0; column < RESULT_SIDE; ++column) {
      columns[column][row] = transform(column, sources);
    }
  }

  [unroll] for (row = 0; row < RESULT_SIDE; ++row) {
    [unroll] for (column = 0; column < RESULT_SIDE; ++column) {
      bool inside = locate(false, STEP == OUTPUT, RESULT_SIDE, item, uint2(row, column), i);
      Values values[1];
      values[0].v0 = transform(row, columns[column]);
      Results results = finish(i, values);
      if (inside) {
        store(i, results);
      }
    }
  }
}
