// Fusion and scheduling, judged by the programs that they give. These need no device.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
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

  Plan plan(const PlanLimits& limits = {kHeapBytes, 1e12}) {
    return make_plan(graph_, results_, slots_, limits);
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

TEST_CASE_FIXTURE(Sketch, "a product of halves that is needed twice is stored as halves") {
  const Value product = matmul(input({4096, 32}, DType::float16), input({32, 64}, DType::float16));
  const Value wide = cast(product, DType::float32);
  output(wide - sum(wide, {0}, true));
  const int64_t halves = product.size() * 2;
  CHECK(plan().chunk_bytes.at(0) < halves * 3 / 2);
}

TEST_CASE_FIXTURE(Sketch, "sums that only the updates need wait, and share a dispatch") {
  Value x = input({64, 64});
  for (int layer = 0; layer < 6; ++layer) {
    x = matmul(x, input({64, 64}));
    const Value bias = input({64});
    assign(bias, bias - sum(x, {0}));
  }
  const auto sums = [](const Dispatch& dispatch) {
    return dispatch.label.find("reduce") != std::string::npos;
  };
  CHECK(std::ranges::count_if(plan().program, sums) == 1);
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

// Several seconds of one kind of work for an integrated GPU.
void add_long_work(Sketch& sketch) {
  SUBCASE("product") {
    const Value square = sketch.input({8192, 8192});
    sketch.output(matmul(square, square));
  }
  SUBCASE("convolution") {
    const WindowAxis axis{.input = 256, .output = 252, .taps = 5};
    const Value images = sketch.input({16, 256, 256, 128});
    sketch.output(convolution(images, sketch.input({5, 5, 128, 128}), {16, axis, axis}));
  }
  SUBCASE("reduction") {
    const Value differences = sketch.input({1 << 15, 1}) - sketch.input({1 << 15});
    for (int power = 1; power <= 64; ++power) {
      sketch.output(sum(tanh(differences * power), {1}));
    }
  }
  SUBCASE("recurrent loop") {
    const RecurrentLayer lstm{Cell::lstm, sketch.input({1024, 256}),
                              sketch.input({64}, DType::int32)};
    const Value state = sketch.input({64, 256});
    for (int layer = 0; layer < 8; ++layer) {
      sketch.output(recurrent_forward(lstm, sketch.input({64, 2048, 1024}), state, state));
    }
  }
}

std::vector<double> submit_costs(const Plan& plan) {
  std::vector<double> costs{0};
  for (const Dispatch& dispatch : plan.program) {
    if (dispatch.starts_submit) {
      costs.push_back(0);
    }
    costs.back() += dispatch.cost;
  }
  return costs;
}

PlanLimits limits_of(const Adapter& adapter) {
  return plan_limits(adapter, {.max_heap_bytes = kHeapBytes});
}

TEST_CASE_FIXTURE(Sketch, "no submit takes an integrated GPU more than a fifth of a second") {
  constexpr double kBytesPerSecond = 5e9;
  add_long_work(*this);
  const std::vector<double> costs = submit_costs(plan(limits_of({.integrated = true})));
  CHECK(std::ranges::max(costs) / kBytesPerSecond <= 0.2);
  CHECK(std::reduce(costs.begin(), costs.end()) / kBytesPerSecond > 2);
}

TEST_CASE_FIXTURE(Sketch, "by their estimates, the cuts cost a fast card under 2%") {
  constexpr double kBytesPerSecond = 1e12;
  constexpr double kIdleSecondsPerCut = 100e-6;
  add_long_work(*this);
  const std::vector<double> costs = submit_costs(plan(limits_of({.memory_bytes = 8ULL << 30U})));
  const auto cuts = static_cast<double>(costs.size() - 1);
  CHECK(cuts > 0);
  CHECK(cuts * kIdleSecondsPerCut <
        0.02 * std::reduce(costs.begin(), costs.end()) / kBytesPerSecond);
}

TEST_CASE_FIXTURE(Sketch, "for guards, each temporary is a chunk of its exact size") {
  const Value narrow = matmul(input({33, 20}), input({20, 7}));
  output(matmul(matmul(narrow, input({7, 9})), input({9, 5})));
  const Plan result = plan({kHeapBytes, 1e12, /*separate_temporaries=*/true});
  CHECK(result.chunk_bytes == std::vector<int64_t>{33L * 7 * 4, 33L * 9 * 4});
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
