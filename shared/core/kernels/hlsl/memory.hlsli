// All tensors live in a few large heaps. Their offsets are multiples of 16 bytes.
[[vk::binding(0, 0)]] RWByteAddressBuffer heaps[HEAP_SLOTS] : register(u0);
#if VULKAN
// The same heaps. Drivers issue one wide access only when the type proves the alignment. DXC 1.6
// takes such an array only inside a cbuffer.
cbuffer QuadView {
  [[vk::binding(0, 0)]] RWStructuredBuffer<uint4> quad_heaps[HEAP_SLOTS];
}
cbuffer PairView {
  [[vk::binding(0, 0)]] RWStructuredBuffer<uint2> pair_heaps[HEAP_SLOTS];
}
#elif TYPED_QUADS
RWBuffer<uint4> quad_heaps[HEAP_SLOTS] : register(u0, space1);
#endif

// Loads through read-only views may pass stores and barriers, and use a faster cache.
#if VULKAN && !IN_PLACE
[[vk::binding(0, 0)]] ByteAddressBuffer source_heaps[HEAP_SLOTS];
cbuffer SourceQuadView {
  [[vk::binding(0, 0)]] StructuredBuffer<uint4> source_quad_heaps[HEAP_SLOTS];
}
cbuffer SourcePairView {
  [[vk::binding(0, 0)]] StructuredBuffer<uint2> source_pair_heaps[HEAP_SLOTS];
}
#else
#define source_heaps heaps
#define source_quad_heaps quad_heaps
#define source_pair_heaps pair_heaps
#endif

struct Tensor {
  uint heap;
  uint offset;
};

Tensor tensor_at(uint word) {
  Tensor tensor = {parameter(word), parameter(word + 1)};
  return tensor;
}

uint64_t join_words(uint low, uint high) {
  return uint64_t(low) | (uint64_t(high) << 32);
}

// Indices count elements. Those of the x4 forms are multiples of four.

uint load32(Tensor tensor, uint i) {
  return source_heaps[tensor.heap].Load(tensor.offset + i * 4);
}

void store32(Tensor tensor, uint i, uint bits) {
  heaps[tensor.heap].Store(tensor.offset + i * 4, bits);
}

uint4 load32x4(Tensor tensor, uint i) {
#if VULKAN || TYPED_QUADS
  return source_quad_heaps[tensor.heap][(tensor.offset + i * 4) / 16];
#else
  return source_heaps[tensor.heap].Load4(tensor.offset + i * 4);
#endif
}

void store32x4(Tensor tensor, uint i, uint4 bits) {
#if VULKAN || TYPED_QUADS
  quad_heaps[tensor.heap][(tensor.offset + i * 4) / 16] = bits;
#else
  heaps[tensor.heap].Store4(tensor.offset + i * 4, bits);
#endif
}

// Changes only the masked bits of a word, whose other bits another thread may be changing.
void store_masked(Tensor tensor, uint i, uint bits, uint mask) {
  uint before;
  heaps[tensor.heap].InterlockedAnd(tensor.offset + i * 4, ~mask, before);
  heaps[tensor.heap].InterlockedOr(tensor.offset + i * 4, bits, before);
}

uint load8(Tensor tensor, uint i) {
  return (load32(tensor, i / 4) >> (i % 4 * 8)) & 0xff;
}

void store8(Tensor tensor, uint i, uint bits) {
  store_masked(tensor, i / 4, bits << (i % 4 * 8), 0xffu << (i % 4 * 8));
}

uint4 load8x4(Tensor tensor, uint i) {
  return (load32(tensor, i / 4) >> uint4(0, 8, 16, 24)) & 0xff;
}

void store8x4(Tensor tensor, uint i, uint4 bits) {
  store32(tensor, i / 4, bits.x | (bits.y << 8) | (bits.z << 16) | (bits.w << 24));
}

uint load16(Tensor tensor, uint i) {
  return (load32(tensor, i / 2) >> (i % 2 * 16)) & 0xffff;
}

void store16(Tensor tensor, uint i, uint bits) {
  store_masked(tensor, i / 2, bits << (i % 2 * 16), 0xffffu << (i % 2 * 16));
}

uint4 load16x4(Tensor tensor, uint i) {
#if VULKAN
  uint2 words = source_pair_heaps[tensor.heap][(tensor.offset + i * 2) / 8];
#elif TYPED_QUADS
  uint4 quad = load32x4(tensor, i / 8 * 4);
  uint2 words = i % 8 == 0 ? quad.xy : quad.zw;
#else
  uint2 words = source_heaps[tensor.heap].Load2(tensor.offset + i * 2);
#endif
  return (words.xxyy >> uint4(0, 16, 0, 16)) & 0xffff;
}

void store16x4(Tensor tensor, uint i, uint4 bits) {
  uint2 words = bits.xz | (bits.yw << 16);
#if VULKAN
  pair_heaps[tensor.heap][(tensor.offset + i * 2) / 8] = words;
#else
  heaps[tensor.heap].Store2(tensor.offset + i * 2, words);
#endif
}

uint64_t load64(Tensor tensor, uint i) {
  uint2 words = source_heaps[tensor.heap].Load2(tensor.offset + i * 8);
  return join_words(words.x, words.y);
}

void store64(Tensor tensor, uint i, uint64_t bits) {
  heaps[tensor.heap].Store2(tensor.offset + i * 8, uint2(uint(bits), uint(bits >> 32)));
}

uint64_t4 load64x4(Tensor tensor, uint i) {
  uint4 a = load32x4(tensor, i * 2);
  uint4 b = load32x4(tensor, i * 2 + 4);
  return uint64_t4(join_words(a.x, a.y), join_words(a.z, a.w), join_words(b.x, b.y),
                   join_words(b.z, b.w));
}

void store64x4(Tensor tensor, uint i, uint64_t4 bits) {
  [unroll] for (uint half_index = 0; half_index < 2; ++half_index) {
    uint64_t a = bits[half_index * 2];
    uint64_t b = bits[half_index * 2 + 1];
    store32x4(tensor, i * 2 + half_index * 4, uint4(uint(a), uint(a >> 32), uint(b), uint(b >> 32)));
  }
}

// Between an element's bits and the type that shaders compute it in.

uint decode_bool(uint bits) { return bits != 0 ? 1 : 0; }
uint encode_bool(uint value) { return value; }
uint decode_uint8(uint bits) { return bits; }
uint encode_uint8(uint value) { return value & 0xff; }
uint decode_uint16(uint bits) { return bits; }
uint encode_uint16(uint value) { return value & 0xffff; }
uint decode_uint32(uint bits) { return bits; }
uint encode_uint32(uint value) { return value; }
uint64_t decode_uint64(uint64_t bits) { return bits; }
uint64_t encode_uint64(uint64_t value) { return value; }
uint64_t decode_complex64(uint64_t bits) { return bits; }
uint64_t encode_complex64(uint64_t value) { return value; }
int decode_int8(uint bits) { return int(bits << 24) >> 24; }
uint encode_int8(int value) { return uint(value) & 0xff; }
int decode_int16(uint bits) { return int(bits << 16) >> 16; }
uint encode_int16(int value) { return uint(value) & 0xffff; }
int decode_int32(uint bits) { return int(bits); }
uint encode_int32(int value) { return uint(value); }
int64_t decode_int64(uint64_t bits) { return int64_t(bits); }
uint64_t encode_int64(int64_t value) { return uint64_t(value); }
float decode_float32(uint bits) { return asfloat(bits); }
uint encode_float32(float value) { return asuint(value); }
float decode_bfloat16(uint bits) { return asfloat(bits << 16); }
float decode_float16(uint bits) { return f16tof32(bits); }

// Drops `count` low bits, rounding to the nearest and halves to even.
uint shift_and_round(uint bits, uint count) {
  return (bits + (1u << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

uint encode_bfloat16(float value) {
  uint bits = asuint(value);
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : shift_and_round(bits, 16);
}

// The nearest float16, as a float. Adding a large enough number drops the extra bits, and the two
// products turn what is too large into infinity.
float round_float16(float value) {
  float power = clamp(asfloat(asuint(value) & 0x7f800000), 1.0 / 16384, 65536);
  precise float shifted = value + power * 12288;
  precise float rounded = (shifted - power * 12288) * asfloat(239u << 23) * asfloat(15u << 23);
  return asfloat(asuint(rounded) | (asuint(value) & 0x80000000));
}

// For a value that is a float16 already, since f32tof16 rounds toward zero on Direct3D.
uint encode_float16(float value) { return f32tof16(value); }

