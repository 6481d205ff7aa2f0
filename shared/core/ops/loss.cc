// Softmax, and the losses and metrics of classification.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/functions.h"
#include "ops/indexing.h"

namespace tfdml {
namespace {

// The terms of a softmax along the last axis. The ops share them, so that the graph merges the
// reductions of a softmax and a loss on the same logits.
class Softmax {
 public:
  explicit Softmax(const Value& logits)
      : largest_(reduce(logits, Reducer::max, {logits.rank() - 1}, true)),
        shifted_(logits - largest_),
        total_(sum(exp(shifted_), {logits.rank() - 1}, true)) {}

  Value probabilities() const { return exp(shifted_) / total_; }
  // Takes all the logits, or one from each row.
  Value negative_log_probability(const Value& logits) const {
    return log(total_) - (logits - largest_);
  }

 private:
  Value largest_;
  Value shifted_;
  Value total_;
};

Value softmax(Op& op) {
  require_rank_at_least(op.input(0), "logits", 1);
  return Softmax(op.input(0)).probabilities();
}

Value log_softmax(Op& op) {
  require_rank_at_least(op.input(0), "logits", 1);
  return -Softmax(op.input(0)).negative_log_probability(op.input(0));
}

Outputs cross_entropy(Op& op) {
  const Shape shape = broadcast_shapes(op.input(0).shape(), op.input(1).shape());
  const Value logits = broadcast_to(op.input(0), shape);
  const Value labels = op.input(1);
  require_rank(logits, "the broadcast of logits and labels", 2);
  const Softmax terms(logits);
  return {sum(labels * terms.negative_log_probability(logits), {1}),
          terms.probabilities() - labels};
}

// Input 1 as a column of int32 classes, with -1 for a class that input 0 has no score for.
Value class_column(const Op& op) {
  const Value scores = op.input(0);
  require_rank(scores, "the scores", 2);
  require_shape(op.input(1), "the labels", {scores.dim(0)});
  return expand_dims(checked_indices(op.input(1), scores.dim(1)), 1);
}

// A label out of range gives a row of NaN, as in TensorFlow's CUDA kernel.
Outputs sparse_cross_entropy(Op& op) {
  const Value logits = op.input(0);
  const Value label = class_column(op);
  require(logits.dim(1) > 0, "there must be at least one class");
  const Softmax terms(logits);
  const Value loss = terms.negative_log_probability(gather_in_batches(logits, label, 1, 1));
  const Value is_label = equal(coordinate(op.graph(), logits.shape(), 1), label);
  const Value gradient = terms.probabilities() - cast(is_label, logits.dtype());
  return {flatten(select(label < 0, kNan, loss)), select(label < 0, kNan, gradient)};
}

// A row with a score that is not finite is never right.
Value in_top_k(Op& op) {
  const Value scores = op.input(0);
  const Value label = class_column(op);
  const Value k = op.has_attribute("k")
                      ? splat(op.graph(), op.attribute<int64_t>("k"), DType::int64)
                      : scalar_input(op, 2, "k");
  const Value better = cast(scores > gather_in_batches(scores, label, 1, 1), DType::int32);
  return (cast(sum(better, {1}), k.dtype()) < k) & reduce(is_finite(scores), Reducer::min, {1}) &
         flatten(label >= 0);
}

}  // namespace

void register_loss_ops(OpRegistry& ops) {
  ops.add("Softmax", softmax).type("T", floats());
  ops.add("LogSoftmax", log_softmax).type("T", floats());
  ops.add("SoftmaxCrossEntropyWithLogits", cross_entropy).type("T", floats());
  ops.add("SparseSoftmaxCrossEntropyWithLogits", sparse_cross_entropy).type("T", floats());
  ops.add("InTopK", in_top_k).type("T", index_types());
  ops.add("InTopKV2", in_top_k).type("T", index_types());
}

}  // namespace tfdml
