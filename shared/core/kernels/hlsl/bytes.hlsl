// Copies or fills a range of bytes. Each thread owns one word of the target.
#define THREADS GROUP_THREADS
#define TARGET tensor_at(1)
#define SOURCE tensor_at(3)
#define BYTES parameter(5)
#define COPIES parameter(6)
#define PATTERN parameter(7)

void run(uint group, uint thread) {
  Tensor target_heap = {TARGET.heap, 0};
  Tensor source_heap = {SOURCE.heap, 0};
  uint word = TARGET.offset / 4 + group * THREADS + thread;
  uint bits = 0;
  uint mask = 0;
  [unroll] for (uint k = 0; k < 4; ++k) {
    uint position = word * 4 + k - TARGET.offset;
    if (position < BYTES) {
      mask |= 0xffu << (k * 8);
      if (COPIES != 0) {
        bits |= load8(source_heap, SOURCE.offset + position) << (k * 8);
      }
    }
  }
  bits = COPIES != 0 ? bits : PATTERN & mask;
  if (mask == 0xffffffff) {
    store32(target_heap, word, bits);
  } else if (mask != 0) {
    store_masked(target_heap, word, bits, mask);
  }
}
