#include "graph/elementwise.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "graph/movement.h"

namespace tfdml {
namespace {

bool holds(const Value& x, double number) {
  const auto* splat = x.node().as<Splat>();
  return splat != nullptr && splat->value == scalar_from_float(number, x.dtype());
}

// The operand that `op` leaves as it is, or a cheaper equal.
std::optional<Value> simplified(ScalarOp op, const std::vector<Value>& operands) {
  const Value& a = operands.front();
  const Value& b = operands.back();
  switch (op) {
    case ScalarOp::select:
      if (a.node().is<Splat>() || operands[1].id() == b.id()) {
        return holds(a, 1) ? operands[1] : b;
      }
      break;
    case ScalarOp::add:
    case ScalarOp::bit_or:
      if (holds(a, 0) || holds(b, 0)) {
        return holds(a, 0) ? b : a;
      }
      break;
    case ScalarOp::multiply:
      if (holds(a, 1) || holds(b, 1)) {
        return holds(a, 1) ? b : a;
      }
      break;
    case ScalarOp::subtract:
    case ScalarOp::divide:
      if (holds(b, op == ScalarOp::divide ? 1 : 0)) {
        return a;
      }
      break;
    case ScalarOp::pow:
      if (holds(b, 1) || holds(b, 2)) {
        return holds(b, 1) ? a : a * a;
      }
      break;
    default:
      break;
  }
  return std::nullopt;
}

Value make_elementwise(ScalarOp op, DType dtype, const std::vector<Value>& operands);

// The one element behind a value that repeats it, seen `size` times.
std::optional<Value> as_repeated(const Value& x, int64_t size) {
  const Node& node = x.node();
  if (const auto* constant = node.as<Splat>()) {
    return splat(x.graph(), constant->value, x.dtype(), {size});
  }
  if (node.is<View>() && x.graph()[node.operands[0]].size == 1) {
    return broadcast_to(Value(x.graph(), node.operands[0], {}), {size});
  }
  return std::nullopt;
}

// When all operands are the same broadcast or transposition, works on their sources instead: the
// work shrinks, or joins the kernel that made the sources.
std::optional<Value> before_shared_view(ScalarOp op, DType dtype,
                                        const std::vector<Value>& operands) {
  Graph& graph = operands.front().graph();
  const View* view = nullptr;
  int64_t source_size = 0;
  for (const Value& operand : operands) {
    if (operand.node().is<View>() && graph[operand.node().operands[0]].size > source_size) {
      view = operand.node().as<View>();
      source_size = graph[operand.node().operands[0]].size;
    }
  }
  if (view == nullptr || source_size > operands.front().size()) {
    return std::nullopt;
  }

  std::vector<Value> sources;
  for (const Value& operand : operands) {
    const Node& node = operand.node();
    if (std::optional<Value> repeated = as_repeated(operand, source_size)) {
      sources.push_back(*repeated);
    } else if (node.is<View>() && *node.as<View>() == *view &&
               graph[node.operands[0]].size == source_size) {
      sources.emplace_back(graph, node.operands[0], Shape{source_size});
    } else {
      return std::nullopt;
    }
  }
  return make_value(graph, *view, dtype, operands.front().shape(),
                    {make_elementwise(op, dtype, sources)});
}

// The operands already have one shape.
Value make_elementwise(ScalarOp op, DType dtype, const std::vector<Value>& operands) {
  if (std::optional<Value> result = simplified(op, operands)) {
    return *result;
  }
  if (std::optional<Value> result = before_shared_view(op, dtype, operands)) {
    return *result;
  }
  const Value& last = operands.back();
  if (op == ScalarOp::cast && widens_halves(last.node())) {
    return cast(Value(last.graph(), last.node().operands[0], last.shape()), dtype);
  }
  return make_value(last.graph(), Elementwise{op, last.dtype()}, dtype, last.shape(), operands);
}

Value binary(ScalarOp op, Operand a, Operand b) {
  return apply(op, {a.beside(b), b.beside(a)});
}

Value bitcast_same_width(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : make_elementwise(ScalarOp::bitcast, dtype, {x});
}

// 0, 8 * narrow, 16 * narrow, ...: where each narrow part sits in a wide word.
Value part_shifts(Graph& graph, int narrow, int wide) {
  return cast(iota(graph, wide / narrow) * (8.0 * narrow), unsigned_of_width(wide));
}

}  // namespace

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() > b.size() ? a : b;
  const Shape& shorter = a.size() > b.size() ? b : a;
  const size_t skipped = result.size() - shorter.size();
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& dim = result[skipped + axis];
    require(dim == shorter[axis] || dim == 1 || shorter[axis] == 1, "Incompatible shapes: ", a,
            " vs. ", b);
    dim = dim == 1 ? shorter[axis] : dim;
  }
  return result;
}

Value apply(ScalarOp op, std::vector<Value> operands) {
  const DType operand_dtype = operands.back().dtype();
  Shape shape;
  for (size_t index = 0; index < operands.size(); ++index) {
    const DType wanted = op == ScalarOp::select && index == 0 ? DType::boolean : operand_dtype;
    expect(operands[index].dtype() == wanted, "an operand is ", name_of(operands[index].dtype()),
           " where ", name_of(wanted), " is needed");
    shape = broadcast_shapes(shape, operands[index].shape());
  }
  for (Value& operand : operands) {
    operand = broadcast_to(operand, shape);
  }
  const bool test = op == ScalarOp::equal || op == ScalarOp::less || op == ScalarOp::less_equal ||
                    op == ScalarOp::is_nan;
  return make_elementwise(op, test ? DType::boolean : operand_dtype, operands);
}

Value cast(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : make_elementwise(ScalarOp::cast, dtype, {x});
}

bool widens_halves(const Node& node) {
  const auto* elementwise = node.as<Elementwise>();
  return elementwise != nullptr && elementwise->op == ScalarOp::cast &&
         is_float(elementwise->operand_dtype) && node.dtype == DType::float32;
}

Value bitcast(const Value& x, DType dtype) {
  const int from = byte_width(x.dtype());
  const int to = byte_width(dtype);
  if (from == to) {
    return bitcast_same_width(x, dtype);
  }
  const Value bits = bitcast_same_width(x, unsigned_of_width(from));
  if (from > to) {
    const Value parts = expand_dims(bits, x.rank()) >> part_shifts(x.graph(), to, from);
    return bitcast_same_width(cast(parts, unsigned_of_width(to)), dtype);
  }
  const int64_t count = to / from;
  require(x.rank() > 0 && x.dim(-1) == count, "cannot bitcast shape ", x.shape(), " from ",
          name_of(x.dtype()), " to ", name_of(dtype));
  const Shape shape(x.shape().begin(), x.shape().end() - 1);
  Value word = full(x.graph(), 0, unsigned_of_width(to), shape);
  for (int64_t index = 0; index < count; ++index) {
    const Value part = reshape(slice_axis(bits, x.rank() - 1, {index, 1}), shape);
    word = word | (cast(part, word.dtype()) << static_cast<double>(8 * index * from));
  }
  return bitcast_same_width(word, dtype);
}

Value Operand::beside(const Operand& other) const {
  if (value_ != nullptr) {
    return *value_;
  }
  if (other.value_ == nullptr) {
    fail(ErrorCode::internal, "two plain numbers have no dtype");
  }
  return scalar_like(*other.value_, number_);
}

Value sigmoid(const Value& x) {
  return 1 / (1 + exp(-x));
}

Value not_equal(Operand a, Operand b) {
  return ~equal(a, b);
}

Value operator>(Operand a, Operand b) {
  return b < a;
}

Value operator>=(Operand a, Operand b) {
  return b <= a;
}

Value select(const Value& condition, Operand if_true, Operand if_false) {
  return apply(ScalarOp::select, {condition, if_true.beside(if_false), if_false.beside(if_true)});
}

Value operator-(const Value& x) {
  return apply(ScalarOp::negate, {x});
}

Value operator~(const Value& x) {
  return apply(ScalarOp::bit_not, {x});
}

Value abs(const Value& x) {
  return apply(ScalarOp::abs, {x});
}

Value sqrt(const Value& x) {
  return apply(ScalarOp::sqrt, {x});
}

Value rsqrt(const Value& x) {
  return apply(ScalarOp::rsqrt, {x});
}

Value exp(const Value& x) {
  return apply(ScalarOp::exp, {x});
}

Value expm1(const Value& x) {
  return apply(ScalarOp::expm1, {x});
}

Value log(const Value& x) {
  return apply(ScalarOp::log, {x});
}

Value log1p(const Value& x) {
  return apply(ScalarOp::log1p, {x});
}

Value sin(const Value& x) {
  return apply(ScalarOp::sin, {x});
}

Value cos(const Value& x) {
  return apply(ScalarOp::cos, {x});
}

Value tanh(const Value& x) {
  return apply(ScalarOp::tanh, {x});
}

Value erf(const Value& x) {
  return apply(ScalarOp::erf, {x});
}

Value erfc(const Value& x) {
  return apply(ScalarOp::erfc, {x});
}

Value floor(const Value& x) {
  return apply(ScalarOp::floor, {x});
}

Value rint(const Value& x) {
  return apply(ScalarOp::rint, {x});
}

Value is_nan(const Value& x) {
  return apply(ScalarOp::is_nan, {x});
}

Value operator+(Operand a, Operand b) {
  return binary(ScalarOp::add, a, b);
}

Value operator-(Operand a, Operand b) {
  return binary(ScalarOp::subtract, a, b);
}

Value operator*(Operand a, Operand b) {
  return binary(ScalarOp::multiply, a, b);
}

Value operator/(Operand a, Operand b) {
  return binary(ScalarOp::divide, a, b);
}

Value operator%(Operand a, Operand b) {
  return binary(ScalarOp::remainder, a, b);
}

Value pow(Operand a, Operand b) {
  return binary(ScalarOp::pow, a, b);
}

Value minimum(Operand a, Operand b) {
  return binary(ScalarOp::minimum, a, b);
}

Value maximum(Operand a, Operand b) {
  return binary(ScalarOp::maximum, a, b);
}

Value operator&(Operand a, Operand b) {
  return binary(ScalarOp::bit_and, a, b);
}

Value operator|(Operand a, Operand b) {
  return binary(ScalarOp::bit_or, a, b);
}

Value operator^(Operand a, Operand b) {
  return binary(ScalarOp::bit_xor, a, b);
}

Value operator<<(Operand a, Operand b) {
  return binary(ScalarOp::shift_left, a, b);
}

Value operator>>(Operand a, Operand b) {
  return binary(ScalarOp::shift_right, a, b);
}

Value equal(Operand a, Operand b) {
  return binary(ScalarOp::equal, a, b);
}

Value operator<(Operand a, Operand b) {
  return binary(ScalarOp::less, a, b);
}

Value operator<=(Operand a, Operand b) {
  return binary(ScalarOp::less_equal, a, b);
}

}  // namespace tfdml
