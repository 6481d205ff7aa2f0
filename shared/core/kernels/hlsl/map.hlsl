// Elementwise work, four elements a thread.
#define THREADS GROUP_THREADS

void run(uint group, uint thread) {
  uint first = (group * THREADS + thread) * 4;
#if WIDE
  if (first + 4 <= COUNT) {
    store(first, finish(first));
    return;
  }
#endif
  [loop] for (uint i = first; i < COUNT; ++i) {
    storeOne(i, finishOne(i));
  }
}
