// Scalar operations with IEEE results for NaN and infinities. Shader compilers assume that neither
// occurs, so tests for them look at the bits; and several built-in functions are too coarse.

static const uint kInfinityBits = 0x7f800000;
static const uint kNanBits = 0x7fc00000;
static const uint kSignBit = 0x80000000;

uint magnitude_bits(float x) { return asuint(x) & ~kSignBit; }
bool is_nan(float x) { return magnitude_bits(x) > kInfinityBits; }
bool is_finite(float x) { return magnitude_bits(x) < kInfinityBits; }
float with_sign_of(float x, float other) {
  return asfloat(magnitude_bits(x) | (asuint(other) & kSignBit));
}

float negated(float x) { return asfloat(asuint(x) ^ kSignBit); }
float absolute(float x) { return asfloat(magnitude_bits(x)); }
bool are_ordered(float a, float b) { return !is_nan(a) && !is_nan(b); }
bool is_equal(float a, float b) { return a == b && are_ordered(a, b); }
bool is_less(float a, float b) { return a < b && are_ordered(a, b); }
bool is_less_or_equal(float a, float b) { return a <= b && are_ordered(a, b); }
float minimum(float a, float b) { return are_ordered(a, b) ? min(a, b) : asfloat(kNanBits); }
float maximum(float a, float b) { return are_ordered(a, b) ? max(a, b) : asfloat(kNanBits); }

#define INTEGER_FUNCTIONS(T, Bits, SIGNED)                                \
  T negated(T x) { return T(Bits(0) - Bits(x)); }                         \
  T absolute(T x) { return x > T(0) || !SIGNED ? x : negated(x); }        \
  bool is_equal(T a, T b) { return a == b; }                              \
  bool is_less(T a, T b) { return a < b; }                                \
  bool is_less_or_equal(T a, T b) { return a <= b; }                      \
  T minimum(T a, T b) { return a < b ? a : b; }                           \
  T maximum(T a, T b) { return a < b ? b : a; }                           \
  T quotient(T a, T b) {                                                  \
    bool trivial = b == T(0) || (SIGNED && b == ~T(0));                   \
    return trivial ? T(Bits(a) * Bits(b)) : a / (trivial ? T(1) : b);     \
  }                                                                       \
  T remainder(T a, T b) {                                                 \
    return b == T(0) ? b : T(Bits(a) - Bits(quotient(a, b)) * Bits(b));   \
  }                                                                       \
  T power(T base, T exponent) {                                           \
    T result = T(1);                                                      \
    for (T rest = exponent; rest > T(0); rest >>= 1) {                    \
      T factor = (rest & T(1)) != T(0) ? base : T(1);                     \
      result = T(Bits(result) * Bits(factor));                            \
      base = T(Bits(base) * Bits(base));                                  \
    }                                                                     \
    return result;                                                        \
  }

INTEGER_FUNCTIONS(int, uint, true)
INTEGER_FUNCTIONS(uint, uint, false)
INTEGER_FUNCTIONS(int64_t, uint64_t, true)
INTEGER_FUNCTIONS(uint64_t, uint64_t, false)

// Hardware division is off by up to 2.5 units in the last place, so 6 / 3 need not be 2. One
// Newton step mends that.
float quotient(float a, float b) {
  precise float estimate = a / b;
  precise float refined = mad(mad(-estimate, b, a), 1 / b, estimate);
  return is_finite(refined) && estimate != 0 ? refined : estimate;
}

// DXC 1.6 converts between floats and 64-bit integers through 32 bits when it writes SPIR-V.
float wide_to_float(uint64_t x) {
  uint high = uint(x >> 32);
  uint shift = high == 0 ? 0 : firstbithigh(high) + 1;
  uint64_t top = x >> shift;
  // The lowest bit stands for all that was shifted out, so that ties round correctly.
  return float(uint(top) | ((top << shift) != x ? 1u : 0u)) * asfloat((127 + shift) << 23);
}

float wide_to_float(int64_t x) {
  float size = wide_to_float(uint64_t(absolute(x)));
  return x < int64_t(0) ? -size : size;
}

uint64_t float_to_wide(float x) {
  uint high = uint(absolute(x) * (1 / 4294967296.0));
  uint64_t size = join_words(uint(absolute(x) - float(high) * 4294967296.0), high);
  return x < 0 ? negated(size) : size;
}

float round_to_even(float x) {
  float below = floor(absolute(x));
  float fraction = absolute(x) - below;
  bool up = fraction > 0.5 || (fraction == 0.5 && (uint(below) & 1) != 0);
  return with_sign_of(up ? below + 1 : below, x);
}

uint significand_of(float x) { return (asuint(x) & 0x7fffff) | 0x800000; }
int exponent_of(float x) { return int(magnitude_bits(x) >> 23) - 127; }

// Exact, by long division of the significands.
float remainder(float a, float b) {
  if (!is_finite(a) || is_nan(b) || exponent_of(b) == -127) {
    return asfloat(kNanBits);
  }
  if (magnitude_bits(a) < magnitude_bits(b)) {
    return a;
  }
  uint rest = significand_of(a) % significand_of(b);
  for (int gap = exponent_of(a) - exponent_of(b); gap > 0; gap -= 8) {
    rest = (rest << min(gap, 8)) % significand_of(b);
  }
  precise float fraction = float(rest) / 8388608.0;
  precise float result = fraction * asfloat(asuint(b) & kInfinityBits);
  return with_sign_of(result, a);
}

float exp_minus_one(float x) {
  float series = 1 / 6.0 + x * (1 / 24.0 + x * (1 / 120.0 + x * (1 / 720.0 + x / 5040.0)));
  return magnitude_bits(x) < asuint(0.35) ? x + x * x * (0.5 + x * series) : exp(x) - 1;
}

// log((1 + s) / (1 - s)), for |s| up to 0.18.
float log_ratio(float s) {
  float z = s * s;
  return 2 * s + s * z * (2 / 3.0 + z * (2 / 5.0 + z * (2 / 7.0 + z * (2 / 9.0))));
}

float logarithm(float x) {
  int exponent = int(asuint(x) - asuint(0.70710678)) >> 23;
  float near_one = asfloat(asuint(x) - (uint(exponent) << 23));
  float result = exponent * 0.69314718 + log_ratio((near_one - 1) / (near_one + 1));
  if (exponent_of(x) == -127) {
    return asfloat(kInfinityBits | kSignBit);
  }
  return asuint(x) > kSignBit ? asfloat(kNanBits) : is_finite(x) ? result : x;
}

float log_one_plus(float x) {
  return magnitude_bits(x) < asuint(0.29) ? log_ratio(x / (2 + x)) : logarithm(1 + x);
}

float power(float base, float exponent) {
  bool whole = is_equal(floor(exponent), exponent);
  bool odd = whole && magnitude_bits(exponent) < asuint(16777216.0) && (int(exponent) & 1) != 0;
  float size = absolute(base);
  float result = 1;
  if (whole && magnitude_bits(exponent) <= asuint(16.0)) {
    // Repeated squaring keeps small powers of whole numbers exact.
    for (uint rest = uint(absolute(exponent)); rest != 0; rest >>= 1) {
      result *= (rest & 1) != 0 ? size : 1;
      size *= size;
    }
    result = exponent < 0 ? quotient(1.0f, result) : result;
  } else if (!is_equal(size, 1.0f) || (is_nan(exponent) && asuint(base) > kSignBit)) {
    // Near one the series is exact to the last place, which 1 - beta^t in optimizers needs.
    float logarithm_of_result = exponent * logarithm(size);
    bool near_one = magnitude_bits(logarithm_of_result) < asuint(0.35);
    precise float excess = exp_minus_one(logarithm_of_result);
    result = near_one ? 1 + excess : exp(logarithm_of_result);
  }
  if (is_less(base, 0.0f) && is_finite(base) && !whole) {
    return asfloat(kNanBits);
  }
  // Mesa 26.2's lavapipe miscompiles a choice between with_sign_of() and one of its operands.
  return asfloat(asuint(result) | (asuint(base) & (odd ? kSignBit : 0)));
}

float hyperbolic_tangent(float x) {
  float grown = exp_minus_one(2 * min(absolute(x), 10.0));
  float result = magnitude_bits(x) < asuint(9.0) ? grown / (grown + 2) : 1;
  return is_nan(x) ? x : with_sign_of(result, x);
}

float sigmoid(float x) {
  return 1 / (1 + exp(-x));
}

// A Chebyshev fit with a relative error of 1.2e-7 (Press and others, Numerical Recipes, 6.2).
float error_function_complement(float x) {
  static const float kFit[10] = {-1.26551223, 1.00002368,  0.37409196, 0.09678418,  -0.18628806,
                                 0.27886807,  -1.13520398, 1.48851587, -0.82215223, 0.17087277};
  float z = min(absolute(x), 12.0);
  float t = 1 / (1 + 0.5 * z);
  float fit = 0;
  [unroll] for (int k = 9; k >= 0; --k) {
    fit = fit * t + kFit[k];
  }
  float tail = t * exp(fit - z * z);
  return is_nan(x) ? x : x < 0 ? 2 - tail : tail;
}

float error_function(float x) {
  float z = x * x;
  float series = 1 - z * (1 / 3.0 - z * (1 / 10.0 - z * (1 / 42.0 - z * (1 / 216.0 - z / 1320.0))));
  float large = with_sign_of(1 - error_function_complement(absolute(x)), x);
  return magnitude_bits(x) < asuint(0.5) ? 1.12837917 * x * series : large;
}

// sin(|x| + quarter_turns * pi / 2). The angle is reduced in fixed point, with just the 64 bits of
// 2 / pi that matter at its exponent, so large arguments are as exact as small ones.
float shifted_sine(float x, uint quarter_turns) {
  static const uint kTwoOverPi[8] = {0,          0,          0xa2f9836e, 0x4e441529,
                                     0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041};
  float angle = absolute(x);
  if (magnitude_bits(x) > asuint(0.785)) {
    uint first_bit = uint(exponent_of(x) + 39);
    uint word = first_bit / 32;
    uint shift = first_bit % 32;
    uint64_t window = (join_words(kTwoOverPi[word + 1], kTwoOverPi[word]) << shift) |
                      (uint64_t(kTwoOverPi[word + 2]) >> (32 - shift));
    uint64_t turns = window * uint64_t(significand_of(x));
    quarter_turns += (uint(turns >> 61) + 1) / 2;
    angle = wide_to_float(int64_t(turns << 2)) * (1.57079633 / 18446744073709551616.0);
  }
  float z = angle * angle;
  float odd = angle - angle * z * (1 / 6.0 - z * (1 / 120.0 - z * (1 / 5040.0 - z / 362880.0)));
  float even = 1 - z * (0.5 - z * (1 / 24.0 - z * (1 / 720.0 - z / 40320.0)));
  float result = (quarter_turns & 1) != 0 ? even : odd;
  return !is_finite(x) ? asfloat(kNanBits) : (quarter_turns & 2) != 0 ? -result : result;
}

float sine(float x) { return asfloat(asuint(shifted_sine(x, 0)) ^ (asuint(x) & kSignBit)); }
float cosine(float x) { return shifted_sine(x, 1); }

