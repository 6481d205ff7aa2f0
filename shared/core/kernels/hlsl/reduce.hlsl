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
  // Several reads a turn, so that a thread waits for all at once. One past the end is dropped.
  [loop] for (uint first = begin + sharer * (TERMS / LANES); first < end; first += READS * stride) {
    Values values[TERMS];
    line_terms(outer_and_split.x, first, column, values);
    uint k;
    [unroll] for (uint read = 1; read < READS; ++read) {
      uint position = first + read * stride;
      Values more[TERMS];
      line_terms(outer_and_split.x, position < end ? position : first, column, more);
      [unroll] for (k = 0; k < TERMS; ++k) {
        if (position < end) {
          values[k] = combine(values[k], more[k]);
        }
      }
    }
    [unroll] for (k = 0; k < TERMS; ++k) {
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
