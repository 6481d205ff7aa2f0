// The one vector in which the CudnnRNN ops keep all their weights.
//
// A sweep is one direction of one layer; the forward one comes first. The vector holds each sweep's
// input weights and recurrent weights, and after all those each sweep's input biases and recurrent
// biases. Each is a run of gates in cuDNN's order, which tfdml/adjustments/gru.py makes Keras
// write.
#pragma once

#include "ops/op.h"

namespace tfdml {

struct SweepWeights {
  Value input;           // [gates * units, features]
  Value recurrent;       // [gates * units, units]
  Value input_bias;      // [gates * units]
  Value recurrent_bias;  // [gates * units]
};

struct RecurrentModel {
  Cell cell;
  int64_t directions;
  int64_t layers;
  int64_t units;
  int64_t features;

  int64_t sweeps() const { return layers * directions; }
  // The shapes of the matrices and bias vectors, in their order in the vector.
  std::vector<Shape> piece_shapes() const;
  int64_t weight_count() const;
};

int64_t direction_count(const Op& op);
// Takes the rest from the op's attributes. Throws for a model that the GPU does not run.
RecurrentModel make_recurrent_model(const Op& op, int64_t layers, int64_t units, int64_t features);

std::vector<SweepWeights> unpack_weights(const RecurrentModel& model, const Value& params);
Value pack_weights(const std::vector<SweepWeights>& sweeps);

// Takes consecutive pieces from a vector.
class PieceReader {
 public:
  explicit PieceReader(Value vector) : vector_(std::move(vector)) {}

  Value take(const Shape& shape);

 private:
  Value vector_;
  int64_t taken_ = 0;
};

// The vector that a PieceReader takes these pieces from.
Value join_pieces(const std::vector<Value>& pieces);

}  // namespace tfdml
