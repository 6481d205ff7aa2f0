// The gamma function's relatives, and the inverses of the error function.
#include <array>
#include <cmath>
#include <numbers>

#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"
#include "ops/functions.h"

namespace tfdml {
namespace {

using std::numbers::pi;

// From here on, three terms of the asymptotic series are exact in float32.
constexpr int kAsymptotic = 8;

// The Taylor series of log(gamma(2 + z)), for |z| up to 0.5.
std::vector<double> log_gamma_series() {
  std::vector<double> series = {0, 1 - std::numbers::egamma};
  for (int power = 2; power <= 11; ++power) {
    series.push_back((power % 2 == 0 ? 1 : -1) * (std::riemann_zeta(power) - 1) / power);
  }
  return series;
}

// Whole steps lead from x to near 2, and each one multiplies or divides gamma by a factor.
Value small_log_gamma(In x) {
  const Value whole = rint(x);
  const Value fraction = x - whole;
  Value above = scalar_like(x, 1);
  for (int step = 2; step < kAsymptotic; ++step) {
    above = above * select(whole > step, fraction + step, 1);
  }
  const Value below = select(whole < 1, x * (x + 1), select(whole < 2, x, 1));
  return polynomial(fraction, log_gamma_series()) + log(above / below);
}

Value stirling(In x) {
  constexpr std::array kSeries = {1.0 / 12, -1.0 / 360, 1.0 / 1260};
  const Value inverse = 1 / x;
  return (x - 0.5) * (log(x) - 1) + (std::log(2 * pi) - 1) / 2 +
         inverse * polynomial(square(inverse), kSeries);
}

// pi times x, less whole half turns.
Value reduced_angle(In x) {
  return pi * (x - rint(x));
}

Value log_gamma(In x) {
  const Value size = abs(x);
  const Value positive = select(size < kAsymptotic, small_log_gamma(size), stirling(size));
  const Value reflected = log(pi / abs(sin(reduced_angle(x)))) - log(size) - positive;
  return select(equal(size, kInfinity), size, select(x < 0, reflected, positive));
}

Value positive_digamma(In x) {
  constexpr std::array kSeries = {0.0, 1.0 / 12, -1.0 / 120, 1.0 / 252};
  const Value shifted = x + kAsymptotic;
  const Value inverse = 1 / shifted;
  Value result = log(shifted) - 0.5 * inverse - polynomial(square(inverse), kSeries);
  for (int step = kAsymptotic - 1; step >= 0; --step) {
    result = result - 1 / (x + step);
  }
  return result;
}

Value digamma(In x) {
  const Value positive = positive_digamma(select(x > 0, x, 1 - x));
  const Value angle = reduced_angle(x);
  const Value reflected = select(equal(angle, 0), kNan, positive - pi * cos(angle) / sin(angle));
  return select(x > 0, positive, select(equal(x, 0), -kInfinity, reflected));
}

// The x >= 0 with erf(x) = y. `tail` is 1 - y, which callers may know more exactly. Winitzki's
// approximation is within 0.2%, and two steps of Halley's method refine it.
Value inverse_erf(In y, In tail) {
  constexpr double kShape = 0.147;
  const Value is_central = y < 0.5;
  const Value depth = -select(is_central, log1p(-square(y)), log(tail * (1 + y)));
  const Value offset = 2 / (pi * kShape) - depth * 0.5;
  Value x = sqrt(depth / kShape / (sqrt(square(offset) + depth / kShape) + offset));
  for (int round = 0; round < 2; ++round) {
    const Value miss = select(is_central, erf(x) - y, tail - erfc(x));
    const Value step = miss * exp(square(x)) * (std::sqrt(pi) / 2);
    x = x - step / (1 + x * step);
  }
  return select(equal(tail, 0), kInfinity, x);
}

Value erfinv(In y) {
  return with_sign_of(inverse_erf(abs(y), 1 - abs(y)), y);
}

Value normal_quantile(In p) {
  const Value centered = 2 * p - 1;
  const Value size = inverse_erf(abs(centered), 2 * minimum(p, 1 - p));
  return with_sign_of(size * std::numbers::sqrt2, centered);
}

}  // namespace

void register_special_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, Value (*formula)(In)) {
    ops.add(name, unary(formula)).type("T", floats());
  };
  add("Erf", erf);
  add("Erfc", erfc);
  add("Erfinv", erfinv);
  add("Ndtri", normal_quantile);
  add("Lgamma", log_gamma);
  add("Digamma", digamma);
}

}  // namespace tfdml
