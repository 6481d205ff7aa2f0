// One step of the GRU of the former tf.contrib.rnn. Unlike cuDNN's, it resets the state before the
// product.
#include "graph/lstm_cell.h"
#include "graph/products.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

// The first six inputs of both ops.
struct GruInputs {
  explicit GruInputs(const Op& op)
      : x(op.input(0)),
        hidden(op.input(1)),
        gate_weights(op.input(2)),
        candidate_weights(op.input(3)),
        gate_bias(op.input(4)),
        candidate_bias(op.input(5)) {
    require_rank(x, "x", 2);
    require_rank(hidden, "h_prev", 2);
    require_shape(hidden, "h_prev", {x.dim(0), units()});
    require_shape(gate_weights, "w_ru", {features() + units(), 2 * units()});
    require_shape(candidate_weights, "w_c", {features() + units(), units()});
    require_shape(gate_bias, "b_ru", {2 * units()});
    require_shape(candidate_bias, "b_c", {units()});
  }

  int64_t features() const { return x.dim(1); }
  int64_t units() const { return hidden.dim(1); }

  Value x;
  Value hidden;
  Value gate_weights;
  Value candidate_weights;
  Value gate_bias;
  Value candidate_bias;
};

Outputs step(Op& op) {
  const GruInputs in(op);
  const Value gates = sigmoid(matmul(concat({in.x, in.hidden}, 1), in.gate_weights) + in.gate_bias);
  const Value reset = slice_axis(gates, 1, {0, in.units()});
  const Value update = slice_axis(gates, 1, {in.units(), in.units()});
  const Value candidate =
      tanh(matmul(concat({in.x, in.hidden * reset}, 1), in.candidate_weights) + in.candidate_bias);
  return {reset, update, candidate, update * (in.hidden - candidate) + candidate};
}

Outputs step_gradient(Op& op) {
  const GruInputs in(op);
  for (const Value& given : op.inputs(6, 4)) {
    require_shape(given, "each of r, u, c and d_h", in.hidden.shape());
  }
  const Value reset = op.input(6);
  const Value update = op.input(7);
  const Value candidate = op.input(8);
  const Value dh = op.input(9);
  const auto of_x = [&](const Value& both) { return slice_axis(both, 1, {0, in.features()}); };
  const auto of_hidden = [&](const Value& both) {
    return slice_axis(both, 1, {in.features(), in.units()});
  };

  const Value candidate_sum = dh * (1 - update) * tanh_slope(candidate);
  const Value through_candidate = matmul(candidate_sum, swap_last_axes(in.candidate_weights));
  const Value gate_sums = concat({of_hidden(through_candidate) * in.hidden * sigmoid_slope(reset),
                                  dh * (in.hidden - candidate) * sigmoid_slope(update)},
                                 1);
  const Value through_gates = matmul(gate_sums, swap_last_axes(in.gate_weights));
  return {of_x(through_gates) + of_x(through_candidate),
          of_hidden(through_gates) + of_hidden(through_candidate) * reset + dh * update,
          candidate_sum, gate_sums};
}

}  // namespace

void register_block_gru_ops(OpRegistry& ops) {
  ops.add("GRUBlockCell", step).type("T", only_float32());
  ops.add("GRUBlockCellGrad", step_gradient).type("T", only_float32());
}

}  // namespace tfdml
