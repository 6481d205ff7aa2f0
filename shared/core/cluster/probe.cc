#include "cluster/probe.h"

#include <numeric>

#include "base/arithmetic.h"
#include "base/counters.h"
#include "base/error.h"
#include "cluster/runner.h"

namespace tfdml {
namespace {

constexpr int64_t kCount = 4096;
constexpr size_t kHeapBytes = size_t{1} << 20U;
constexpr size_t kAlignment = 256;

// Hands out one small heap from its start.
class ProbeMemory final : public CallMemory {
 public:
  explicit ProbeMemory(Address heap) : next_(heap) {}

  Address allocate_temporary(int64_t bytes) override {
    const Address start = next_;
    next_ = next_ + round_up(static_cast<size_t>(bytes), kAlignment);
    expect(next_.offset <= kHeapBytes, "the probe's heap is too small");
    return start;
  }

  void* allocate_output(int /*index*/, DType dtype, const Shape& shape) override {
    output_ = allocate_temporary(element_count(shape) * byte_width(dtype));
    return output_.pointer();
  }

  Address output() const { return output_; }

 private:
  Address next_;
  Address output_;
};

Cluster squaring() {
  const ClusterNode node{.name = "probe",
                         .spec = op_registry().find("Square"),
                         .output_types = {static_cast<int>(DType::float32)},
                         .inputs = {Source()}};
  return {.arguments = {Place::device}, .nodes = {node}, .outputs = {{.source = {.node = 0}}}};
}

}  // namespace

void probe(Gpu& gpu) {
  const std::optional<Address> heap = gpu.allocate_heap(kHeapBytes);
  if (!heap) {
    fail(ErrorCode::resource_exhausted, "the GPU has no free memory");
  }
  ProbeMemory memory(*heap);
  std::vector<float> numbers(kCount);
  std::iota(numbers.begin(), numbers.end(), 1.0F);
  const Address input = memory.allocate_temporary(kCount * sizeof(float));
  gpu.upload(input, std::as_bytes(std::span(numbers)));

  const uint64_t dispatches_before = counters().dispatches;
  ClusterRunner(squaring()).run(gpu, {{DType::float32, {kCount}, input.pointer()}}, memory);
  std::vector<float> squares(kCount);
  gpu.download(std::as_writable_bytes(std::span(squares)), memory.output());
  gpu.free_heap(*heap);

  expect(counters().dispatches > dispatches_before, "the probe ran no shader");
  // Each square is at most 2^24, and so exact.
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (squares[index] != numbers[index] * numbers[index]) {
      fail(ErrorCode::internal, "the GPU gave ", squares[index], " for the square of ",
           numbers[index]);
    }
  }
}

}  // namespace tfdml
