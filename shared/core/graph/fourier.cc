// A short transform is one matrix product. A longer one is split by a factor of its length (Cooley
// and Tukey), or, if it has no small factor, becomes a convolution (Bluestein).
#include "graph/fourier.h"

#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"

namespace tfdml {
namespace {

// Up to here a product costs less than another pass over memory.
constexpr int64_t kMaxDirectLength = 64;

// Element i is exp(-2 pi j * numerator(i) / denominator), worked out on the host in double.
Complex unit_roots(Graph& graph, const Shape& shape, int64_t denominator,
                   const std::function<int64_t(int64_t)>& numerator) {
  std::vector<Scalar> real;
  std::vector<Scalar> imaginary;
  for (int64_t index = 0; index < element_count(shape); ++index) {
    const int64_t steps = numerator(index) % denominator;
    const double angle =
        -2 * std::numbers::pi * static_cast<double>(steps) / static_cast<double>(denominator);
    const bool on_an_axis = 4 * steps % denominator == 0;
    const auto part = [&](double x) {
      return scalar_from_float(on_an_axis ? std::round(x) : x, DType::float32);
    };
    real.push_back(part(std::cos(angle)));
    imaginary.push_back(part(std::sin(angle)));
  }
  return {literal(graph, std::move(real), DType::float32, shape),
          literal(graph, std::move(imaginary), DType::float32, shape)};
}

// A matrix with exp(-2 pi j * row * column / denominator).
Complex twiddles(Graph& graph, int64_t rows, int64_t columns, int64_t denominator) {
  return unit_roots(graph, {rows, columns}, denominator,
                    [&](int64_t index) { return index / columns * (index % columns); });
}

Complex reshaped(const Complex& z, const Shape& shape) {
  return z.map([&](const Value& part) { return reshape(part, shape); });
}

Complex sliced(const Complex& rows, Range range) {
  return rows.map([&](const Value& part) { return slice_axis(part, 1, range); });
}

// Each of these functions transforms the rows of a matrix.
Complex transform_rows(const Complex& rows);

// One real product gives both parts side by side.
Complex by_product(const Complex& rows) {
  const int64_t length = rows.real.dim(1);
  const auto [cosines, sines] = twiddles(rows.real.graph(), length, length, length);
  const Value matrix = concat({concat({cosines, sines}, 1), concat({-sines, cosines}, 1)}, 0);
  const Value both = matmul(concat({rows.real, rows.imaginary}, 1), matrix);
  return {slice_axis(both, 1, {0, length}), slice_axis(both, 1, {length, length})};
}

// Sees each row as a matrix of `factor` rows, and transforms its columns and then its rows.
Complex by_factor(const Complex& rows, int64_t factor) {
  const int64_t count = rows.real.dim(0);
  const int64_t length = rows.real.dim(1);
  const int64_t rest = length / factor;
  const auto turned = [&](const Complex& z, int64_t height, int64_t width) {
    return reshaped(reshaped(z, {count, height, width}).map(swap_last_axes),
                    {count * width, height});
  };
  const Complex columns = reshaped(by_product(turned(rows, factor, rest)), {count, rest, factor});
  const Complex twisted = columns * twiddles(rows.real.graph(), rest, factor, length);
  return reshaped(turned(transform_rows(turned(twisted, rest, factor)), factor, rest),
                  rows.shape());
}

// 2 * n * k = n^2 + k^2 - (k - n)^2, so the transform is a convolution between two chirps.
Complex by_convolution(const Complex& rows) {
  const int64_t length = rows.real.dim(1);
  const auto period = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
  const Complex chirp = unit_roots(rows.real.graph(), {1, length}, 2 * length,
                                   [](int64_t index) { return index * index; });
  const auto padded = [&](const Value& part, int64_t width) {
    return pad(part, {{}, {.after = width - length}}, scalar_like(part, 0));
  };
  const Complex signal =
      (rows * chirp).map([&](const Value& part) { return padded(part, period); });
  const Complex kernel = conjugate(chirp).map([&](const Value& part) {
    const Value backwards = slice_axis(part, 1, {length - 1, length - 1, -1});
    return concat({padded(part, period - backwards.size()), backwards}, 1);
  });
  const Complex convolved =
      inverse_fourier_transform(transform_rows(signal) * transform_rows(kernel), 1);
  return sliced(convolved, {0, length}) * chirp;
}

// The small factor that is nearest to an even split into the fewest products, or 1.
int64_t best_factor(int64_t length) {
  const double logarithm = std::log2(static_cast<double>(length));
  const double ideal = logarithm / std::ceil(logarithm / std::log2(kMaxDirectLength));
  const auto distance = [&](int64_t factor) {
    return std::abs(std::log2(static_cast<double>(factor)) - ideal);
  };
  int64_t best = 1;
  for (int64_t factor = kMaxDirectLength; factor > 1; --factor) {
    if (length % factor == 0 && (best == 1 || distance(factor) < distance(best))) {
      best = factor;
    }
  }
  return best;
}

Complex transform_rows(const Complex& rows) {
  const int64_t length = rows.real.dim(1);
  if (length <= kMaxDirectLength) {
    return by_product(rows);
  }
  const int64_t factor = best_factor(length);
  return factor > 1 ? by_factor(rows, factor) : by_convolution(rows);
}

}  // namespace

Complex fourier_transform(const Complex& z, int64_t axis) {
  if (z.real.size() == 0 || z.real.dim(axis) == 1) {
    return z;
  }
  const Lines lines = lines_along(z.shape(), axis);
  const Complex last = reshaped(z, {lines.outer, lines.length, lines.inner}).map(swap_last_axes);
  const Complex rows = transform_rows(reshaped(last, {lines.outer * lines.inner, lines.length}));
  return reshaped(reshaped(rows, last.shape()).map(swap_last_axes), z.shape());
}

Complex inverse_fourier_transform(const Complex& z, int64_t axis) {
  const auto length = static_cast<double>(z.real.dim(axis));
  return conjugate(fourier_transform(conjugate(z), axis)).map([&](const Value& part) {
    return part / length;
  });
}

}  // namespace tfdml
