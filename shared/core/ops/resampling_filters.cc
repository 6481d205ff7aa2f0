#include "ops/resampling_filters.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "base/error.h"

namespace tfdml {
namespace {

// Keys's cubic convolution. `a` is its slope at a distance of one.
float cubic(float x, float a) {
  if (x < 1) {
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  }
  return x < 2 ? a * (x - 1) * (x - 2) * (x - 2) : 0;
}

float mitchell_cubic(float x) {
  if (x < 1) {
    return ((21 * x - 36) * x * x + 16) / 18;
  }
  return x < 2 ? (8 - 7 * x) * (x - 2) * (x - 2) / 18 : 0;
}

template <int kRadius>
float lanczos(float x) {
  const auto sinc = [](float t) {
    const float angle = std::numbers::pi_v<float> * t;
    return std::sin(angle) / angle;
  };
  if (x <= 1e-3F) {
    return 1;
  }
  return x > kRadius ? 0 : sinc(x) * sinc(x / kRadius);
}

float box(float x) {
  if (x == 0.5F) {
    return 0.5F;
  }
  return x < 0.5F ? 1 : 0;
}

struct Filter {
  float radius;
  float (*weight_at)(float distance);
};

Filter filter_named(const std::string& name) {
  const std::map<std::string, Filter> filters = {
      {"lanczos1", {1, lanczos<1>}},
      {"lanczos3", {3, lanczos<3>}},
      {"lanczos5", {5, lanczos<5>}},
      {"gaussian", {1.5F, [](float x) { return x < 1.5F ? std::exp(-2 * x * x) : 0; }}},
      {"box", {1, box}},
      {"triangle", {1, [](float x) { return std::max(1 - x, 0.0F); }}},
      {"keyscubic", {2, [](float x) { return cubic(x, -0.5F); }}},
      {"mitchellcubic", {2, mitchell_cubic}},
  };
  std::string lowercase = name;
  std::ranges::transform(name, lowercase.begin(), [](unsigned char c) { return std::tolower(c); });
  require(filters.contains(lowercase), "kernel_type ", name, " is not known");
  return filters.at(lowercase);
}

// Makes the weights add up to one. Where they add up to nothing, no tap is left.
void normalize(std::vector<Tap>& taps) {
  float total = 0;
  for (const Tap& tap : taps) {
    total += tap.weight;
  }
  if (std::abs(total) < 1000 * std::numeric_limits<float>::min()) {
    taps.clear();
  }
  for (Tap& tap : taps) {
    tap.weight /= total;
  }
}

int64_t clamped(float position, ResizedAxis axis) {
  return static_cast<int64_t>(std::clamp(position, 0.0F, static_cast<float>(axis.original - 1)));
}

}  // namespace

ResizedAxis checked_axis(int64_t original, int64_t resized) {
  constexpr int64_t kLongest = int64_t{1} << 24;  // Beyond it, float32 skips pixels.
  require(std::min(original, resized) > 0 && std::max(original, resized) < kLongest,
          "cannot resize between ", original, " and ", resized, " pixels");
  return {original, resized};
}

float step_of(ResizedAxis axis, bool align_corners) {
  const int64_t ends = align_corners && axis.resized > 1 ? 1 : 0;
  return static_cast<float>(axis.original - ends) / static_cast<float>(axis.resized - ends);
}

Resampling bicubic_resampling(ResizedAxis axis, bool align_corners, bool half_pixel_centers) {
  constexpr float kPhases = 1024;  // The CPU looks its weights up in a table of this size.
  const float center = half_pixel_centers ? 0.5F : 0;
  Resampling resampling(axis.resized);
  for (int64_t pixel = 0; pixel < axis.resized; ++pixel) {
    const float position =
        (static_cast<float>(pixel) + center) * step_of(axis, align_corners) - center;
    const float phase = std::rint((position - std::floor(position)) * kPhases) / kPhases;
    for (const float offset : {-1.0F, 0.0F, 1.0F, 2.0F}) {
      const float source = std::floor(position) + offset;
      const float weight = cubic(std::abs(offset - phase), half_pixel_centers ? -0.5F : -0.75F);
      // The older form repeats the edge, and the newer one leaves out what is beyond it.
      if (!half_pixel_centers || (source >= 0 && source < static_cast<float>(axis.original))) {
        resampling[pixel].push_back({clamped(source, axis), weight});
      }
    }
    normalize(resampling[pixel]);
  }
  return resampling;
}

Resampling area_resampling(ResizedAxis axis, bool align_corners) {
  const float step = step_of(axis, align_corners);
  Resampling resampling(axis.resized);
  for (int64_t pixel = 0; pixel < axis.resized; ++pixel) {
    const float begin = static_cast<float>(pixel) * step;
    const float end = static_cast<float>(pixel + 1) * step;
    for (auto source = static_cast<int64_t>(begin); static_cast<float>(source) < end; ++source) {
      const auto edge = static_cast<float>(source);
      const float overlap = std::min(edge + 1, end) - std::max(edge, begin);
      resampling[pixel].push_back({clamped(edge, axis), overlap});
    }
    if (step == 0) {
      resampling[pixel].push_back({0, 1});
    }
    normalize(resampling[pixel]);
  }
  return resampling;
}

Resampling placed_resampling(ResizedAxis axis, const Placement& placement) {
  const Filter filter = filter_named(placement.kernel);
  const float step = 1 / placement.scale;
  const float stretch = placement.antialias ? std::max(step, 1.0F) : 1;
  const float reach = filter.radius * stretch;
  Resampling resampling(axis.resized);
  for (int64_t pixel = 0; pixel < axis.resized; ++pixel) {
    const float center = (static_cast<float>(pixel) + 0.5F) * step - step * placement.translation;
    const bool is_inside = center >= 0 && center <= static_cast<float>(axis.original);
    if (!is_inside) {
      continue;
    }
    const int64_t last = clamped(std::floor(center + reach - 0.5F), axis);
    for (int64_t source = clamped(std::ceil(center - reach - 0.5F), axis); source <= last;
         ++source) {
      const float distance = std::abs(static_cast<float>(source) + 0.5F - center) * (1 / stretch);
      resampling[pixel].push_back({source, filter.weight_at(distance)});
    }
    normalize(resampling[pixel]);
  }
  return resampling;
}

Resampling transposed(const Resampling& resampling, int64_t original) {
  Resampling result(original);
  for (int64_t pixel = 0; pixel < std::ssize(resampling); ++pixel) {
    for (const Tap& tap : resampling[pixel]) {
      result[tap.source].push_back({pixel, tap.weight});
    }
  }
  return result;
}

}  // namespace tfdml
