// Several reductions along the rows of [ROWS, LENGTH], and the work between and after them, in one
// pass over memory. SHARERS threads hold a row in their registers, ROUNDS x LANES elements each.
#define THREADS GROUP_THREADS
#define PEERS(span) (SHARERS / span < 16 ? SHARERS / span : 16)

// One thread's part of a row.
struct Share {
  uint row;
  bool leads;
  uint first[ROUNDS];
  bool exists[ROUNDS];
};

groupshared uint row_words[2][THREADS];

void publish(uint thread, uint bits) {
  row_words[0][thread] = bits;
}

void publish(uint thread, uint64_t bits) {
  row_words[0][thread] = uint(bits);
  row_words[1][thread] = uint(bits >> 32);
}

void receive(uint thread, out uint bits) {
  bits = row_words[0][thread];
}

void receive(uint thread, out uint64_t bits) {
  bits = join_words(row_words[0][thread], row_words[1][thread]);
}

// Leaves the whole row's total in `a` for all its threads. In each step a thread combines the
// totals of up to 16 peers, all in the same order, so they agree to the bit.
#define ACROSS_ROW(Type, Bits, encoded_a, decoded_bits, a_with_b)          \
  [unroll] for (uint span = 1; span < SHARERS; span *= 16) {               \
    publish(thread, Bits(encoded_a));                                      \
    GroupMemoryBarrierWithGroupSync();                                     \
    [unroll] for (uint peer = 0; peer < PEERS(span); ++peer) {             \
      Bits bits;                                                           \
      receive((thread & ~((PEERS(span) - 1) * span)) + peer * span, bits); \
      Type b = decoded_bits;                                               \
      a = peer == 0 ? b : a_with_b;                                        \
    }                                                                      \
    GroupMemoryBarrierWithGroupSync();                                     \
  }

