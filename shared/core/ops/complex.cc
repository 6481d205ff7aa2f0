// complex64: its own ops, and enough of the others that spectra and their gradients stay on the
// GPU.
#include "graph/complex.h"

#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/formulas.h"

namespace tfdml {
namespace {

// An op with other inputs, so that a lowering for floats can work on one part of complex numbers.
class WithInputs final : public Op {
 public:
  WithInputs(Op& op, std::vector<Value> inputs) : Op(op), op_(&op), inputs_(std::move(inputs)) {}

  Graph& graph() const override { return op_->graph(); }
  int input_count() const override { return static_cast<int>(inputs_.size()); }
  Value input(int index) const override { return inputs_.at(index); }
  Value variable(int index) override { return op_->variable(index); }
  void assign(int index, const Value& value) override { op_->assign(index, value); }
  std::vector<Scalar> evaluate(const Value& value) override { return op_->evaluate(value); }
  Value next_random_state(int64_t blocks) override { return op_->next_random_state(blocks); }

 private:
  Op* op_;
  std::vector<Value> inputs_;
};

Value lower_with(const Lowering& lower, Op& op, std::vector<Value> inputs) {
  WithInputs substitute(op, std::move(inputs));
  return lower(substitute).values.front();
}

bool is_complex(const Value& x) {
  return x.dtype() == DType::complex64;
}

Complex complex_input(const Op& op, int index) {
  return as_complex(op.input(index));
}

// Lowers an op on complex numbers, given its lowering for floats.
using ComplexLowering = Complex (*)(Op& op, const Lowering& on_floats);

Complex part_by_part(Op& op, const Lowering& on_floats) {
  const auto lower_part = [&](Value Complex::* part) {
    std::vector<Value> inputs = op.inputs(0, op.input_count());
    for (Value& input : inputs) {
      input = is_complex(input) ? as_complex(input).*part : input;
    }
    return lower_with(on_floats, op, std::move(inputs));
  };
  return {lower_part(&Complex::real), lower_part(&Complex::imaginary)};
}

Complex product(Op& op, const Lowering& on_floats) {
  const auto factor = [&](int index, std::string_view adjoint) {
    const Complex z = complex_input(op, index);
    return op.has_attribute(adjoint) && op.attribute<bool>(adjoint) ? conjugate(z) : z;
  };
  return complex_product(factor(0, "adj_x"), factor(1, "adj_y"),
                         [&](In a, In b) { return lower_with(on_floats, op, {a, b}); });
}

Complex quotient(Op& op, const Lowering& /*on_floats*/) {
  return complex_input(op, 0) / complex_input(op, 1);
}

Complex quotient_or_zero(Op& op, const Lowering& on_floats) {
  const Complex divisor = complex_input(op, 1);
  const Value is_zero = equal(divisor.real, 0) & equal(divisor.imaginary, 0);
  return quotient(op, on_floats).map([&](In part) { return select(is_zero, 0, part); });
}

Complex squared(Op& op, const Lowering& /*on_floats*/) {
  return complex_input(op, 0) * complex_input(op, 0);
}

Complex exponential(Op& op, const Lowering& /*on_floats*/) {
  return exp(complex_input(op, 0));
}

OpSpec& allow_complex(OpRegistry& ops, std::string_view name) {
  OpSpec& spec = ops.at(name);
  for (TypeConstraint& constraint : spec.types) {
    constraint.allowed.push_back(DType::complex64);
  }
  return spec;
}

void extend_arithmetic(OpRegistry& ops) {
  const auto extend = [&](std::initializer_list<const char*> names, ComplexLowering on_complex) {
    for (const char* name : names) {
      OpSpec& spec = allow_complex(ops, name);
      spec.lower = [on_floats = spec.lower, on_complex](Op& op) -> Outputs {
        return is_complex(op.input(0)) ? as_complex64(on_complex(op, on_floats)) : on_floats(op);
      };
    }
  };
  extend({"Add", "AddV2", "AddN", "Sub", "Neg", "Sum", "Mean", "UnsortedSegmentSum"}, part_by_part);
  extend({"Mul", "MatMul", "BatchMatMulV2"}, product);
  extend({"Div", "RealDiv"}, quotient);
  extend({"DivNoNan"}, quotient_or_zero);
  extend({"Square"}, squared);
  extend({"Exp"}, exponential);
}

// A cast to another type drops the imaginary part.
void extend_cast(OpRegistry& ops) {
  OpSpec& spec = allow_complex(ops, "Cast");
  spec.lower = [on_floats = spec.lower](Op& op) -> Outputs {
    if (op.type_attribute("DstT") == DType::complex64) {
      return as_complex64(complex_input(op, 0));
    }
    return is_complex(op.input(0)) ? lower_with(on_floats, op, {complex_input(op, 0).real})
                                   : on_floats(op);
  };
}

void extend_movement(OpRegistry& ops) {
  // clang-format off
  for (const char* name : {
           "Const", "Fill", "ZerosLike", "OnesLike", "Identity", "Snapshot", "StopGradient",
           "Reshape", "ExpandDims", "Squeeze", "Shape", "ShapeN", "Size", "Rank", "Transpose",
           "ReverseV2", "BroadcastTo", "Tile", "ConcatV2", "Pack", "Unpack", "Split", "SplitV",
           "Slice", "StridedSlice", "StridedSliceGrad", "Pad", "PadV2", "GatherV2", "SelectV2"}) {
    allow_complex(ops, name);
  }
  // clang-format on
}

}  // namespace

void register_complex_ops(OpRegistry& ops) {
  const DTypes complex = {DType::complex64};
  ops.add("Complex", binary([](In real, In imaginary) { return as_complex64({real, imaginary}); }))
      .type("T", only_float32())
      .type("Tout", complex);
  ops.add("Conj", unary([](In z) { return as_complex64(conjugate(as_complex(z))); }))
      .type("T", complex);

  const auto add_real_valued = [&](const char* name, Lowering lower) {
    ops.add(name, std::move(lower)).type("T", complex).type("Tout", only_float32());
  };
  add_real_valued("Real", unary([](In z) { return as_complex(z).real; }));
  add_real_valued("Imag", unary([](In z) { return as_complex(z).imaginary; }));
  add_real_valued("ComplexAbs", unary([](In z) { return magnitude(as_complex(z)); }));
  add_real_valued("Angle", [atan2 = ops.at("Atan2").lower](Op& op) {
    const auto [real, imaginary] = complex_input(op, 0);
    return lower_with(atan2, op, {imaginary, real});
  });

  extend_arithmetic(ops);
  extend_cast(ops);
  extend_movement(ops);
}

}  // namespace tfdml
