// The stand-in's arithmetic. It shares nothing with the project's kernels, and needs every resource
// that it asks for: the description lives in the persistent one, and sums cross the temporary one.
RWStructuredBuffer<uint> a : register(u0);
RWStructuredBuffer<uint> b : register(u1);
RWStructuredBuffer<uint> bias : register(u2);
RWStructuredBuffer<uint> output : register(u3);
RWStructuredBuffer<uint> temporary : register(u4);
RWStructuredBuffer<uint> persistent : register(u5);
cbuffer Description : register(b0) { uint4 given_rows[12]; }

// The layout of `Numbers` in problem.h.
uint4 row(uint index) {
  uint first = 4 * index;
  return uint4(persistent[first], persistent[first + 1], persistent[first + 2],
               persistent[first + 3]);
}
#define KIND row(0).x
#define HALF row(0).y
#define RELU row(0).z
#define GROUPS row(0).w
#define ALPHA asfloat(row(1).x)
#define BETA asfloat(row(1).y)
#define HAS_BIAS row(1).z
#define ELEMENTS row(1).w
#define STRIDES row(2).xy
#define DILATIONS row(2).zw
#define START_PADDING row(3).xy
#define A_SIZES row(4)
#define A_STRIDES row(5)
#define B_SIZES row(6)
#define B_STRIDES row(7)
#define BIAS_STRIDES row(9)
#define OUTPUT_SIZES row(10)
#define OUTPUT_STRIDES row(11)

#define GEMM 0
#define FORWARD 1
#define THREADS 64
#define THREADS_PER_ROW (THREADS * 64)

uint index_of(uint4 position, uint4 strides) {
  uint4 terms = position * strides;
  return terms.x + terms.y + terms.z + terms.w;
}

float decode(uint word, uint index, uint is_half) {
  return is_half ? f16tof32((word >> (16 * (index & 1))) & 0xffff) : asfloat(word);
}

float term(uint in_a, uint in_b, uint is_half) {
  return decode(a[in_a >> is_half], in_a, is_half) * decode(b[in_b >> is_half], in_b, is_half);
}

uint4 output_position(uint element) {
  uint4 sizes = OUTPUT_SIZES;
  return uint4(element / sizes.w / sizes.z / sizes.y, element / sizes.w / sizes.z % sizes.y,
               element / sizes.w % sizes.z, element % sizes.w);
}

float multiply(uint4 at) {
  uint4 a_strides = A_STRIDES;
  uint4 b_strides = B_STRIDES;
  uint count = A_SIZES.w;
  uint is_half = HALF;
  float sum = 0;
  [loop] for (uint k = 0; k < count; ++k) {
    sum += term(index_of(uint4(at.xyz, k), a_strides), index_of(uint4(at.xy, k, at.w), b_strides),
                is_half);
  }
  return sum;
}

float convolve(uint4 at) {
  uint4 a_sizes = A_SIZES;
  uint4 a_strides = A_STRIDES;
  uint4 b_sizes = B_SIZES;
  uint4 b_strides = B_STRIDES;
  uint2 strides = STRIDES;
  uint2 dilations = DILATIONS;
  uint2 padding = START_PADDING;
  uint is_half = HALF;
  bool forward = KIND == FORWARD;
  uint group_inputs = a_sizes.y / GROUPS;
  uint group_outputs = OUTPUT_SIZES.y / GROUPS;
  uint first_input = at.y / group_outputs * group_inputs;

  float sum = 0;
  [loop] for (uint tap_index = 0; tap_index < b_sizes.z * b_sizes.w; ++tap_index) {
    uint2 tap = uint2(tap_index / b_sizes.w, tap_index % b_sizes.w);
    // A position before the start wraps around, and so lies past the end.
    uint2 pixel = at.zw * strides + tap * dilations - padding;
    bool on_grid = true;
    if (!forward) {
      uint2 spread = at.zw + padding - tap * dilations;
      pixel = spread / strides;
      on_grid = all(spread % strides == 0);
    }
    if (on_grid && all(pixel < a_sizes.zw)) {
      [loop] for (uint input = 0; input < group_inputs; ++input) {
        uint2 channels =
            forward ? uint2(at.y, input) : uint2(first_input + input, at.y % group_outputs);
        sum += term(index_of(uint4(at.x, first_input + input, pixel), a_strides),
                    index_of(uint4(channels, tap), b_strides), is_half);
      }
    }
  }
  return sum;
}

[numthreads(1, 1, 1)] void initialize() {
  [unroll] for (uint index = 0; index < 4 * 12; ++index) {
    persistent[index] = given_rows[index / 4][index % 4];
  }
}

[numthreads(THREADS, 1, 1)] void add_up(uint3 thread : SV_DispatchThreadID) {
  uint element = thread.y * THREADS_PER_ROW + thread.x;
  if (element < ELEMENTS) {
    float sum;
    [branch] if (KIND == GEMM) {
      sum = multiply(output_position(element));
    } else {
      sum = convolve(output_position(element));
    }
    temporary[element] = asuint(sum);
  }
}

[numthreads(THREADS, 1, 1)] void finish(uint3 thread : SV_DispatchThreadID) {
  uint element = thread.y * THREADS_PER_ROW + thread.x;
  if (element < ELEMENTS) {
    uint4 at = output_position(element);
    float value = ALPHA * asfloat(temporary[element]);
    [branch] if (HAS_BIAS) {
      uint in_bias = index_of(at, BIAS_STRIDES);
      value += BETA * decode(bias[in_bias >> HALF], in_bias, HALF);
    }
    if (RELU) {
      value = max(value, 0);
    }

    uint index = index_of(at, OUTPUT_STRIDES);
    [branch] if (HALF) {
      uint shift = 16 * (index & 1);
      InterlockedAnd(output[index / 2], ~(0xffffu << shift));
      InterlockedOr(output[index / 2], f32tof16(value) << shift);
    } else {
      output[index] = asuint(value);
    }
  }
}
