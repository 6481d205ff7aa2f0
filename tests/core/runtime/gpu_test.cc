// These go through Gpu, whose queue would be a second one beside that of the suite "device".
#include <future>
#include <numeric>

#include "cluster/guarded_memory.h"
#include "kernels/byte_kernels.h"
#include "support.h"

namespace tfdml {
namespace {

// Hands out one heap from the front, and never reuses a byte.
class OwnHeap final : public CallMemory {
 public:
  OwnHeap() : heap_(Gpu::get(0).allocate_heap(size_t{1} << 20U).value_or(Address{.mark = 0})) {}
  OwnHeap(const OwnHeap&) = delete;
  OwnHeap& operator=(const OwnHeap&) = delete;
  ~OwnHeap() override { Gpu::get(0).free_heap(heap_); }

  Address allocate_temporary(int64_t bytes) override {
    constexpr int64_t kAlignment = 256;
    const Address start = heap_ + used_;
    used_ += (bytes / kAlignment + 1) * kAlignment;
    return start;
  }

  void* allocate_output(int /*index*/, DType dtype, const Shape& shape) override {
    last_output = allocate_temporary(element_count(shape) * byte_width(dtype));
    return last_output.pointer();
  }

  Address last_output;

 private:
  Address heap_;
  int64_t used_ = 0;
};

Cluster sum_of_two() {
  return {.arguments = {Place::device, Place::device},
          .nodes = {{.spec = op_registry().find("AddV2"),
                     .output_types = {static_cast<int>(DType::float32)},
                     .inputs = {{.index = 0}, {.index = 1}}}},
          .outputs = {{.source = {.node = 0}}}};
}

// Whether each of several sums of its own comes back right.
bool adds_rightly(ClusterRunner& adder, int thread) {
  Gpu& gpu = Gpu::get(0);
  bool right = true;
  for (int64_t size = 1; size <= 20; ++size) {
    OwnHeap memory;
    std::vector<float> values(size);
    std::iota(values.begin(), values.end(), static_cast<float>(100 * thread));
    const std::span bytes = std::as_writable_bytes(std::span(values));
    const Address input = memory.allocate_temporary(std::ssize(bytes));
    gpu.upload(input, bytes);
    const Argument argument{DType::float32, {size}, input.pointer()};
    adder.run(gpu, {argument, argument}, memory);
    gpu.download(bytes, memory.last_output);
    right &= values.back() == static_cast<float>(2 * ((100L * thread) + size - 1));
  }
  return right;
}

}  // namespace

TEST_CASE("eight threads allocate, compile, run and read at once") {
  constexpr int kThreads = 8;
  ClusterRunner adder(sum_of_two());
  std::vector<std::future<bool>> results;
  results.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    results.push_back(std::async(std::launch::async, adds_rightly, std::ref(adder), thread));
  }
  for (std::future<bool>& result : results) {
    CHECK(result.get());
  }
}

TEST_CASE("guards show a write of one byte outside a tensor") {
  OwnHeap memory;
  const Cluster cluster = sum_of_two();
  GuardedMemory guarded(Gpu::get(0), cluster, memory);
  const Address output = Address::from_pointer(guarded.allocate_output(0, DType::uint8, {5}));
  fill_bytes(output, 0x07070707, 5);

  SUBCASE("none") {
    guarded.finish();
    std::vector<std::byte> delivered(5);
    Gpu::get(0).download(delivered, memory.last_output);
    CHECK(delivered == std::vector(5, std::byte{7}));
  }
  SUBCASE("after") {
    fill_bytes(output + 5, 0, 1);
    check_fails(ErrorCode::internal, "after output 0", [&] { guarded.finish(); });
  }
  SUBCASE("after a temporary") {
    fill_bytes(guarded.allocate_temporary(6), 0, 7);
    check_fails(ErrorCode::internal, "after a temporary", [&] { guarded.finish(); });
  }
  SUBCASE("before") {
    fill_bytes({output.offset - 1, output.heap}, 0, 1);
    check_fails(ErrorCode::internal, "before output 0", [&] { guarded.finish(); });
  }
}

}  // namespace tfdml
