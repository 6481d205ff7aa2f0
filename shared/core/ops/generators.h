// The ways in which random ops come by a Philox generator.
#pragma once

#include "graph/random.h"
#include "ops/op.h"

namespace tfdml {

// The member of tf.random.Algorithm.
constexpr int64_t kPhiloxAlgorithm = 1;

struct Generator {
  Value key;      // Two uint32.
  Value counter;  // Four uint32.

  Value draw(Distribution distribution, const Shape& shape) const {
    return random(key, counter, distribution, shape);
  }
};

// From the seed at input `index`.
Generator seeded_generator(const Op& op, int index);
// From inputs 1 to 3: a key, a counter and an algorithm.
Generator keyed_generator(Op& op);
// The node's own, which moves on as if `count` numbers had been drawn.
Generator node_generator(Op& op, int64_t count);
// That of the tf.random.Generator whose state is input 0 and whose algorithm is input 1. It moves
// on as if `count` numbers had been drawn.
Generator variable_generator(Op& op, const Value& count);

}  // namespace tfdml
