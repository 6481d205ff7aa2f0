// The op that Keras's LSTM and GRU use whenever they see a GPU: one layer in one direction.
//
// `params` is flat: each gate's [units, features] input weights, each gate's [units, units]
// recurrent weights, the input biases, then the recurrent biases. The gates are in cuDNN's order,
// which tfdml/adjustments/gru.py makes Keras write.
#include "graph/recurrent.h"

#include "graph/products.h"
#include "ops/families.h"

namespace tfdml {
namespace {

struct Layer {
  bool time_major;
  int64_t batch;
  int64_t steps;
  int64_t units;
  int64_t gates;
  Value sequence;  // [batch, steps, features]
  Value input_weights;
  Value input_bias;
  Value recurrent_bias;
  RecurrentLayer core;

  bool is_lstm() const { return core.cell == Cell::lstm; }
  // To or from the op's own order of the first two axes.
  Value reordered(const Value& x) const { return time_major ? transpose(x, {1, 0, 2}) : x; }
  Shape state_shape() const { return time_major ? Shape{1, batch, units} : Shape{batch, 1, units}; }

  Value as_state(const Value& x) const {
    require(x.shape() == state_shape(), "a state has shape ", x.shape(), ", not ", state_shape());
    return reshape(x, {batch, units});
  }
};

Cell cell_of(const Op& op) {
  const auto& mode = op.attribute<std::string>("rnn_mode");
  const bool plain = op.attribute<std::string>("direction") == "unidirectional" &&
                     op.attribute<std::string>("input_mode") == "linear_input" &&
                     op.attribute<int64_t>("num_proj") == 0;
  const Value hidden = op.input(1);
  require(op.input(0).rank() == 3 && hidden.rank() == 3, "input and input_h must have rank 3");
  const int64_t layers = hidden.dim(op.attribute<bool>("time_major") ? 0 : 1);
  if (!plain || layers != 1 || (mode != "lstm" && mode != "gru")) {
    fail(ErrorCode::unimplemented,
         "the GPU runs one LSTM or GRU layer in one direction, without projection");
  }
  return mode == "lstm" ? Cell::lstm : Cell::gru;
}

Layer read_layer(const Op& op) {
  const Cell cell = cell_of(op);
  const bool time_major = op.attribute<bool>("time_major");
  const Value sequence = time_major ? transpose(op.input(0), {1, 0, 2}) : op.input(0);
  const int64_t features = sequence.dim(2);
  const int64_t units = op.input(1).dim(2);
  const int64_t rows = gate_count(cell) * units;
  const Value params = op.input(3);
  const Value lengths = op.input(4);
  require(sequence.size() > 0 && units > 0, "input and input_h must not be empty");
  require(params.shape() == Shape{rows * (features + units + 2)}, "params has shape ",
          params.shape(), ", but the layer has ", rows * (features + units + 2), " weights");
  require(lengths.shape() == Shape{sequence.dim(0)}, "sequence_lengths has shape ", lengths.shape(),
          " for a batch of ", sequence.dim(0));

  int64_t taken = 0;
  const auto take = [&](const Shape& shape) {
    taken += element_count(shape);
    return reshape(slice_axis(params, 0, {taken - element_count(shape), element_count(shape)}),
                   shape);
  };
  const Value input_weights = take({rows, features});
  const Value recurrent_weights = take({rows, units});
  const Value input_bias = take({rows});
  const Value recurrent_bias = take({rows});
  return {time_major,       sequence.dim(0),
          sequence.dim(1),  units,
          gate_count(cell), sequence,
          input_weights,    input_bias,
          recurrent_bias,   {cell, recurrent_weights, lengths}};
}

Outputs forward(Op& op) {
  const Layer layer = read_layer(op);
  Graph& graph = op.graph();
  // A GRU's candidate takes its recurrent bias before the reset gate, so that one stays apart.
  const int64_t merged = (layer.is_lstm() ? 4 : 2) * layer.units;
  const Value position = iota(graph, layer.gates * layer.units);
  const Value bias =
      layer.input_bias + select(position < static_cast<double>(merged), layer.recurrent_bias, 0);
  const Value extra = layer.is_lstm() ? layer.as_state(op.input(2))
                                      : slice_axis(layer.recurrent_bias, 0, {merged, layer.units});
  const Value inputs = matmul(layer.sequence, swap_last_axes(layer.input_weights)) + bias;
  const Value saved = recurrent_forward(layer.core, inputs, layer.as_state(op.input(1)), extra);

  const Value running =
      expand_dims(iota(graph, layer.steps), 1) < reshape(layer.core.lengths, {layer.batch, 1, 1});
  const Value outputs = select(running, recurrent_slice(saved, {1, layer.steps}, {0, 1}), 0);
  const auto last = [&](int64_t part) {
    return reshape(recurrent_slice(saved, {layer.steps, 1}, {part, 1}), layer.state_shape());
  };
  return {layer.reordered(outputs), last(0),
          layer.is_lstm() ? last(saved.dim(2) - 1) : scalar_like(saved, 0), saved,
          full(graph, 0, DType::int8, {0})};
}

Outputs backward(Op& op) {
  const Layer layer = read_layer(op);
  const Value saved = op.input(11);
  require(saved.shape() ==
              Shape{layer.batch, layer.steps + 1, saved_parts(layer.core.cell), layer.units},
          "reserve_space does not come from this layer's forward pass");
  require(op.input(8).rank() == 3 &&
              layer.reordered(op.input(8)).shape() == Shape{layer.batch, layer.steps, layer.units},
          "output_backprop has the wrong shape ", op.input(8).shape());
  const Value hidden = layer.as_state(op.input(9));
  const Value cell = layer.is_lstm() ? layer.as_state(op.input(10)) : full_like(hidden, 0);
  const Value gradients =
      recurrent_backward(layer.core, saved, layer.reordered(op.input(8)), hidden, cell);

  const auto by_row = [&](const Value& x) {
    return reshape(x, {layer.batch * layer.steps, x.dim(2)});
  };
  const auto gates_from = [&](int64_t part) {
    return by_row(recurrent_slice(gradients, {1, layer.steps}, {part, layer.gates}));
  };
  const Value input_side = gates_from(0);
  const Value recurrent_side = gates_from(gradients.dim(2) - layer.gates);
  const Value earlier_outputs = by_row(recurrent_slice(saved, {0, layer.steps}, {0, 1}));
  const Value params = concat({flatten(matmul(swap_last_axes(input_side), by_row(layer.sequence))),
                               flatten(matmul(swap_last_axes(recurrent_side), earlier_outputs)),
                               sum(input_side, {0}), sum(recurrent_side, {0})},
                              0);
  const auto initial = [&](int64_t part) {
    return reshape(recurrent_slice(gradients, {0, 1}, {part, 1}), layer.state_shape());
  };
  const Value sequence = reshape(matmul(input_side, layer.input_weights), layer.sequence.shape());
  return {layer.reordered(sequence), initial(0),
          layer.is_lstm() ? initial(1) : full_like(op.input(2), 0), params};
}

}  // namespace

void register_recurrent_ops(OpRegistry& ops) {
  ops.add("CudnnRNNV3", forward).type("T", {DType::float32});
  ops.add("CudnnRNNBackpropV3", backward).type("T", {DType::float32});
}

}  // namespace tfdml
