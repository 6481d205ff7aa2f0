// Fourier transforms over the last one, two or three axes. Those of real signals keep the lower
// half of the last axis.
#include "graph/fourier.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

using Transform = Complex (*)(const Complex& z, int64_t axis);

// Transforms the axes from `begin` to before `end`.
Complex over_axes(Transform transform, Complex z, int64_t begin, int64_t end) {
  for (int64_t axis = begin; axis < end; ++axis) {
    z = transform(z, axis);
  }
  return z;
}

Value complex_transform(const Op& op, Transform transform, int64_t axes) {
  const Value x = op.input(0);
  require_rank_at_least(x, "the input", axes);
  return as_complex64(over_axes(transform, as_complex(x), x.rank() - axes, x.rank()));
}

// The shape of the real side: the input's leading axes, and then `fft_length`.
Shape signal_shape(Op& op, int64_t axes) {
  require_rank_at_least(op.input(0), "the input", axes);
  require_shape(op.input(1), "fft_length", {axes});
  const Shape lengths = shape_input(op, 1);
  Shape shape = op.input(0).shape();
  std::ranges::copy(lengths, shape.end() - axes);
  return shape;
}

Shape spectrum_shape(Shape signal) {
  signal.back() = signal.back() == 0 ? 0 : signal.back() / 2 + 1;
  return signal;
}

// An empty input stands for zeros.
Value cropped(const Value& x, const Shape& shape) {
  std::vector<Range> ranges;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    require(x.dim(axis) == 0 || x.dim(axis) >= shape[axis], "the input must have at least shape ",
            shape, ", but has shape ", x.shape());
    ranges.push_back({.count = shape[axis]});
  }
  return x.size() == 0 ? full(x.graph(), 0, x.dtype(), shape) : slice(x, ranges);
}

Value real_transform(Op& op, int64_t axes) {
  const Shape shape = signal_shape(op, axes);
  const int64_t last = std::ssize(shape) - 1;
  const Complex whole = fourier_transform(as_complex(cropped(op.input(0), shape)), last);
  const Complex half =
      whole.map([&](const Value& part) { return cropped(part, spectrum_shape(shape)); });
  return as_complex64(over_axes(fourier_transform, half, last + 1 - axes, last));
}

Value inverse_real_transform(Op& op, int64_t axes) {
  const Shape shape = signal_shape(op, axes);
  const int64_t last = std::ssize(shape) - 1;
  const Complex given = as_complex(cropped(op.input(0), spectrum_shape(shape)));
  const Complex half = over_axes(inverse_fourier_transform, given, last + 1 - axes, last);
  // The upper frequencies are the conjugates of the lower ones.
  const int64_t missing = shape.back() - half.real.dim(last);
  const Complex upper = conjugate(half).map([&](const Value& part) {
    return slice_axis(part, last, {.start = missing, .count = missing, .step = -1});
  });
  const Complex whole{concat({half.real, upper.real}, last),
                      concat({half.imaginary, upper.imaginary}, last)};
  return inverse_fourier_transform(whole, last).real;
}

}  // namespace

void register_fourier_ops(OpRegistry& ops) {
  const DTypes complex = {DType::complex64};
  for (const int64_t axes : {1, 2, 3}) {
    const std::string name = axes == 1 ? "FFT" : cat("FFT", axes, "D");
    ops.add(name, [=](Op& op) { return complex_transform(op, fourier_transform, axes); })
        .type("Tcomplex", complex);
    ops.add("I" + name,
            [=](Op& op) { return complex_transform(op, inverse_fourier_transform, axes); })
        .type("Tcomplex", complex);

    const auto add_real = [&](const char* prefix, Value (*lower)(Op&, int64_t)) {
      ops.add(prefix + name, [=](Op& op) { return lower(op, axes); })
          .type("Treal", only_float32())
          .type("Tcomplex", complex)
          .host({"fft_length"});
    };
    add_real("R", real_transform);
    add_real("IR", inverse_real_transform);
  }
}

}  // namespace tfdml
