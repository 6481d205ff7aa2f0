#include "cluster/runner.h"

#include <atomic>
#include <random>

#include "base/counters.h"
#include "base/determinism.h"
#include "base/log.h"
#include "base/lru_cache.h"
#include "cluster/specialization.h"
#include "runtime/trace.h"

namespace tfdml {

struct ClusterRunner::Compiled {
  Specialization specialization;
  std::vector<RandomDraw> draws;
};

namespace {

// Weighed in primitives, each of which costs some hundred bytes in a plan.
constexpr size_t kCacheWeight = 500'000;
constexpr size_t kWeightPerPlan = 100;
// Shapes that never recur must not fill the cache. An eager op sees the shapes of a whole model.
constexpr size_t kPlansPerCluster = 256;
constexpr size_t kPlansPerEagerOp = 1024;

// The plans of all clusters, so that one limit bounds them.
struct PlanCache {
  std::mutex mutex;
  LruCache<std::shared_ptr<const void>> plans{kCacheWeight};
};

PlanCache& plan_cache() {
  // Never destroyed, since plans own device objects.
  static auto* const cache = [] {
    Gpu::drop_when_memory_is_short([] {
      const std::scoped_lock lock(plan_cache().mutex);
      plan_cache().plans.clear();
    });
    return new PlanCache();
  }();
  return *cache;
}

uint64_t next_runner_id() {
  static std::atomic<uint64_t> count = 0;
  return count++;
}

template <typename Item>
void append_bytes(std::string& key, std::span<const Item> items) {
  key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

// Takes the one output of a program into a host buffer.
class HostResult final : public CallMemory {
 public:
  explicit HostResult(CallMemory& memory) : memory_(&memory) {}

  Address allocate_temporary(int64_t bytes) override { return memory_->allocate_temporary(bytes); }

  void* allocate_output(int /*index*/, DType dtype, const Shape& shape) override {
    bytes_.resize(element_count(shape) * byte_width(dtype));
    return bytes_.data();
  }

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  CallMemory* memory_;
  std::vector<std::byte> bytes_;
};

}  // namespace

ClusterRunner::ClusterRunner(Cluster cluster)
    : cluster_(std::move(cluster)),
      id_(next_runner_id()),
      specialized_on_value_(cluster_.arguments.size()) {}

std::string ClusterRunner::key_of(const Gpu& gpu, const std::vector<Argument>& arguments) const {
  std::string key;
  append_bytes<uint64_t>(
      key, std::array<uint64_t, 3>{id_, gpu.number(), determinism_required() ? 1U : 0U});
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    const bool by_value = specialized_on_value_[index];
    append_bytes<int>(key, std::array{static_cast<int>(argument.dtype), argument.first_alias,
                                      static_cast<int>(argument.shape.size()), by_value ? 1 : 0});
    append_bytes<int64_t>(key, argument.shape);
    if (by_value) {
      append_bytes(key, argument.host_bytes());
    }
  }
  return key;
}

std::shared_ptr<const ClusterRunner::Compiled> ClusterRunner::find_or_compile(
    Gpu& gpu, const std::vector<Argument>& arguments, CallMemory& memory) {
  PlanCache& cache = plan_cache();
  const std::scoped_lock lock(mutex_);
  {
    const std::string key = key_of(gpu, arguments);
    const std::scoped_lock cache_lock(cache.mutex);
    if (const auto* found = cache.plans.find(key)) {
      return std::static_pointer_cast<const Compiled>(*found);
    }
  }

  const LoweredCluster lowered = lower(cluster_, arguments, [&](const Value& value) {
    HostResult result(memory);
    Specialization(gpu, value.graph(), cluster_.arguments,
                   {{value.id(), value.shape(), Place::host}}, {})
        .run(arguments, result);
    return elements_of(result.bytes(), value.dtype());
  });

  std::vector<Place> inputs = cluster_.arguments;
  inputs.resize(inputs.size() + lowered.draws.size(), Place::host);
  std::vector<Specialization::Output> outputs;
  for (size_t index = 0; index < lowered.outputs.size(); ++index) {
    const Value& value = lowered.outputs[index];
    outputs.push_back({value.id(), value.shape(), cluster_.outputs[index].place});
  }
  auto compiled = std::make_shared<const Compiled>(Compiled{
      {gpu, *lowered.graph, std::move(inputs), outputs, lowered.assignments}, lowered.draws});
  ++counters().plans_built;
  if (cluster_.nodes.size() > 1 && logging("debug")) {
    log_line(cat("planned ", cluster_.nodes.size(), " ops as ", lowered.graph->size(),
                 " primitives and ", compiled->specialization.dispatch_count(), " dispatches"));
  }

  if (!lowered.saw_device_data) {
    for (const int index : lowered.evaluated_arguments) {
      specialized_on_value_[index] = true;
    }
    std::string key = key_of(gpu, arguments);
    std::erase(cached_keys_, key);
    cached_keys_.push_back(key);
    const std::scoped_lock cache_lock(cache.mutex);
    cache.plans.insert(std::move(key), compiled, kWeightPerPlan + lowered.graph->size());
    if (cached_keys_.size() > (cluster_.nodes.size() == 1 ? kPlansPerEagerOp : kPlansPerCluster)) {
      cache.plans.erase(cached_keys_.front());
      cached_keys_.pop_front();
    }
  }
  return compiled;
}

ClusterRunner::RandomState ClusterRunner::take_random_state(const RandomDraw& draw) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = generators_.try_emplace(draw.node);
  auto& [key, counter_low, counter_high] = entry->second;
  if (is_new) {
    const Attributes& attributes = cluster_.nodes[draw.node].attributes;
    key = std::get<int64_t>(attributes.at("seed"));
    counter_high = std::get<int64_t>(attributes.at("seed2"));
    if (key == 0 && counter_high == 0) {
      std::random_device entropy;
      std::uniform_int_distribution<uint64_t> any;
      key = any(entropy);
      counter_high = any(entropy);
    }
  }
  const RandomState state = entry->second;
  counter_low += draw.blocks;
  return state;
}

void ClusterRunner::run(Gpu& gpu, std::vector<Argument> arguments, CallMemory& memory) {
  const OriginNames names([this](int origin) {
    return cat(cluster_.nodes[origin].name, ":", cluster_.nodes[origin].spec->name);
  });
  const std::shared_ptr<const Compiled> compiled = find_or_compile(gpu, arguments, memory);
  std::vector<RandomState> states;
  states.reserve(compiled->draws.size());
  for (const RandomDraw& draw : compiled->draws) {
    states.push_back(take_random_state(draw));
    arguments.push_back({DType::uint32, {6}, states.back().data()});
  }
  compiled->specialization.run(arguments, memory);
  ++counters().clusters_run;
}

}  // namespace tfdml
