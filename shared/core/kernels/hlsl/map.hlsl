// Elementwise work. A thread takes QUADS runs of four elements.
#define THREADS GROUP_THREADS

void run(uint group, uint thread) {
  uint first = (group * QUADS * THREADS + thread) * 4;
  uint last = first + (QUADS - 1) * THREADS * 4;
#if WIDE
  if (last + 4 <= COUNT) {
    // All loads come before the first store, which they could not overtake.
    Results results[QUADS];
    uint quad;
    [unroll] for (quad = 0; quad < QUADS; ++quad) {
      results[quad] = finish(first + quad * THREADS * 4);
    }
    [unroll] for (quad = 0; quad < QUADS; ++quad) {
      store(first + quad * THREADS * 4, results[quad]);
    }
    return;
  }
#endif
  [loop] for (uint turn = 0; turn < QUADS * 4; ++turn) {
    uint i = first + turn / 4 * THREADS * 4 + turn % 4;
    if (i >= COUNT) {
      return;
    }
    storeOne(i, finishOne(i));
  }
}
