#include "ops/generators.h"

#include "ops/arguments.h"

namespace tfdml {
namespace {

// The other members of tf.random.Algorithm. As on the CPU, the automatic choice is Philox.
constexpr int64_t kThreeFry = 2;
constexpr int64_t kAutoSelect = 3;

// The 128-bit blocks that a stateful op sets aside for each number that it draws.
constexpr int64_t kBlocksPerNumber = 256;

Value words(const Value& x) {
  return flatten(bitcast(x, DType::uint32));
}

Value run_of(const Value& vector, int64_t start, int64_t count) {
  return slice_axis(vector, 0, {.start = start, .count = count});
}

void require_philox(Op& op, int index) {
  require_rank(op.input(index), "the algorithm", 0);
  const int64_t algorithm = op.integer(index);
  if (algorithm == kThreeFry) {
    fail(ErrorCode::unimplemented, "the ThreeFry algorithm is not supported; use Philox");
  }
  require(algorithm == kPhiloxAlgorithm || algorithm == kAutoSelect, "algorithm ", algorithm,
          " is not supported");
}

}  // namespace

// One round of Philox under a fixed key mixes a seed into a key and the top half of a counter.
Generator seeded_generator(const Op& op, int index) {
  const Value seed = op.input(index);
  require_shape(seed, "the seed", {2});
  const Generator mixer{integers(op.graph(), {0x3ec8f720, 0x02461e29}, DType::uint32),
                        words(cast(seed, DType::int64))};
  const Value mixed = mixer.draw(Distribution::bits, {4});
  return {run_of(mixed, 0, 2), pad(run_of(mixed, 2, 2), {{.before = 2}}, scalar_like(mixed, 0))};
}

Generator keyed_generator(Op& op) {
  const Value counter = op.input(2);
  require_shape(op.input(1), "the key", {1});
  require(counter.rank() == 1 && counter.size() >= 2,
          "the counter must be a vector of at least 2 numbers, but has shape ", counter.shape());
  require_philox(op, 3);
  return {words(op.input(1)), words(run_of(counter, 0, 2))};
}

Generator node_generator(Op& op, int64_t count) {
  const Value state = op.next_random_state(element_count({count, kBlocksPerNumber}));
  return {run_of(state, 0, 2), run_of(state, 2, 4)};
}

// The state is the counter's low and high halves, and then the key.
Generator variable_generator(Op& op, const Value& count) {
  require_philox(op, 1);
  const Value variable = op.variable(0);
  require(variable.dtype() == DType::int64 && variable.rank() == 1 && variable.size() >= 3,
          "a generator's state must be a vector of at least 3 int64, but is ",
          name_of(variable.dtype()), " of shape ", variable.shape());
  const Value state = cast(variable, DType::uint64);
  const Value blocks = cast(count, DType::uint64) * kBlocksPerNumber;
  const Value carry = cast(run_of(state, 0, 1) + blocks < blocks, DType::uint64);
  const Value place = iota(op.graph(), state.size());
  const Value step = select(equal(place, 0), blocks, select(equal(place, 1), carry, 0));
  op.assign(0, cast(state + step, DType::int64));
  return {words(run_of(state, 2, 1)), words(run_of(state, 0, 2))};
}

}  // namespace tfdml
