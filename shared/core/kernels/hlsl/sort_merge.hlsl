// Merges the sorted halves of each line. A thread makes RUN results in a row: it finds its place in
// both halves by bisection, and goes on from there.
#define HALF (LENGTH / 2)

// How many of the `rank` lowest keys of the line at `start` are in its first half.
uint taken_from_first_half(uint start, uint rank) {
  uint low = rank - min(rank, HALF);
  uint high = min(rank, HALF);
  [loop] while (low < high) {
    uint middle = (low + high) / 2;
    if (key_at(start + middle) <= key_at(start + HALF + rank - 1 - middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void run(uint group, uint thread) {
  uint begin = (group * THREADS + thread) * RUN;
  uint left = 0;
  [loop] for (uint i = begin; i < min(begin + RUN, COUNT); ++i) {
    uint2 line_and_rank = split(i, KEPT);
    uint start = line_and_rank.x * LENGTH;
    if (i == begin || line_and_rank.y == 0) {
      left = taken_from_first_half(start, line_and_rank.y);
    }
    uint right = line_and_rank.y - left;
    uint64_t left_key = key_at(start + min(left, HALF - 1));
    uint64_t right_key = key_at(start + HALF + min(right, HALF - 1));
    bool takes_left = right == HALF || (left < HALF && left_key <= right_key);
    put(i, takes_left ? left_key : right_key);
    left += takes_left ? 1 : 0;
  }
}
