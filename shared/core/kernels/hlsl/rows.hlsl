// Threads past the last row or column repeat real elements and store nothing, since all must reach
// the barriers.
void run(uint group, uint thread) {
  uint row = (group * THREADS + thread) / SHARERS;
  uint sharer = thread % SHARERS;
  Share share;
  share.row = min(row, ROWS - 1);
  share.leads = row < ROWS && sharer == 0;
  [unroll] for (uint turn = 0; turn < ROUNDS; ++turn) {
    uint column = (turn * SHARERS + sharer) * LANES;
    share.exists[turn] = row < ROWS && column < LENGTH;
    share.first[turn] = share.row * LENGTH + (column < LENGTH ? column : 0);
  }
  work_on(share, thread);
}
