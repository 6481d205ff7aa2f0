// A bitonic sort in group memory. A group takes TILE keys, which are one or more whole lines.

// Low word first, since vkd3d has no 64-bit elements in group memory.
groupshared uint2 tile[TILE];

void put_in_order(uint first, uint second) {
  uint2 a = tile[first];
  uint2 b = tile[second];
  if (a.y > b.y || (a.y == b.y && a.x > b.x)) {
    tile[first] = b;
    tile[second] = a;
  }
}

void run(uint group, uint thread) {
  uint start = group * TILE;
  uint at;
  for (at = thread; at < TILE; at += THREADS) {
    uint64_t key = key_at(min(start + at, COUNT - 1));
    tile[at] = uint2(uint(key), uint(key >> 32));
  }

  [loop] for (uint sorted = 1; sorted < LENGTH; sorted *= 2) {
    [loop] for (uint gap = sorted; gap > 0; gap /= 2) {
      GroupMemoryBarrierWithGroupSync();
      // The first round reads the upper run backwards, so that every run can ascend.
      uint flipped_bits = gap == sorted ? 2 * gap - 1 : gap;
      for (uint pair = thread; pair < TILE / 2; pair += THREADS) {
        uint first = 2 * pair - (pair & (gap - 1));
        put_in_order(first, first ^ flipped_bits);
      }
    }
  }
  GroupMemoryBarrierWithGroupSync();

  for (at = thread; at < TILE && start + at < COUNT; at += THREADS) {
    put(start + at, join_words(tile[at].x, tile[at].y));
  }
}
