// Fused batch normalisation, as Keras 2 uses it. The first two reserve spaces carry the mean and
// the biased variance to the gradient, as on the CPU.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// Moves between a batch of images and vectors with one number per channel.
class Channels {
 public:
  Channels(const Op& op, const Value& x) : rank_(x.rank()) {
    require(rank_ == 4 || rank_ == 5, "the input must have rank 4 or 5, but has shape ", x.shape());
    axis_ = has_channels_first(op) ? 1 : rank_ - 1;
    count_ = x.dim(axis_);
    samples_ = static_cast<double>(element_count(without_dim(x.shape(), axis_)));
  }

  Value checked(const Value& vector, std::string_view name) const {
    require_shape(vector, name, {count_});
    return vector;
  }

  Value spread(const Value& vector) const {
    return reshape(vector, vector_along(axis_, count_, rank_));
  }

  Value total(const Value& x) const { return sum(x, axes_except(axis_, rank_)); }
  double samples() const { return samples_; }

 private:
  int64_t rank_;
  int64_t axis_ = 0;
  int64_t count_ = 0;
  double samples_ = 0;
};

Value inverse_deviation(const Op& op, const Value& variance) {
  return rsqrt(variance + op.attribute<float>("epsilon"));
}

// Blends a statistic of this batch into the running one at input `index`.
Value running_average(const Op& op, int index, const Value& current) {
  const double factor = op.attribute<float>("exponential_avg_factor");
  if (factor == 1) {
    return current;
  }
  require_shape(op.input(index), "a running statistic", current.shape());
  return (1 - factor) * op.input(index) + factor * current;
}

Outputs batch_norm(Op& op) {
  const Value x = op.input(0);
  const Channels channels(op, x);
  const Value scale = channels.checked(op.input(1), "scale");
  const Value offset = channels.checked(op.input(2), "offset");
  const auto normalized = [&](const Value& mean, const Value& variance) {
    const Value factor = scale * inverse_deviation(op, variance);
    return (x - channels.spread(mean)) * channels.spread(factor) + channels.spread(offset);
  };
  const Value unused = scalar_like(scale, 0);

  if (!op.attribute<bool>("is_training")) {
    const Value mean = channels.checked(op.input(3), "mean");
    const Value variance = channels.checked(op.input(4), "variance");
    return {normalized(mean, variance), mean, variance, mean, variance, unused};
  }
  const double samples = channels.samples();
  const Value mean = channels.total(x) / samples;
  const Value centered = x - channels.spread(mean);
  const Value variance = channels.total(centered * centered) / samples;
  const Value unbiased = variance * (samples / std::max(samples - 1, 1.0));
  return {normalized(mean, variance),
          running_average(op, 3, mean),
          running_average(op, 4, unbiased),
          mean,
          variance,
          unused};
}

Outputs batch_norm_gradient(Op& op) {
  const Value dy = op.input(0);
  const Value x = op.input(1);
  require_shape(dy, "y_backprop", x.shape());
  const Channels channels(op, x);
  const Value scale = channels.checked(op.input(2), "scale");
  const Value centered = x - channels.spread(channels.checked(op.input(3), "the mean"));
  const Value inverse = inverse_deviation(op, channels.checked(op.input(4), "the variance"));

  const Value offset_gradient = channels.total(dy);
  const Value scale_gradient = channels.total(dy * centered) * inverse;
  Value flowing = dy;
  if (op.attribute<bool>("is_training")) {
    // The batch's mean and variance depend on the input too.
    flowing = dy - channels.spread(offset_gradient / channels.samples()) -
              centered * channels.spread(scale_gradient * inverse / channels.samples());
  }
  const Value unused = full(op.graph(), 0, scale.dtype(), {0});
  return {flowing * channels.spread(scale * inverse), scale_gradient, offset_gradient, unused,
          unused};
}

// Earlier versions lack the last reserve space.
Outputs earlier_batch_norm(Op& op) {
  Outputs outputs = batch_norm(op);
  outputs.values.pop_back();
  return outputs;
}

}  // namespace

void register_normalization_ops(OpRegistry& ops) {
  ops.add("FusedBatchNorm", earlier_batch_norm).type("T", only_float32());
  ops.add("FusedBatchNormGrad", batch_norm_gradient).type("T", only_float32());
  ops.add("FusedBatchNormV2", earlier_batch_norm).type("T", floats());
  ops.add("FusedBatchNormGradV2", batch_norm_gradient).type("T", floats());
  ops.add("FusedBatchNormV3", batch_norm).type("T", floats());
  ops.add("FusedBatchNormGradV3", batch_norm_gradient).type("T", floats());
}

}  // namespace tfdml
