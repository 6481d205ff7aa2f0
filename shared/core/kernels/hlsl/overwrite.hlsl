// Writes the bits of [COUNT / WIDTH, WIDTH] over rows of TARGET. No row is named twice.
#define THREADS GROUP_THREADS

void run(uint group, uint thread) {
  uint i = group * THREADS + thread;
  if (i >= COUNT) {
    return;
  }
  uint2 update_and_column = split(i, WIDTH);
  int row[1];
  load_row(update_and_column.x, row);
  if (uint(row[0]) >= ROWS) {
    return;
  }
#if BYTES == 8
  uint64_t bits[1];
#else
  uint bits[1];
#endif
  load_bits(i, bits);
  uint element = uint(row[0]) * WIDTH.value + update_and_column.y;
#if BYTES == 8
  store64(TARGET, element, bits[0]);
#elif BYTES == 4
  store32(TARGET, element, bits[0]);
#elif BYTES == 2
  store16(TARGET, element, bits[0]);
#else
  store8(TARGET, element, bits[0]);
#endif
}
