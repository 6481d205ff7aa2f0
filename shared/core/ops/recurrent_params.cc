#include "ops/recurrent_params.h"

#include <map>

#include "graph/recurrent.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Cell cell_of(const Op& op) {
  const std::map<std::string, Cell> cells = {
      {"lstm", Cell::lstm}, {"gru", Cell::gru}, {"rnn_relu", Cell::relu}, {"rnn_tanh", Cell::tanh}};
  const auto& mode = op.attribute<std::string>("rnn_mode");
  require(cells.contains(mode), "rnn_mode ", mode, " is not known");
  return cells.at(mode);
}

// The ops that only handle weights take the model's sizes as their first three inputs.
RecurrentModel described_model(Op& op) {
  return make_recurrent_model(op, op.integer(0), op.integer(1), op.integer(2));
}

void require_params(const RecurrentModel& model, const Value& params) {
  require(params.shape() == Shape{model.weight_count()}, "params has shape ", params.shape(),
          ", but the model has ", model.weight_count(), " weights");
}

// The canonical form has a tensor of its own for each gate of each piece.
std::vector<Shape> canonical_shapes(const Op& op, const RecurrentModel& model) {
  const int64_t gates = gate_count(model.cell);
  const int64_t count = 2 * gates * model.sweeps();
  for (const char* name : {"num_params", "num_params_weights", "num_params_biases"}) {
    require(!op.has_attribute(name) || op.attribute<int64_t>(name) == count, name, " must be ",
            count, " for this model");
  }
  std::vector<Shape> shapes;
  for (const Shape& piece : model.piece_shapes()) {
    shapes.insert(shapes.end(), gates, with_dim(piece, 0, model.units));
  }
  return shapes;
}

Value params_size(Op& op) {
  return integers(op.graph(), {described_model(op).weight_count()}, op.type_attribute("S"));
}

Outputs params_to_canonical(Op& op) {
  const RecurrentModel model = described_model(op);
  require_params(model, op.input(3));
  PieceReader reader(op.input(3));
  std::vector<Value> tensors;
  for (const Shape& shape : canonical_shapes(op, model)) {
    tensors.push_back(reader.take(shape));
  }
  return tensors;
}

// As in TensorFlow's own kernel, only the number of elements in each tensor matters.
Value canonical_to_params(Op& op) {
  const std::vector<Shape> shapes = canonical_shapes(op, described_model(op));
  const std::vector<Value> tensors = op.inputs(3, static_cast<int>(shapes.size()));
  for (size_t index = 0; index < shapes.size(); ++index) {
    require(tensors[index].size() == element_count(shapes[index]), "tensor ", index, " has shape ",
            tensors[index].shape(), ", but the model needs ", shapes[index]);
  }
  return join_pieces(tensors);
}

}  // namespace

std::vector<Shape> RecurrentModel::piece_shapes() const {
  const int64_t rows = gate_count(cell) * units;
  std::vector<Shape> shapes;
  for (int64_t sweep = 0; sweep < sweeps(); ++sweep) {
    shapes.push_back({rows, sweep < directions ? features : directions * units});
    shapes.push_back({rows, units});
  }
  shapes.insert(shapes.end(), 2 * sweeps(), {rows});
  return shapes;
}

int64_t RecurrentModel::weight_count() const {
  int64_t count = 0;
  for (const Shape& shape : piece_shapes()) {
    require(element_count(shape) <= kMaxElements - count, "the model has too many weights");
    count += element_count(shape);
  }
  return count;
}

int64_t direction_count(const Op& op) {
  return op.attribute<std::string>("direction") == "bidirectional" ? 2 : 1;
}

RecurrentModel make_recurrent_model(const Op& op, int64_t layers, int64_t units, int64_t features) {
  constexpr int64_t kMaxLayers = 1024;
  require(layers > 0 && layers <= kMaxLayers && units > 0 && features > 0, "a model cannot have ",
          layers, " layers of ", units, " units on ", features, " features");
  const auto& input_mode = op.attribute<std::string>("input_mode");
  if (input_mode == "skip_input" || (input_mode == "auto_select" && features == units)) {
    fail(ErrorCode::unimplemented, "the GPU only runs models whose first layer has input weights");
  }
  if (op.has_attribute("num_proj") && op.attribute<int64_t>("num_proj") != 0) {
    fail(ErrorCode::unimplemented, "the GPU does not run LSTM layers with a projection");
  }
  return {cell_of(op), direction_count(op), layers, units, features};
}

std::vector<SweepWeights> unpack_weights(const RecurrentModel& model, const Value& params) {
  require_params(model, params);
  PieceReader reader(params);
  std::vector<Value> pieces;
  for (const Shape& shape : model.piece_shapes()) {
    pieces.push_back(reader.take(shape));
  }
  const size_t matrices = pieces.size() / 2;
  std::vector<SweepWeights> sweeps;
  for (size_t at = 0; at < matrices; at += 2) {
    sweeps.push_back(
        {pieces[at], pieces[at + 1], pieces[matrices + at], pieces[matrices + at + 1]});
  }
  return sweeps;
}

Value pack_weights(const std::vector<SweepWeights>& sweeps) {
  std::vector<Value> pieces;
  for (const SweepWeights& sweep : sweeps) {
    pieces.insert(pieces.end(), {sweep.input, sweep.recurrent});
  }
  for (const SweepWeights& sweep : sweeps) {
    pieces.insert(pieces.end(), {sweep.input_bias, sweep.recurrent_bias});
  }
  return join_pieces(pieces);
}

Value PieceReader::take(const Shape& shape) {
  const Range range{.start = taken_, .count = element_count(shape)};
  taken_ += range.count;
  require(vector_.rank() == 1 && taken_ <= vector_.size(), "a tensor of shape ", vector_.shape(),
          " does not come from this model");
  return reshape(slice_axis(vector_, 0, range), shape);
}

Value join_pieces(const std::vector<Value>& pieces) {
  std::vector<Value> vectors;
  vectors.reserve(pieces.size());
  for (const Value& piece : pieces) {
    vectors.push_back(flatten(piece));
  }
  return vectors.size() == 1 ? vectors.front() : concat(vectors, 0);
}

void register_recurrent_params_ops(OpRegistry& ops) {
  const auto add = [&](const std::string& name, Lowering lower) {
    ops.add(name, std::move(lower))
        .type("T", floats())
        .host({"num_layers", "num_units", "input_size"});
  };
  add("CudnnRNNParamsSize", params_size);
  for (const std::string version : {"", "V2"}) {
    add("CudnnRNNParamsToCanonical" + version, params_to_canonical);
    add("CudnnRNNCanonicalToParams" + version, canonical_to_params);
  }
}

}  // namespace tfdml
