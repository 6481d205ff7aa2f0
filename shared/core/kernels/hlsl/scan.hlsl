// Running reductions of [outer, LENGTH, INNER]. SHARERS threads go along each line together. In each
// step, each takes the next LANES elements and learns the total of all before them.
#define THREADS GROUP_THREADS

groupshared SharedValues shared_totals[THREADS];

// Gives the total of the earlier sharers' values, and of all sharers'.
void exchange(Values own, uint thread, uint sharer, out Values before, out Values whole) {
  for (uint distance = 1; distance < SHARERS.value; distance *= 2) {
    shared_totals[thread] = to_shared(own);
    GroupMemoryBarrierWithGroupSync();
    if (sharer >= distance) {
      own = combine(from_shared(shared_totals[thread - distance]), own);
    }
    GroupMemoryBarrierWithGroupSync();
  }
  shared_totals[thread] = to_shared(own);
  GroupMemoryBarrierWithGroupSync();
  before = identity();
  if (sharer > 0) {
    before = from_shared(shared_totals[thread - 1]);
  }
  whole = from_shared(shared_totals[thread - sharer + SHARERS.value - 1]);
  GroupMemoryBarrierWithGroupSync();
}

void run(uint group, uint thread) {
  uint2 line_and_sharer = split(group * THREADS + thread, SHARERS);
  uint2 outer_and_column = split(line_and_sharer.x, INNER);
  uint first = outer_and_column.x * LENGTH * INNER.value + outer_and_column.y;

  Values carried = identity();
  for (uint start = 0; start < LENGTH; start += SHARERS.value * LANES) {
    uint position = start + line_and_sharer.y * LANES;
    bool exists = line_and_sharer.x < LINES && position < LENGTH;
    uint i = exists ? first + position * INNER.value : 0;
    Values values[LANES];
    terms(i, values);
    uint lane;
    [unroll] for (lane = 1; lane < LANES; ++lane) {
      values[lane] = combine(values[lane - 1], values[lane]);
    }

    // What threads past the end add reaches only threads that are past it too.
    Values before = identity();
    Values whole = values[LANES - 1];
    if (SHARERS.value > 1) {
      exchange(values[LANES - 1], thread, line_and_sharer.y, before, whole);
    }
    before = combine(carried, before);
    carried = combine(carried, whole);
    [unroll] for (lane = 0; lane < LANES; ++lane) {
      values[lane] = combine(before, values[lane]);
    }
    if (exists) {
      store(i, finish(i, values));
    }
  }
}
