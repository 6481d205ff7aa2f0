// Philox 4x32-10 (Salmon and others, 2011), drawn from as TensorFlow's CPU kernels do. Each function
// gives the four numbers of one block.

uint4 skip_blocks(uint4 counter, uint64_t blocks) {
  uint64_t low = join_words(counter.x, counter.y) + blocks;
  uint64_t high = join_words(counter.z, counter.w) + uint64_t(low < blocks ? 1u : 0u);
  return uint4(uint(low), uint(low >> 32), uint(high), uint(high >> 32));
}

uint4 philox(uint2 key, uint4 state) {
  [unroll] for (uint round_index = 0; round_index < 10; ++round_index) {
    uint64_t a = uint64_t(0xd2511f53u) * uint64_t(state.x);
    uint64_t b = uint64_t(0xcd9e8d57u) * uint64_t(state.z);
    state = uint4(uint(b >> 32) ^ state.y ^ key.x, uint(b), uint(a >> 32) ^ state.w ^ key.y, uint(a));
    key += uint2(0x9e3779b9u, 0xbb67ae85u);
  }
  return state;
}

float4 unit_floats(uint4 bits) {
  precise float4 unit = asfloat((bits & 0x7fffff) | 0x3f800000) - 1;
  return unit;
}

float2 box_muller(float2 unit) {
  float radius = sqrt(-2 * logarithm(max(unit.x, 1e-7)));
  float angle = 6.28318531 * unit.y;
  return float2(sine(angle), cosine(angle)) * radius;
}

float4 normal_floats(uint4 bits) {
  float4 unit = unit_floats(bits);
  return float4(box_muller(unit.xy), box_muller(unit.zw));
}

uint4 random_bits(uint2 key, uint4 counter, uint block) {
  return philox(key, skip_blocks(counter, uint64_t(block)));
}

float4 random_uniform(uint2 key, uint4 counter, uint block) {
  return unit_floats(random_bits(key, counter, block));
}

float4 random_normal(uint2 key, uint4 counter, uint block) {
  return normal_floats(random_bits(key, counter, block));
}

// Four results have 256 blocks to themselves, and take the first draws within two deviations.
float4 random_truncated_normal(uint2 key, uint4 counter, uint block) {
  float4 results = 0;
  uint found = 0;
  for (uint attempt = 0; found < 4; ++attempt) {
    uint64_t position = (uint64_t(block) << 8) + uint64_t(attempt);
    float4 draws = normal_floats(philox(key, skip_blocks(counter, position)));
    [unroll] for (uint k = 0; k < 4; ++k) {
      if (found < 4 && abs(draws[k]) < 2) {
        results = float4(results.yzw, draws[k]);
        ++found;
      }
    }
  }
  return results;
}

