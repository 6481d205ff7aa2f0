// Reduces [outer, LENGTH, INNER] along its middle axis, each line in SPLITS pieces. A thread reads
// TERMS neighbours at once: from as many lines if LANES is 4, otherwise from one.
#define THREADS GROUP_THREADS

groupshared SharedValues partial[LANES][THREADS];

void run(uint group, uint thread) {
  uint row_threads = 1u << INNER_BITS;
  uint sharers = 1u << LENGTH_BITS;
  uint sharer = (thread >> INNER_BITS) & (sharers - 1);
  uint2 block = split(group, COLUMN_BLOCKS);
  uint piece = (block.x * THREADS + thread) >> (INNER_BITS + LENGTH_BITS);
  uint column = (block.y * row_threads + (thread & (row_threads - 1))) * LANES;
  bool active = piece < PIECES && column < INNER;

  Values totals[LANES];
  [unroll] for (uint lane = 0; lane < LANES; ++lane) {
    totals[lane] = identity();
  }

  uint2 outer_and_split = split(piece, SPLITS);
  uint begin = outer_and_split.y * PIECE_LENGTH;
  uint end = active ? min(begin + PIECE_LENGTH, LENGTH) : 0;
  uint stride = sharers * (TERMS / LANES);
  // Two reads a turn, so that a thread waits for both at once.
  for (uint position = begin + sharer * (TERMS / LANES); position < end; position += 2 * stride) {
    bool has_second = position + stride < end;
    Values values[TERMS];
    Values second[TERMS];
    line_terms(outer_and_split.x, position, column, values);
    line_terms(outer_and_split.x, has_second ? position + stride : position, column, second);
    [unroll] for (uint k = 0; k < TERMS; ++k) {
      if (has_second) {
        values[k] = combine(values[k], second[k]);
      }
      totals[k % LANES] = combine(totals[k % LANES], values[k]);
    }
  }

  // In each round the upper half of the remaining sharers hands its totals to the lower half.
  for (uint remaining = sharers / 2; remaining > 0; remaining /= 2) {
    if (sharer >= remaining && sharer < 2 * remaining) {
      [unroll] for (uint lane = 0; lane < LANES; ++lane) {
        partial[lane][thread] = to_shared(totals[lane]);
      }
    }
    GroupMemoryBarrierWithGroupSync();
    if (sharer < remaining) {
      [unroll] for (uint lane = 0; lane < LANES; ++lane) {
        Values handed = from_shared(partial[lane][thread + remaining * row_threads]);
        totals[lane] = combine(totals[lane], handed);
      }
    }
  }

  if (active && sharer == 0) {
    uint i = piece * INNER + column;
    store(i, finish(i, totals));
  }
}
