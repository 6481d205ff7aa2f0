// Random numbers. For the same seeds they are the numbers that the CPU draws.
#include "graph/random.h"

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// The members of tf.random.Algorithm. As on the CPU, the automatic choice is Philox.
constexpr int64_t kPhilox = 1;
constexpr int64_t kAutoSelect = 3;
constexpr int64_t kThreeFry = 2;

// The 128-bit blocks that a stateful op sets aside for each number that it draws.
constexpr int64_t kBlocksPerNumber = 256;

// A Philox generator, and the shape to draw from it.
struct Draw {
  Value key;
  Value counter;
  Shape shape;

  Value of(Distribution distribution) const { return random(key, counter, distribution, shape); }
};

using DrawSource = Draw (*)(Op&);

Value words(const Value& x) {
  return flatten(bitcast(x, DType::uint32));
}

Value run_of(const Value& vector, int64_t start, int64_t count) {
  return slice_axis(vector, 0, {.start = start, .count = count});
}

// One round of Philox under a fixed key mixes a seed into a key and the top half of a counter.
Outputs key_and_counter(Op& op) {
  const Value seed = op.input(0);
  require_shape(seed, "the seed", {2});
  const Value mixing_key = integers(op.graph(), {0x3ec8f720, 0x02461e29}, DType::uint32);
  const Value bits =
      random(mixing_key, words(cast(seed, DType::int64)), Distribution::bits, {2, 2});
  const Value mixed = bitcast(bits, DType::uint64);
  return {run_of(mixed, 0, 1), pad(run_of(mixed, 1, 1), {{.before = 1}}, scalar_like(mixed, 0))};
}

Draw stateless_draw(Op& op) {
  const Value counter = op.input(2);
  require_shape(op.input(1), "the key", {1});
  require(counter.rank() == 1 && counter.size() >= 2,
          "the counter must be a vector of at least 2 numbers, but has shape ", counter.shape());
  require_rank(op.input(3), "alg", 0);
  const int64_t algorithm = op.integer(3);
  if (algorithm == kThreeFry) {
    fail(ErrorCode::unimplemented, "the ThreeFry algorithm is not supported; use Philox");
  }
  require(algorithm == kPhilox || algorithm == kAutoSelect, "algorithm ", algorithm,
          " is not supported");
  return {words(op.input(1)), words(run_of(counter, 0, 2)), shape_input(op, 0)};
}

Draw stateful_draw(Op& op) {
  const Shape shape = shape_input(op, 0);
  const Value state = op.next_random_state(element_count(joined({shape, {kBlocksPerNumber}})));
  return {run_of(state, 0, 2), run_of(state, 2, 4), shape};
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

Value random_full_integers(Op& op) {
  const DType dtype = op.type_attribute("dtype");
  return cast(random_bits(stateless_draw(op), dtype), dtype);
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

}  // namespace

void register_random_ops(OpRegistry& ops) {
  const auto add_floats = [&](const char* stateful, const char* stateless, Distribution kind) {
    ops.add(stateful, random_floats(stateful_draw, kind)).type("dtype", floats()).host({"shape"});
    ops.add(stateless, random_floats(stateless_draw, kind))
        .type("dtype", floats())
        .host({"shape", "alg"});
  };
  add_floats("RandomUniform", "StatelessRandomUniformV2", Distribution::uniform);
  add_floats("RandomStandardNormal", "StatelessRandomNormalV2", Distribution::normal);
  add_floats("TruncatedNormal", "StatelessTruncatedNormalV2", Distribution::truncated_normal);

  ops.add("RandomUniformInt", random_integers(stateful_draw))
      .type("Tout", index_types())
      .host({"shape", "minval", "maxval"});
  ops.add("StatelessRandomUniformIntV2", random_integers(stateless_draw))
      .type("dtype", index_types())
      .host({"shape", "alg", "minval", "maxval"});
  ops.add("StatelessRandomUniformFullIntV2", random_full_integers)
      .type("dtype", index_types() + DTypes{DType::uint32, DType::uint64})
      .host({"shape", "alg"});
  ops.add("StatelessRandomGetKeyCounter", key_and_counter).type("Tseed", index_types());
}

}  // namespace tfdml
