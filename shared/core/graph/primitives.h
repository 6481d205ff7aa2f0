// The closed set of operations that every TensorFlow op is composed from. Each one maps flat
// arrays to a flat array: shapes belong to Value, so a reshape is no operation at all.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "graph/dtype.h"

namespace tfdml {

enum class ScalarOp : uint8_t {
  // One operand.
  cast,
  bitcast,
  negate,
  abs,
  bit_not,
  sqrt,
  rsqrt,
  exp,
  expm1,
  log,
  log1p,
  sin,
  cos,
  tanh,
  erf,
  erfc,
  floor,
  rint,
  is_nan,
  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  remainder,
  pow,
  minimum,
  maximum,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  less,
  less_equal,
  // Three operands.
  select,
};

enum class Reducer : uint8_t { sum, product, min, max };

// Memory that the caller supplies on each run.
struct Input {
  int slot;
  bool operator==(const Input&) const = default;
};

// The same value in every element.
struct Splat {
  Scalar value;
  bool operator==(const Splat&) const = default;
};

struct Literal {
  std::vector<Scalar> values;
  bool operator==(const Literal&) const = default;
};

// Element i is i.
struct Iota {
  bool operator==(const Iota&) const = default;
};

// Its operand, in memory of its own. The tag keeps two copies from being merged.
struct Copy {
  int tag;
  bool operator==(const Copy&) const = default;
};

struct Elementwise {
  ScalarOp op;
  DType operand_dtype;  // Of the last operand: a selection's first one is boolean.
  bool operator==(const Elementwise&) const = default;
};

// Reads its operand through strides, which may be zero or negative.
struct View {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t offset = 0;
  bool operator==(const View&) const = default;
};

// Along one axis, source element j lands at before + j * step.
struct PadAxis {
  int64_t source = 0;
  int64_t padded = 0;
  int64_t before = 0;
  int64_t step = 1;
  bool operator==(const PadAxis&) const = default;
};

// Operands: the source, and one element that fills the gaps.
struct Pad {
  std::vector<PadAxis> axes;
  bool operator==(const Pad&) const = default;
};

// An array seen as [outer, length, inner], for work along its middle axis.
struct Lines {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
  bool operator==(const Lines&) const = default;
};

// Operands: the source, and int32 positions along its lines. A position outside gives zeros.
struct Gather {
  Lines source;
  bool operator==(const Gather&) const = default;
};

enum class Distribution : uint8_t { bits, uniform, normal, truncated_normal };

// TensorFlow's Philox stream. Operands: a key of two uint32 and a counter of four.
struct Random {
  Distribution distribution;
  bool operator==(const Random&) const = default;
};

// Gives [outer, splits, inner]: each line is cut into `splits` pieces that are reduced apart.
struct Reduce {
  Reducer reducer;
  Lines lines;
  int64_t splits = 1;
  bool operator==(const Reduce&) const = default;
};

// The inclusive running reduction along each line.
struct Scan {
  Reducer reducer;
  Lines lines;
  bool operator==(const Scan&) const = default;
};

// Operands: a Copy of [rows, width] that is updated in place, int32 rows, and their updates.
struct Scatter {
  Reducer reducer = Reducer::sum;
  int64_t rows = 0;
  int64_t width = 0;
  // Then no row is named twice, and the updates are the new rows' bits, as unsigned integers.
  bool overwrites = false;
  // Then the Copy is left out, and the rows are those already in the node's own memory.
  bool into_variable = false;
  bool operator==(const Scatter&) const = default;
};

// Sorts each line of `length` uint64 and gives its `kept` lowest. graph/sorting.h joins these
// steps.
struct Sort {
  int64_t length;
  int64_t kept;
  // Both halves of each line are sorted already. Otherwise the length is a small power of two, and
  // all elements are kept.
  bool merges;
  bool operator==(const Sort&) const = default;
};

// [batch, m, k] times [batch, k, n] gives [splits, batch, m, n]: partial sums over pieces of k.
struct MatMul {
  int64_t batch;
  int64_t m;
  int64_t n;
  int64_t k;
  bool transpose_a;
  bool transpose_b;
  int64_t splits = 1;
  bool operator==(const MatMul&) const = default;
};

// Tap t of output position o reads input position o * stride + t * dilation - pad_before.
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  bool operator==(const WindowAxis&) const = default;
};

// A window that slides over NHWC images.
struct Window {
  int64_t batch = 1;
  WindowAxis rows;
  WindowAxis columns;

  int64_t taps() const { return rows.taps * columns.taps; }
  int64_t input_pixels() const { return batch * rows.input * columns.input; }
  int64_t output_pixels() const { return batch * rows.output * columns.output; }
  bool operator==(const Window&) const = default;
};

enum class Pass : uint8_t {
  forward,          // Operands: input, filter.
  input_gradient,   // Operands: output gradient, filter.
  filter_gradient,  // Operands: input, output gradient.
};

// Filters are HWIO. Like MatMul, it gives `splits` partial sums.
struct Convolution {
  Pass pass;
  Window window;
  int64_t input_channels;
  int64_t output_channels;
  int64_t groups;
  int64_t splits = 1;
  bool operator==(const Convolution&) const = default;
};

enum class StencilOp : uint8_t {
  sum,                // Operand: input.
  max,                // Operand: input.
  argmax,             // Operand: input. Gives the first tap that holds the maximum.
  weighted,           // Operands: input, [taps, channels] weights.
  tap_sum,            // Operand: [input pixels, taps, channels], of which each tap reads its own.
  sum_gradient,       // Operand: output gradient.
  tap_sum_gradient,   // Operand: [output pixels, taps, channels].
  max_gradient,       // Operands: output gradient, argmax.
  weighted_gradient,  // Operands: output gradient, weights.
};

inline bool is_gradient(StencilOp op) {
  return op >= StencilOp::sum_gradient;
}

// Window work that keeps channels apart: pooling and depthwise convolution.
struct Stencil {
  StencilOp op;
  Window window;
  int64_t channels;
  bool operator==(const Stencil&) const = default;
};

// Operands: input, output gradient. Gives [taps, splits, channels] partial sums.
struct StencilWeightGradient {
  Window window;
  int64_t channels;
  int64_t splits = 1;
  bool operator==(const StencilWeightGradient&) const = default;
};

enum class WinogradStep : uint8_t {
  input,            // From an image to 36 planes.
  filter,           // From 9 planes to 36.
  output,           // From 36 planes to an image.
  output_gradient,  // From an image to 36 planes.
  filter_gradient,  // From 36 planes to 9.
};

// One transform of Winograd's F(4x4, 3x3). A plane is [tiles, channels], or for a filter just
// `channels` weights. A second operand is not read; it only holds the step back until it is ready.
struct Winograd {
  WinogradStep step;
  Window window;
  int64_t channels;
  bool operator==(const Winograd&) const = default;
};

enum class Cell : uint8_t { lstm, gru, relu, tanh };

// The part of a recurrent layer that must go step by step. graph/recurrent.h gives the layouts.
struct Recurrence {
  Cell cell;
  bool backward;
  int64_t batch;
  int64_t steps;
  int64_t units;
  bool operator==(const Recurrence&) const = default;
};

class Operator;

// A product that DirectML computes. Operands, each whole in memory: its two, and any bias.
struct DirectmlProduct {
  std::shared_ptr<const Operator> compiled;
  double multiply_adds;
  bool operator==(const DirectmlProduct&) const = default;
};

using Primitive = std::variant<Input, Splat, Literal, Iota, Copy, Elementwise, View, Pad, Gather,
                               Random, Reduce, Scan, Scatter, Sort, MatMul, Convolution, Stencil,
                               StencilWeightGradient, Winograd, Recurrence, DirectmlProduct>;

}  // namespace tfdml
