// Fusion and scheduling, judged by the programs that they give. These need no device.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"
#include "graph/recurrent.h"
#include "graph/reduction.h"
#include "graph/scatter.h"
#include "planner/plan.h"

namespace tfdml {
namespace {

constexpr int64_t kHeapBytes = int64_t{1} << 30U;

class Sketch {
 public:
  Value input(const Shape& shape, DType dtype = DType::float32) {
    return make_value(graph_, Input{slots_++}, dtype, shape);
  }

  void output(const Value& value) { results_.push_back({value.id(), slots_++}); }

  void assign(const Value& variable, const Value& value) {
    results_.push_back({value.id(), variable.node().as<Input>()->slot, /*in_place=*/true});
  }

  Plan plan(double submit_cost = 1e12) {
    return make_plan(graph_, results_, slots_, {kHeapBytes, submit_cost});
  }

 private:
  Graph graph_;
  std::vector<Result> results_;
  int slots_ = 0;
};

int64_t level_count(const Plan& plan) {
  return std::ranges::count_if(plan.program, &Dispatch::waits_for_earlier);
}

void update_like_adam(Sketch& sketch, const Value& rate, int64_t size) {
  const Value weights = sketch.input({size});
  const Value mean = sketch.input({size});
  const Value gradient = sketch.input({size});
  const Value new_mean = mean + (gradient - mean) * 0.1;
  sketch.assign(mean, new_mean);
  sketch.assign(weights, weights - new_mean * rate);
}

TEST_CASE_FIXTURE(Sketch, "elementwise work, views, pads and gathers are one dispatch") {
  const Value x = input({64, 32});
  const Value padded =
      pad(transpose(tanh(x + input({32})), {1, 0}), {{1, 1}, {}}, scalar_like(x, 0));
  output(gather(padded, input({20}, DType::int32), 0) * 2);
  const Plan result = plan();
  CHECK(result.program.size() == 1);
  CHECK(result.chunk_bytes.empty());
}

TEST_CASE_FIXTURE(Sketch, "a large transposition goes tile by tile") {
  output(transpose(input({3, 64, 40}), {0, 2, 1}) + input({64}));
  CHECK(plan().program.at(0).label.starts_with("transpose [3,40,64]"));
}

TEST_CASE_FIXTURE(Sketch, "a product with a vector is a reduction in the matrix's own order") {
  output(matmul(swap_last_axes(input({8, 512})), input({8, 1})));
  CHECK(plan().program.at(0).label.starts_with("reduce [1,8,512]"));
}

TEST_CASE_FIXTURE(Sketch, "bias and activation join the product") {
  output(maximum(matmul(input({512, 32}), swap_last_axes(input({512, 32}))) + input({512}), 0));
  const Plan result = plan();
  REQUIRE(result.program.size() == 1);
  CHECK(result.program[0].label.starts_with("matmul NT"));
  CHECK(result.chunk_bytes.empty());
}

TEST_CASE_FIXTURE(Sketch, "a long inner dimension is split, and the bias joins the final sum") {
  output(matmul(input({16, 65536}), input({65536, 16})) + input({16}));
  const Plan result = plan();
  REQUIRE(result.program.size() == 2);
  CHECK(result.program[1].label.starts_with("reduce"));
}

TEST_CASE_FIXTURE(Sketch, "reductions over the same lines share a pass with the work around them") {
  const Value x = input({100, 64});
  output(sum(x * x, {1}) - sum(x, {1}) / 64);
  CHECK(plan().program.size() == 1);
}

TEST_CASE_FIXTURE(Sketch, "reductions along rows share a kernel with the work that uses them") {
  const Value x = input({100, 64}) + input({100, 64});
  const Value centred = x - sum(x, {1}, true) / 64;
  output(centred * rsqrt(sum(centred * centred, {1}, true)));
  const Plan result = plan();
  CHECK(result.program.size() == 1);
  CHECK(result.chunk_bytes.empty());
}

TEST_CASE_FIXTURE(Sketch, "no dispatch or submit costs more than the limit") {
  constexpr double kLimit = 1e8;
  const Value square = input({2048, 2048});
  const WindowAxis axis{.input = 128, .output = 124, .taps = 5};
  output(sum(matmul(square, square), {0}));
  output(convolution(input({8, 128, 128, 32}), input({5, 5, 32, 32}), {8, axis, axis}));
  const Plan result = plan(kLimit);
  double total = 0;
  double submit = 0;
  for (const Dispatch& dispatch : result.program) {
    submit = (dispatch.starts_submit ? 0 : submit) + dispatch.cost;
    total += dispatch.cost;
    CHECK(submit <= kLimit);
  }
  CHECK(total > 10 * kLimit);
}

TEST_CASE_FIXTURE(Sketch, "repeated and unused work is not done") {
  const Value a = input({64, 16});
  const Value b = input({16, 64});
  const Value unused = input({64, 64});
  matmul(unused, unused);
  output(matmul(a, b) + matmul(a, b));
  const Plan result = plan();
  CHECK(result.program.size() == 1);
  CHECK_FALSE(result.slot_is_read[2]);
}

TEST_CASE_FIXTURE(Sketch, "independent dispatches have no barrier between them") {
  const Value x = input({64, 16});
  output(matmul(x, input({16, 64})));
  output(sum(x, {0}));
  const Plan result = plan();
  CHECK(result.program.size() == 2);
  CHECK(level_count(result) == 1);
}

TEST_CASE_FIXTURE(Sketch, "the updates of many variables are one dispatch, in place") {
  const Value rate = input({});
  for (int64_t size = 2; size < 100; ++size) {
    update_like_adam(*this, rate, size * 7);
  }
  const Plan result = plan();
  CHECK(result.program.size() == 1);
  CHECK(result.chunk_bytes.empty());
}

TEST_CASE_FIXTURE(Sketch, "a variable is written after every read of its old value") {
  const Value variable = input({64, 16});
  assign(variable, variable + 1);
  output(matmul(matmul(input({8, 64}), variable), swap_last_axes(variable)));
  const Plan result = plan();
  CHECK(result.program.back().label.starts_with("map 1024"));
  CHECK(result.program.back().waits_for_earlier);
}

TEST_CASE_FIXTURE(Sketch, "a variable that is read at other indices is copied first") {
  const Value variable = input({32, 32});
  assign(variable, transpose(variable, {1, 0}));
  const Plan result = plan();
  CHECK(level_count(result) == 2);
  CHECK(result.chunk_bytes == std::vector<int64_t>{4096});
}

TEST_CASE_FIXTURE(Sketch, "a scatter into a variable touches only its rows") {
  const Value variable = input({100'000, 64});
  assign(variable, scatter(variable, input({4}, DType::int32), -input({4, 64}), Reducer::sum));
  const Plan result = plan();
  REQUIRE(result.program.size() == 1);
  CHECK(result.program[0].label.starts_with("scatter [4,64]"));
  CHECK(result.chunk_bytes.empty());
}

TEST_CASE_FIXTURE(Sketch, "the two directions of a recurrent layer run side by side") {
  const auto layer = [&](const Value& inputs) {
    const RecurrentLayer lstm{Cell::lstm, input({32, 8}), input({4}, DType::int32)};
    output(recurrent_forward(lstm, inputs, input({4, 8}), input({4, 8})));
  };
  layer(input({4, 5, 32}));
  layer(matmul(matmul(input({4, 5, 16}), input({16, 16})), input({16, 32})));
  CHECK(plan().program.back().label.starts_with("2 like recurrence"));
}

TEST_CASE_FIXTURE(Sketch, "a chain of layers reuses its memory") {
  Value x = input({1024, 16});
  for (int layer = 0; layer < 50; ++layer) {
    x = tanh(matmul(x, input({16, 16})));
  }
  output(x);
  CHECK(plan().chunk_bytes == std::vector<int64_t>{2 * x.node().bytes()});
}

TEST_CASE_FIXTURE(Sketch, "a very long expression is cut into shaders of bounded size") {
  Value x = input({1000});
  for (int step = 0; step < 5000; ++step) {
    x = x * x + step;
  }
  output(x);
  for (const Dispatch& dispatch : plan().program) {
    CHECK(dispatch.source->size() < 200'000);
  }
}

TEST_CASE("a new length or constant needs no new shader") {
  std::set<std::string> sources;
  for (const int64_t length : {2, 5, 1024, 100'003}) {
    Sketch sketch;
    sketch.output(sketch.input({length}) * static_cast<double>(length) + sketch.input({}));
    sources.insert(*sketch.plan().program.at(0).source);
  }
  CHECK(sources.size() == 1);
}

TEST_CASE_FIXTURE(Sketch, "a dispatch stays within the limit on groups") {
  output(input({200'000'000}) + 1);
  const Dispatch dispatch = plan().program.at(0);
  CHECK(dispatch.groups_x <= 65535);
  CHECK(int64_t{dispatch.groups_x} * dispatch.groups_y * 1024 >= 200'000'000);
}

TEST_CASE_FIXTURE(Sketch, "a tensor larger than a heap is refused") {
  output(broadcast_to(input({1}), {kHeapBytes}));
  CHECK_THROWS_WITH_AS(plan(), doctest::Contains("limit of 1073741824 bytes"), Error);
}

}  // namespace
}  // namespace tfdml
