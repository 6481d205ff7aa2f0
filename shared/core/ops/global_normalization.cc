// Batch normalisation by given statistics, as graphs from before TensorFlow 1.0 have it.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

// Inputs 0 to 2 are NHWC images, their mean and their variance.
class GlobalNormalization {
 public:
  GlobalNormalization(const Op& op, int gamma_index)
      : centered_(op.input(0) - channel_vector(op, 1)),
        inverse_(rsqrt(channel_vector(op, 2) + op.attribute<float>("variance_epsilon"))),
        scales_(op.attribute<bool>("scale_after_normalization")),
        factor_(scales_ ? inverse_ * channel_vector(op, gamma_index) : inverse_) {}

  static Value channel_vector(const Op& op, int index) {
    require_rank(op.input(0), "the input", 4);
    require_shape(op.input(index), "each vector", {op.input(0).dim(3)});
    return op.input(index);
  }

  Value normalized() const { return centered_ * factor_; }

  // For the input, the mean, the variance, beta and gamma.
  Outputs gradients(const Value& dy) const {
    require_shape(dy, "backprop", centered_.shape());
    const Value total = sum(dy, {0, 1, 2});
    const Value weighted = sum(dy * centered_, {0, 1, 2});
    return {dy * factor_, -total * factor_, -0.5 * weighted * factor_ * inverse_ * inverse_, total,
            scales_ ? weighted * inverse_ : full_like(total, 0)};
  }

 private:
  Value centered_;
  Value inverse_;
  bool scales_;
  Value factor_;
};

Value normalize(Op& op) {
  return GlobalNormalization(op, 4).normalized() + GlobalNormalization::channel_vector(op, 3);
}

Outputs normalize_gradient(Op& op) {
  return GlobalNormalization(op, 3).gradients(op.input(4));
}

}  // namespace

void register_global_normalization_ops(OpRegistry& ops) {
  ops.add("BatchNormWithGlobalNormalization", normalize).type("T", floats());
  ops.add("BatchNormWithGlobalNormalizationGrad", normalize_gradient).type("T", floats());
}

}  // namespace tfdml
