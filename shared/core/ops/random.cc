// Random numbers. For the same seeds they are the numbers that the CPU draws.
#include <cmath>

#include "base/arithmetic.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/functions.h"
#include "ops/generators.h"
#include "ops/search.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// A generator, and the shape to draw from it.
struct Draw {
  Generator generator;
  Shape shape;

  Value of(Distribution distribution) const { return generator.draw(distribution, shape); }
};

using DrawSource = Draw (*)(Op&);

Draw node_draw(Op& op) {
  const Shape shape = shape_input(op, 0);
  return {node_generator(op, element_count(shape)), shape};
}

Draw seeded_draw(Op& op) {
  return {seeded_generator(op, 1), shape_input(op, 0)};
}

Draw keyed_draw(Op& op) {
  return {keyed_generator(op), shape_input(op, 0)};
}

Draw variable_draw(Op& op) {
  const Shape shape = shape_input(op, 2);
  const Value count = splat(op.graph(), element_count(shape), DType::int64);
  return {variable_generator(op, count), shape};
}

// Takes just as many low bits as the type's fraction has, since rounding could give 1.
Value uniform_halves(const Draw& draw, DType dtype) {
  const double steps = dtype == DType::float16 ? 1024 : 128;
  return cast(draw.of(Distribution::bits) & (steps - 1), DType::float32) * (1 / steps);
}

Lowering random_floats(DrawSource source, Distribution distribution) {
  return [=](Op& op) {
    const DType dtype = op.type_attribute("dtype");
    if (distribution == Distribution::uniform && dtype != DType::float32) {
      return uniform_halves(source(op), dtype);
    }
    return source(op).of(distribution);
  };
}

// Unsigned integers as wide as `dtype`. One of 64 bits takes two words of the stream.
Value random_bits(Draw draw, DType dtype) {
  if (byte_width(dtype) == 4) {
    return draw.of(Distribution::bits);
  }
  draw.shape.push_back(2);
  return bitcast(draw.of(Distribution::bits), DType::uint64);
}

Lowering random_full_integers(DrawSource source) {
  return [source](Op& op) {
    const DType dtype = op.type_attribute("dtype");
    return cast(random_bits(source(op), dtype), dtype);
  };
}

// The bounds are the last two inputs. They are on the host so that an empty range can raise.
Lowering random_integers(DrawSource source) {
  return [source](Op& op) {
    const int first = op.input_count() - 2;
    const Value low = scalar_input(op, first, "minval");
    const Value high = scalar_input(op, first + 1, "maxval");
    const Value bits = random_bits(source(op), low.dtype());
    require(bits.size() == 0 || op.evaluate(low < high).front() != 0,
            "minval must be below maxval");
    return low + cast(bits % cast(high - low, bits.dtype()), low.dtype());
  };
}

Value as_uint64(const Value& words) {
  return bitcast(reshape(words, {words.size() / 2, 2}), DType::uint64);
}

Outputs key_and_counter(Op& op) {
  const Generator generator = seeded_generator(op, 0);
  return {as_uint64(generator.key), as_uint64(generator.counter)};
}

Value algorithm(Op& op) {
  return splat(op.graph(), kPhiloxAlgorithm, DType::int32);
}

Outputs key_counter_and_algorithm(Op& op) {
  Outputs outputs = key_and_counter(op);
  outputs.values.push_back(algorithm(op));
  return outputs;
}

Outputs skip(Op& op) {
  variable_generator(op, scalar_input(op, 2, "delta"));
  return {};
}

Value read_and_skip(Op& op) {
  const Value state = op.variable(0);
  skip(op);
  return slice_axis(state, 0, {.count = 3});
}

// The CPU draws a float64 from two words: 20 bits of the first, and then the second.
Value leading_bits_of_doubles(const Generator& generator, const Shape& shape) {
  const Value pairs = generator.draw(Distribution::bits, {element_count(shape), 2});
  const Value first = slice_axis(pairs, 1, {.start = 0, .count = 1});
  const Value second = slice_axis(pairs, 1, {.start = 1, .count = 1});
  const Value bits = ((first & 0xfffff) << 4) | (second >> 28);
  return reshape(cast(bits, DType::float32) * std::ldexp(1.0, -24), shape);
}

// As on the CPU, a class whose logit is not finite is never drawn.
Value multinomial(Op& op) {
  require_rank(op.input(0), "logits", 2);
  require_rank(op.input(1), "num_samples", 0);
  const Value logits = select(is_finite(op.input(0)), op.input(0), -kInfinity);
  const Shape shape = {logits.dim(0), op.integer(1)};
  require(shape[1] >= 0, "num_samples must not be negative, but is ", shape[1]);
  require(logits.dim(1) > 0, "there must be at least one class");
  const Generator generator =
      op.input_count() == 3
          ? seeded_generator(op, 2)
          : node_generator(op, element_count({shape[0], round_up<int64_t>(shape[1], 4), 2}));

  const Value weights = exp(logits - reduce(logits, Reducer::max, {1}, true));
  // A parallel sum rounds differently at each place. The running maximum never falls, and stays
  // level across classes of no weight.
  const Value totals = select(weights > 0, scan(weights, Reducer::sum, 1), 0);
  const Value bounds = scan(totals, Reducer::max, 1);
  const Value whole = slice_axis(bounds, 1, {.start = logits.dim(1) - 1, .count = 1});
  const Value targets = leading_bits_of_doubles(generator, shape) * whole;
  return cast(search_sorted(bounds, targets, Side::right), op.type_attribute("output_dtype"));
}

// The ops that draw from one kind of generator. A kind may lack some.
struct Family {
  DrawSource source;
  std::vector<std::string> host_inputs;
  std::string uniform;
  std::string normal;
  std::string truncated_normal;
  std::string integers;
  std::string full_integers;
};

void register_family(OpRegistry& ops, const Family& family) {
  const auto add = [&](const std::string& name, Lowering lower) -> OpSpec& {
    OpSpec& spec = ops.add(name, std::move(lower)).host(family.host_inputs);
    spec.writes_variable = family.source == variable_draw;
    return spec;
  };
  const auto add_floats = [&](const std::string& name, Distribution distribution) {
    add(name, random_floats(family.source, distribution)).type("dtype", floats());
  };
  add_floats(family.uniform, Distribution::uniform);
  add_floats(family.normal, Distribution::normal);
  add_floats(family.truncated_normal, Distribution::truncated_normal);

  OpSpec& bounded = add(family.integers, random_integers(family.source))
                        .type(family.source == node_draw ? "Tout" : "dtype", index_types());
  bounded.host_inputs.insert(bounded.host_inputs.end(), {"minval", "maxval"});
  if (!family.full_integers.empty()) {
    add(family.full_integers, random_full_integers(family.source))
        .type("dtype", index_types() + DTypes{DType::uint32, DType::uint64});
  }
}

}  // namespace

void register_random_ops(OpRegistry& ops) {
  register_family(ops, {.source = node_draw,
                        .host_inputs = {"shape"},
                        .uniform = "RandomUniform",
                        .normal = "RandomStandardNormal",
                        .truncated_normal = "TruncatedNormal",
                        .integers = "RandomUniformInt"});
  register_family(ops, {.source = seeded_draw,
                        .host_inputs = {"shape"},
                        .uniform = "StatelessRandomUniform",
                        .normal = "StatelessRandomNormal",
                        .truncated_normal = "StatelessTruncatedNormal",
                        .integers = "StatelessRandomUniformInt",
                        .full_integers = "StatelessRandomUniformFullInt"});
  register_family(ops, {.source = keyed_draw,
                        .host_inputs = {"shape", "alg"},
                        .uniform = "StatelessRandomUniformV2",
                        .normal = "StatelessRandomNormalV2",
                        .truncated_normal = "StatelessTruncatedNormalV2",
                        .integers = "StatelessRandomUniformIntV2",
                        .full_integers = "StatelessRandomUniformFullIntV2"});
  register_family(ops, {.source = variable_draw,
                        .host_inputs = {"shape", "algorithm"},
                        .uniform = "StatefulUniform",
                        .normal = "StatefulStandardNormalV2",
                        .truncated_normal = "StatefulTruncatedNormal",
                        .integers = "StatefulUniformInt",
                        .full_integers = "StatefulUniformFullInt"});

  ops.add("StatelessRandomGetKeyCounter", key_and_counter).type("Tseed", index_types());
  ops.add("StatelessRandomGetKeyCounterAlg", key_counter_and_algorithm)
      .type("Tseed", index_types());
  ops.add("StatelessRandomGetAlg", algorithm);
  ops.add("RngSkip", skip).host({"algorithm"}).with(&OpSpec::writes_variable);
  ops.add("RngReadAndSkip", read_and_skip).host({"alg"}).with(&OpSpec::writes_variable);
  ops.add("Multinomial", multinomial).type("T", floats()).host({"num_samples"});
  ops.add("StatelessMultinomial", multinomial).type("T", floats()).host({"num_samples"});
}

}  // namespace tfdml
