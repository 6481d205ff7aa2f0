// The three generations of CudnnRNN, which Keras's LSTM and GRU use whenever they see a GPU.
//
// The reserve space holds, layer by layer, any dropout factors of the layer's input and then what
// each of its sweeps has saved.
#include <algorithm>

#include "graph/random.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/recurrent_sweep.h"

namespace tfdml {
namespace {

// Only the third generation has this attribute, and it takes sequence lengths as input 4.
bool is_third_generation(const Op& op) {
  return op.has_attribute("time_major");
}

bool is_time_major(const Op& op) {
  return !is_third_generation(op) || op.attribute<bool>("time_major");
}

// Between the op's order of the first two axes and the one with the batch first.
Value reordered(const Op& op, const Value& x) {
  require_rank(x, "each sequence and state", 3);
  return is_time_major(op) ? transpose(x, {1, 0, 2}) : x;
}

RecurrentModel model_of(const Op& op) {
  const Value sequence = reordered(op, op.input(0));
  const Value hidden = reordered(op, op.input(1));
  require(sequence.size() > 0, "input must not be empty");
  return make_recurrent_model(op, hidden.dim(1) / direction_count(op), hidden.dim(2),
                              sequence.dim(2));
}

// What the forward and backward ops read in the same way.
class Network {
 public:
  explicit Network(const Op& op)
      : op_(&op), model_(model_of(op)), sequence_(reordered(op, op.input(0))) {
    const Value lengths = is_third_generation(op) ? op.input(4)
                                                  : full(op.graph(), static_cast<double>(steps()),
                                                         DType::int32, {batch()});
    require_shape(lengths, "sequence_lengths", {batch()});
    for (const SweepWeights& weights : unpack_weights(model_, op.input(3))) {
      sweeps_.emplace_back(model_.cell, weights, lengths,
                           std::ssize(sweeps_) % model_.directions == 1);
    }
    require(dropout() >= 0 && dropout() <= 1, "dropout must be from 0 to 1, but is ", dropout());
  }

  const RecurrentModel& model() const { return model_; }
  const Value& sequence() const { return sequence_; }
  const Sweep& sweep(int64_t index) const { return sweeps_[index]; }
  bool is_lstm() const { return model_.cell == Cell::lstm; }
  float dropout() const { return op_->attribute<float>("dropout"); }
  bool drops_input_of(int64_t layer) const { return layer > 0 && dropout() > 0; }

  Shape output_shape() const { return {batch(), steps(), model_.directions * model_.units}; }
  Shape saved_shape() const {
    return {batch(), steps() + 1, saved_parts(model_.cell), model_.units};
  }

  // One sweep's share of the hidden states at input `first` and the cells after them.
  SweepState state(int first, int64_t index) const {
    const Value hidden = share(op_->input(first), index);
    return {hidden, is_lstm() ? share(op_->input(first + 1), index) : full_like(hidden, 0)};
  }

  // One member of every sweep's state, in the op's layout.
  Value stacked(const std::vector<SweepState>& states, Value SweepState::* member) const {
    std::vector<Value> parts;
    parts.reserve(states.size());
    for (const SweepState& state : states) {
      parts.push_back(expand_dims(state.*member, 1));
    }
    return reordered(*op_, parts.size() == 1 ? parts.front() : concat(parts, 1));
  }

  // `saved` has an entry for each sweep up to this layer's last.
  Value layer_output(int64_t layer, const std::vector<Value>& saved) const {
    const int64_t first = layer * model_.directions;
    const Value forward = sweeps_[first].outputs(saved[first]);
    return model_.directions == 1
               ? forward
               : concat({forward, sweeps_[first + 1].outputs(saved[first + 1])}, 2);
  }

 private:
  int64_t batch() const { return sequence_.dim(0); }
  int64_t steps() const { return sequence_.dim(1); }

  Value share(const Value& states, int64_t index) const {
    const Value all = reordered(*op_, states);
    require_shape(all, "each state, with the batch first,",
                  {batch(), model_.sweeps(), model_.units});
    return reshape(slice_axis(all, 1, {index, 1}), {batch(), model_.units});
  }

  const Op* op_;
  RecurrentModel model_;
  Value sequence_;
  std::vector<Sweep> sweeps_;
};

// Zero for a dropped element, and for the others what keeps the expected value.
Value dropout_factors(Op& op, const Shape& shape, float rate) {
  const Value state = op.next_random_state(element_count(shape));
  const Value uniform = random(slice_axis(state, 0, {0, 2}), slice_axis(state, 0, {2, 4}),
                               Distribution::uniform, shape);
  return cast(uniform >= rate, DType::float32) * (rate < 1 ? 1 / (1 - rate) : 0);
}

Outputs forward(Op& op) {
  const Network network(op);
  const RecurrentModel& model = network.model();
  const bool is_training = op.attribute<bool>("is_training");
  Value sequence = network.sequence();
  std::vector<Value> saved;
  std::vector<Value> reserve;
  std::vector<SweepState> finals;
  for (int64_t layer = 0; layer < model.layers; ++layer) {
    if (is_training && network.drops_input_of(layer)) {
      reserve.push_back(dropout_factors(op, sequence.shape(), network.dropout()));
      sequence = sequence * reserve.back();
    }
    for (int64_t direction = 0; direction < model.directions; ++direction) {
      const int64_t index = layer * model.directions + direction;
      saved.push_back(network.sweep(index).run(sequence, network.state(1, index)));
      reserve.push_back(saved.back());
      finals.push_back(network.sweep(index).final_state(saved.back()));
    }
    sequence = network.layer_output(layer, saved);
  }
  return {reordered(op, sequence), network.stacked(finals, &SweepState::hidden),
          network.is_lstm() ? network.stacked(finals, &SweepState::cell) : scalar_like(sequence, 0),
          is_training ? join_pieces(reserve) : full(op.graph(), 0, DType::float32, {0})};
}

// The later generations also give bytes for the host, which cuDNN uses to note its algorithm.
Outputs forward_with_host_reserve(Op& op) {
  Outputs outputs = forward(op);
  outputs.values.push_back(full(op.graph(), 0, DType::int8, {0}));
  return outputs;
}

struct Reserve {
  std::vector<Value> factors;  // For each layer.
  std::vector<Value> saved;    // For each sweep.
};

Reserve read_reserve(const Network& network, const Value& space) {
  PieceReader reader(space);
  Reserve reserve;
  for (int64_t layer = 0; layer < network.model().layers; ++layer) {
    reserve.factors.push_back(network.drops_input_of(layer) ? reader.take(network.output_shape())
                                                            : scalar_like(space, 1));
    for (int64_t direction = 0; direction < network.model().directions; ++direction) {
      reserve.saved.push_back(reader.take(network.saved_shape()));
    }
  }
  return reserve;
}

Outputs backward(Op& op) {
  const Network network(op);
  const RecurrentModel& model = network.model();
  // The gradients of the three results, and then the reserve space.
  const int first = is_third_generation(op) ? 8 : 7;
  const Reserve reserve = read_reserve(network, op.input(first + 3));
  Value gradient = reordered(op, op.input(first));
  require_shape(gradient, "output_backprop, with the batch first,", network.output_shape());

  std::vector<SweepState> initials;
  std::vector<SweepWeights> weights;
  for (int64_t layer = model.layers - 1; layer >= 0; --layer) {
    const Value& factors = reserve.factors[layer];
    const Value input =
        layer == 0 ? network.sequence() : network.layer_output(layer - 1, reserve.saved) * factors;
    Value total = full_like(input, 0);
    for (int64_t direction = model.directions - 1; direction >= 0; --direction) {
      const int64_t index = layer * model.directions + direction;
      const Value share = slice_axis(gradient, 2, {direction * model.units, model.units});
      const SweepGradients found = network.sweep(index).gradients(
          input, reserve.saved[index], share, network.state(first + 1, index));
      total = total + found.sequence;
      initials.push_back(found.initial);
      weights.push_back(found.weights);
    }
    gradient = total * factors;
  }
  std::ranges::reverse(initials);
  std::ranges::reverse(weights);
  return {
      reordered(op, gradient), network.stacked(initials, &SweepState::hidden),
      network.is_lstm() ? network.stacked(initials, &SweepState::cell) : full_like(op.input(2), 0),
      pack_weights(weights)};
}

}  // namespace

void register_recurrent_ops(OpRegistry& ops) {
  for (const std::string version : {"", "V2", "V3"}) {
    ops.add("CudnnRNN" + version, version.empty() ? forward : forward_with_host_reserve)
        .type("T", floats());
    ops.add("CudnnRNNBackprop" + version, backward).type("T", floats());
  }
}

}  // namespace tfdml
