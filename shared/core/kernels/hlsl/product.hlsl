// The tiled product behind matrix products and convolutions. The file before this one says where
// the elements are: locate_a and locate_row give false for elements that do not exist.
//
// A group makes TILE_M x TILE_N results, and a thread THREAD_M x THREAD_N of them in blocks of 4 x 4.
// While it multiplies one slab of TILE_K terms from shared memory, the next is on its way.
#define THREADS_M (TILE_M / THREAD_M)
#define THREADS_N (TILE_N / THREAD_N)
#define THREADS (THREADS_M * THREADS_N)
#define A_READS (TILE_M * TILE_K / A_LANES)
#define B_READS (TILE_N * TILE_K / B_LANES)
#define A_ROUNDS ((A_READS + THREADS - 1) / THREADS)
#define B_ROUNDS ((B_READS + THREADS - 1) / THREADS)

// The spare quad keeps transposing writes on different banks.
groupshared float4 a_slabs[2 * TILE_K][TILE_M / 4 + 1];
groupshared float4 b_slabs[2 * TILE_K][TILE_N / 4 + 1];

static float a_fetched[A_ROUNDS][A_LANES];
static float b_fetched[B_ROUNDS][B_LANES];
static bool a_exists[A_ROUNDS];
static bool b_exists[B_ROUNDS];

// The factors of one term. Two sets take turns: one is read while the other is multiplied.
static float4 a_factors[2][THREAD_M / 4];
static float4 b_factors[2][THREAD_N / 4];
static float4 sums[THREAD_M][THREAD_N / 4];

// Where a read lands in a slab: its row or column of the tile in x, and its term in y.
uint2 slab_place(uint read, uint width, bool along_k, uint lanes) {
  uint first = read * lanes;
  return along_k ? uint2(first / TILE_K, first % TILE_K) : uint2(first % width, first / width);
}

// An element that does not exist is loaded from index 0 and dropped later: a branch would make the
// thread wait for each load here.
void fetch(Task task, uint2 corner, uint first_term, uint end_term, uint thread) {
  uint turn;
  [unroll] for (turn = 0; turn < A_ROUNDS; ++turn) {
    uint2 at = slab_place(turn * THREADS + thread, TILE_M, A_ALONG_K, A_LANES);
    at += uint2(corner.x, first_term);
    uint i;
    a_exists[turn] = locate_a(task, at.x, at.y, i) && at.x < M && at.y < end_term;
    load_a(a_exists[turn] ? i : 0, a_fetched[turn]);
  }
  [unroll] for (turn = 0; turn < B_ROUNDS; ++turn) {
    uint2 at = slab_place(turn * THREADS + thread, TILE_N, B_ALONG_K, B_LANES);
    at += uint2(corner.y, first_term);
    b_exists[turn] = at.x < N && at.y < end_term;
    load_b(b_exists[turn] ? locate_b(task, at.x, at.y) : 0, b_fetched[turn]);
  }
}

#define SHARE(slabs, fetched, exists, READS, ROUNDS, WIDTH, ALONG_K, WIDE)    \
  [unroll] for (turn = 0; turn < ROUNDS; ++turn) {                            \
    uint read = turn * THREADS + thread;                                      \
    uint2 at = slab_place(read, WIDTH, ALONG_K, WIDE) + uint2(0, slab);       \
    if (READS % THREADS == 0 || read < READS) {                               \
      [unroll] for (uint lane = 0; lane < WIDE; ++lane) {                     \
        uint2 to = at + (ALONG_K ? uint2(0, lane) : uint2(lane, 0));          \
        uint part = !ALONG_K && WIDE == 4 ? lane : to.x % 4;                  \
        slabs[to.y][at.x / 4][part] = exists[turn] ? fetched[turn][lane] : 0; \
      }                                                                       \
    }                                                                         \
  }

void share(uint slab, uint thread) {
  uint turn;
  SHARE(a_slabs, a_fetched, a_exists, A_READS, A_ROUNDS, TILE_M, A_ALONG_K, A_LANES)
  SHARE(b_slabs, b_fetched, b_exists, B_READS, B_ROUNDS, TILE_N, B_ALONG_K, B_LANES)
  GroupMemoryBarrierWithGroupSync();
}

void read_factors(uint set, uint slab_row, uint2 seat) {
  uint block;
  [unroll] for (block = 0; block < THREAD_M / 4; ++block) {
    a_factors[set][block] = a_slabs[slab_row][block * THREADS_M + seat.x];
  }
  [unroll] for (block = 0; block < THREAD_N / 4; ++block) {
    b_factors[set][block] = b_slabs[slab_row][block * THREADS_N + seat.y];
  }
}

void multiply(uint set) {
  [unroll] for (uint row = 0; row < THREAD_M; ++row) {
    [unroll] for (uint block = 0; block < THREAD_N / 4; ++block) {
      sums[row][block] =
          mad(a_factors[set][row / 4][row % 4], b_factors[set][block], sums[row][block]);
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

void run(uint group, uint thread) {
  uint2 rest_and_n = split(group, N_TILES);
  uint2 rest_and_m = split(rest_and_n.x, M_TILES);
  uint2 product_and_split = split(rest_and_m.x, SPLITS);
  uint2 corner = uint2(rest_and_m.y * TILE_M, rest_and_n.y * TILE_N);
  Task task = task_of(product_and_split.x);

  uint slabs = (task.terms + TILE_K - 1) / TILE_K;
  uint begin = split(slabs * product_and_split.y, SPLITS).x * TILE_K;
  uint end = min(split(slabs * (product_and_split.y + 1), SPLITS).x * TILE_K, task.terms);

  // 32 neighbouring threads sit 4 by 8, in a zigzag, which reads the least from shared memory.
  uint team = thread / 32;
  uint2 seat = uint2(team / (THREADS_N / 8) * 4 + thread % 32 / 16 * 2 + thread % 2,
                     team % (THREADS_N / 8) * 8 + thread % 16 / 2);

  uint row;
  uint block;
  [unroll] for (row = 0; row < THREAD_M; ++row) {
    [unroll] for (block = 0; block < THREAD_N / 4; ++block) {
      sums[row][block] = 0;
    }
  }

  uint slab = 0;
  fetch(task, corner, begin, end, thread);
  share(slab, thread);
  read_factors(0, slab, seat);
  [loop] for (uint term = begin; term < end; term += TILE_K) {
    fetch(task, corner, term + TILE_K, end, thread);
    [unroll] for (uint k = 1; k < TILE_K; ++k) {
      read_factors(k % 2, slab + k, seat);
      multiply((k - 1) % 2);
    }
    slab ^= TILE_K;
    share(slab, thread);
    read_factors(0, slab, seat);
    multiply(1);
  }

  [unroll] for (row = 0; row < THREAD_M; row += 4) {
    [unroll] for (block = 0; block < THREAD_N / 4; ++block) {
      float4 values[4] = {sums[row][block], sums[row + 1][block], sums[row + 2][block],
                          sums[row + 3][block]};
      uint2 first = corner + uint2(row * THREADS_M + seat.x * 4, (block * THREADS_N + seat.y) * 4);
      write_block(task, product_and_split.y * SPLIT_STRIDE, first, values);
    }
  }
}
