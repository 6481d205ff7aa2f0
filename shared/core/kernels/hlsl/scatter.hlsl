// Folds [UPDATES, WIDTH] into rows of TARGET. A thread takes one column of a run of updates, and
// merges neighbours that share a row first, as padding tokens do.
#define THREADS GROUP_THREADS

#if WIDE

// Only sums: the carry out of the low word goes into the high one.
void fold(uint i, Values update) {
  uint low = uint(uint64_t(update.v0));
  uint high = uint(uint64_t(update.v0) >> 32);
  uint before;
  heaps[TARGET.heap].InterlockedAdd(TARGET.offset + i * 8, low, before);
  high += before + low < low ? 1 : 0;
  heaps[TARGET.heap].InterlockedAdd(TARGET.offset + i * 8 + 4, high, before);
}

#else

Values exchange(uint i, Values value) {
  uint before;
  heaps[TARGET.heap].InterlockedExchange(TARGET.offset + i * 4, asuint(value.v0), before);
#if FLOATS
  value.v0 = asfloat(before);
#else
  value.v0 = before;
#endif
  return value;
}

// Takes the element out, adds to it and puts it back, carrying on with whatever another thread has
// left there meanwhile. Contending threads merge their work; with compare-and-swap they would redo it.
void fold(uint i, Values update) {
  [loop] while (asuint(update.v0) != asuint(identity().v0)) {
    update = exchange(i, combine(exchange(i, identity()), update));
  }
}

#endif

void run(uint group, uint thread) {
  uint2 run_and_column = split(group * THREADS + thread, WIDTH);
  uint begin = run_and_column.x * RUN;
  uint end = min(begin + RUN, UPDATES);
  Values total = identity();
  for (uint update = begin; update < end; ++update) {
    int row[1];
    int next_row[1];
    Values values[1];
    load_row(update, row);
    load_row(min(update + 1, end - 1), next_row);
    terms(update * WIDTH.value + run_and_column.y, values);
    total = combine(total, values[0]);
    if (update + 1 == end || next_row[0] != row[0]) {
      if (uint(row[0]) < ROWS) {
        fold(uint(row[0]) * WIDTH.value + run_and_column.y, total);
      }
      total = identity();
    }
  }
}
