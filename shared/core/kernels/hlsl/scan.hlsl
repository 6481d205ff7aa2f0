// Running reductions of [outer, LENGTH, INNER]. SHARERS threads take a run of each line: they
// reduce their runs, then go over them again from the total of the runs before.
#define THREADS GROUP_THREADS

groupshared SharedValues run_totals[THREADS];

void run(uint group, uint thread) {
  uint2 line_and_sharer = split(group * THREADS + thread, SHARERS);
  uint2 outer_and_column = split(line_and_sharer.x, INNER);
  uint first = outer_and_column.x * LENGTH * INNER.value + outer_and_column.y;
  uint begin = line_and_sharer.y * RUN;
  uint end = line_and_sharer.x < LINES ? min(begin + RUN, LENGTH) : 0;

  Values values[1];
  Values total = identity();
  uint position;
  if (SHARERS.value > 1) {
    for (position = begin; position < end; ++position) {
      terms(first + position * INNER.value, values);
      total = combine(total, values[0]);
    }
  }
  run_totals[thread] = to_shared(total);
  GroupMemoryBarrierWithGroupSync();

  total = identity();
  for (uint earlier = thread - line_and_sharer.y; earlier < thread; ++earlier) {
    total = combine(total, from_shared(run_totals[earlier]));
  }
  for (position = begin; position < end; ++position) {
    uint i = first + position * INNER.value;
    terms(i, values);
    total = combine(total, values[0]);
    values[0] = total;
    store(i, finish(i, values));
  }
}
