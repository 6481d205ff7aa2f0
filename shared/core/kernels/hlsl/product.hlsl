// The tiled product behind matrix products and convolutions. The file before this one says where
// the elements are: locate_a and locate_row give false for elements that do not exist.
//
// A group makes TILE_M x TILE_N results, and a thread THREAD_M x THREAD_N of them in blocks of 4 x 4.
// While it multiplies one slab of TILE_K terms from shared memory, the next is on its way. Small
// tiles have several SLICES of threads, which divide each slab's terms and add up at the end.
#define THREADS_M (TILE_M / THREAD_M)
#define THREADS_N (TILE_N / THREAD_N)
#define SEATS (THREADS_M * THREADS_N)
#define THREADS (SEATS * SLICES)
#define SLICE_K (TILE_K / SLICES)
#define BLOCKS_N (THREAD_N / 4)
#define THREAD_QUADS (THREAD_M * BLOCKS_N)
#define A_READS (TILE_M * TILE_K / A_LANES)
#define B_READS (TILE_N * TILE_K / B_LANES)
#define A_ROUNDS ((A_READS + THREADS - 1) / THREADS)
#define B_ROUNDS ((B_READS + THREADS - 1) / THREADS)

// Shared memory holds two slabs, each with a row for a term of A and then one for a term of B. The
// spare quads keep transposing writes on different banks. The slices' sums go there afterwards.
#define A_PITCH (TILE_M / 4 + 1)
#define B_PITCH (TILE_N / 4 + 1)
#define B_START (TILE_K * A_PITCH)
#define SLAB_QUADS (B_START + TILE_K * B_PITCH)
#define SUM_QUADS (SLICES / 2 * TILE_M * TILE_N / 4)
groupshared float4 quads[2 * SLAB_QUADS > SUM_QUADS ? 2 * SLAB_QUADS : SUM_QUADS];

static float a_fetched[A_ROUNDS][A_LANES];
static float b_fetched[B_ROUNDS][B_LANES];
static bool a_counts[A_ROUNDS];
static bool b_counts[B_ROUNDS];

// The factors of one term. Two sets take turns: one is read while the other is multiplied.
static float4 a_factors[2][THREAD_M / 4];
static float4 b_factors[2][BLOCKS_N];
// For each block of columns, a quad for each row.
static float4 sums[THREAD_QUADS];

struct Worker {
  Task task;
  uint thread;
  uint slice;
  uint2 seat;
  uint2 corner;
  uint end;  // Of the group's terms.
};

// Where a read lands in a slab: its row or column of the tile in x, and its term in y.
uint2 slab_place(uint read, uint width, bool along_k, uint lanes) {
  uint first = read * lanes;
  return along_k ? uint2(first / TILE_K, first % TILE_K) : uint2(first % width, first / width);
}

// A read past the edge repeats the last one: a branch would make the thread wait for each load.
uint2 within(uint2 at, uint2 extent, bool along_k, uint lanes) {
  return min(at, extent - (along_k ? uint2(1, lanes) : uint2(lanes, 1)));
}

// Repeated rows and columns are never stored. Repeated terms occur only in a partial slab.
void fetch(Worker worker, uint first_term, bool partial) {
  uint turn;
  [unroll] for (turn = 0; turn < A_ROUNDS; ++turn) {
    uint2 wanted = slab_place(turn * THREADS + worker.thread, TILE_M, A_ALONG_K, A_LANES);
    wanted += uint2(worker.corner.x, first_term);
    uint2 at = within(wanted, uint2(M, worker.end), A_ALONG_K, A_LANES);
    uint i;
    bool exists = locate_a(worker.task, at.x, at.y, i);
    float values[A_LANES];
    load_a(exists ? i : 0, values);
    a_fetched[turn] = values;
    a_counts[turn] = exists && (!partial || wanted.y < worker.end);
  }
  [unroll] for (turn = 0; turn < B_ROUNDS; ++turn) {
    uint2 wanted = slab_place(turn * THREADS + worker.thread, TILE_N, B_ALONG_K, B_LANES);
    wanted += uint2(worker.corner.y, first_term);
    uint2 at = within(wanted, uint2(N, worker.end), B_ALONG_K, B_LANES);
    float values[B_LANES];
    load_b(locate_b(worker.task, at.x, at.y), values);
    b_fetched[turn] = values;
    b_counts[turn] = !partial || wanted.y < worker.end;
  }
}

#define SHARE(start, fetched, counts, PITCH, READS, ROUNDS, WIDTH, ALONG_K, WIDE)              \
  [unroll] for (turn = 0; turn < ROUNDS; ++turn) {                                             \
    uint read = turn * THREADS + thread;                                                       \
    uint2 at = slab_place(read, WIDTH, ALONG_K, WIDE);                                         \
    if (READS % THREADS == 0 || read < READS) {                                                \
      [unroll] for (uint lane = 0; lane < WIDE; ++lane) {                                      \
        uint2 to = at + (ALONG_K ? uint2(0, lane) : uint2(lane, 0));                           \
        uint part = !ALONG_K && WIDE == 4 ? lane : to.x % 4;                                   \
        quads[start + to.y * PITCH + at.x / 4][part] = counts[turn] ? fetched[turn][lane] : 0; \
      }                                                                                        \
    }                                                                                          \
  }

void share(uint slab, uint thread) {
  uint turn;
  SHARE(slab, a_fetched, a_counts, A_PITCH, A_READS, A_ROUNDS, TILE_M, A_ALONG_K, A_LANES)
  SHARE(slab + B_START, b_fetched, b_counts, B_PITCH, B_READS, B_ROUNDS, TILE_N, B_ALONG_K, B_LANES)
  GroupMemoryBarrierWithGroupSync();
}

void read_factors(Worker worker, uint slab, uint k) {
  uint term = worker.slice * SLICE_K + k;
  uint block;
  [unroll] for (block = 0; block < THREAD_M / 4; ++block) {
    a_factors[k % 2][block] = quads[slab + term * A_PITCH + block * THREADS_M + worker.seat.x];
  }
  [unroll] for (block = 0; block < BLOCKS_N; ++block) {
    b_factors[k % 2][block] =
        quads[slab + B_START + term * B_PITCH + block * THREADS_N + worker.seat.y];
  }
}

// Each step shares a factor with the one before, which a GPU need not read from its register again.
void multiply(uint set) {
  [unroll] for (uint column = 0; column < THREAD_N; ++column) {
    float factor = b_factors[set][column / 4][column % 4];
    [unroll] for (uint step = 0; step < THREAD_M; ++step) {
      uint row = column % 2 == 0 ? step : THREAD_M - 1 - step;
      uint quad = column / 4 * THREAD_M + row;
      sums[quad][column % 4] = mad(a_factors[set][row / 4][row % 4], factor, sums[quad][column % 4]);
    }
  }
}

// Multiplies one slab, and fills the other from `next_term` on. Compilers delay a fetch to save
// registers, unless it is made in the turn before. They would then wait there to convert halves.
void advance(Worker worker, uint slab, uint next_term) {
  if (!FETCH_AHEAD) {
    fetch(worker, next_term, false);
  }
  [unroll] for (uint k = 1; k < SLICE_K; ++k) {
    read_factors(worker, slab, k);
    multiply((k - 1) % 2);
  }
  share(SLAB_QUADS - slab, worker.thread);
  if (FETCH_AHEAD) {
    fetch(worker, next_term + TILE_K, false);
  }
  read_factors(worker, SLAB_QUADS - slab, 0);
  multiply(1);
}

// The last slab, which may be partial, goes first, so that the loop has nothing to mask.
void accumulate(Worker worker, uint begin) {
  fetch(worker, (worker.end - 1) / TILE_K * TILE_K, true);
  share(0, worker.thread);
  if (FETCH_AHEAD) {
    fetch(worker, begin, false);
  }
  read_factors(worker, 0, 0);
  // With both slabs in one turn, their addresses are constants.
  [loop] for (uint term = begin; term < worker.end; term += 2 * TILE_K) {
    advance(worker, 0, term);
    if (term + TILE_K >= worker.end) {
      break;
    }
    advance(worker, SLAB_QUADS, term + TILE_K);
  }
}

// In each round the upper half of the remaining slices hands its sums to the lower half.
void add_slices(Worker worker) {
  [loop] for (uint lower = SLICES / 2; lower > 0; lower /= 2) {
    uint first = worker.slice % lower * THREAD_QUADS * SEATS + worker.thread % SEATS;
    uint quad;
    GroupMemoryBarrierWithGroupSync();
    if (worker.slice >= lower && worker.slice < 2 * lower) {
      [unroll] for (quad = 0; quad < THREAD_QUADS; ++quad) {
        quads[first + quad * SEATS] = sums[quad];
      }
    }
    GroupMemoryBarrierWithGroupSync();
    if (worker.slice < lower) {
      [unroll] for (quad = 0; quad < THREAD_QUADS; ++quad) {
        sums[quad] += quads[first + quad * SEATS];
      }
    }
  }
}

// Finishes four rows before it stores any, since a load cannot overtake a store.
void write_block(Task task, uint split_start, uint2 first, float4 block[4]) {
  [unroll] for (uint column = 0; column < 4; column += LANES) {
    uint indices[4];
    bool exists[4];
    Results results[4];
    uint row;
    [unroll] for (row = 0; row < 4; ++row) {
      uint row_start;
      exists[row] = locate_row(task, first.x + row, row_start);
      exists[row] = exists[row] && first.x + row < M && first.y + column < N;
      indices[row] = exists[row] ? split_start + row_start + first.y + column : 0;
      Values values[LANES];
      [unroll] for (uint lane = 0; lane < LANES; ++lane) {
        values[lane].v0 = block[row][column + lane];
      }
      results[row] = finish(indices[row], values);
    }
    [unroll] for (row = 0; row < 4; ++row) {
      if (exists[row]) {
        store(indices[row], results[row]);
      }
    }
  }
}

// Unrolled, a long epilogue would overflow the instruction cache.
void write_sums(Worker worker, uint split_start) {
#if LONG_EPILOGUE
  [loop]
#else
  [unroll]
#endif
  for (uint block = 0; block < THREAD_QUADS / 4; ++block) {
    // An index that varies would move the sums out of their registers.
    float4 values[4] = {sums[0], sums[1], sums[2], sums[3]};
    [unroll] for (uint quad = 4; quad < THREAD_QUADS; ++quad) {
      values[quad % 4] = quad / 4 == block ? sums[quad] : values[quad % 4];
    }
    uint2 place = uint2(block % (THREAD_M / 4) * THREADS_M, block / (THREAD_M / 4) * THREADS_N);
    write_block(worker.task, split_start, worker.corner + (place + worker.seat) * 4, values);
  }
}

// 32 neighbouring threads sit 4 by 8, in a zigzag, which reads the least from shared memory.
uint2 seat_of(uint thread) {
  uint team = thread % SEATS / 32;
  return uint2(team / (THREADS_N / 8) * 4 + thread % 32 / 16 * 2 + thread % 2,
               team % (THREADS_N / 8) * 8 + thread % 16 / 2);
}

void run(uint group, uint thread) {
  uint2 rest_and_n = split(group, N_TILES);
  uint2 rest_and_m = split(rest_and_n.x, M_TILES);
  uint2 product_and_split = split(rest_and_m.x, SPLITS);
  Worker worker;
  worker.task = task_of(product_and_split.x);
  worker.thread = thread;
  worker.slice = SLICES > 1 ? thread / SEATS : 0;
  worker.seat = seat_of(thread);
  worker.corner = uint2(rest_and_m.y * TILE_M, rest_and_n.y * TILE_N);

  uint terms = worker.task.terms;
  uint slabs = (terms + TILE_K - 1) / TILE_K;
  uint begin = split(slabs * product_and_split.y, SPLITS).x * TILE_K;
  worker.end = min(split(slabs * (product_and_split.y + 1), SPLITS).x * TILE_K, terms);

  [unroll] for (uint quad = 0; quad < THREAD_QUADS; ++quad) {
    sums[quad] = 0;
  }
  if (begin < worker.end) {
    accumulate(worker, begin);
  }
#if SLICES > 1
  add_slices(worker);
#endif
  if (worker.slice == 0) {
    write_sums(worker, product_and_split.y * SPLIT_STRIDE);
  }
}
