// What both steps of a sort share.
#define THREADS GROUP_THREADS

uint64_t key_at(uint i) {
  uint64_t keys[1];
  load_key(i, keys);
  return keys[0];
}

void put(uint i, uint64_t key) {
  Values values[1];
  values[0].v0 = key;
  store(i, finish(i, values));
}

