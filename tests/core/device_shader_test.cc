// What a shader can rely on, on either API.
#include <future>

#include "device_fixture.h"

namespace tfdml {

TEST_SUITE_BEGIN("device");

TEST_CASE_FIXTURE(DeviceFixture, "parameters choose any heap slot") {
  const uint32_t slots = device->limits().heap_slots;
  std::vector<std::unique_ptr<Buffer>> heaps;
  std::vector<Buffer*> bound;
  for (uint32_t slot = 0; slot < slots; ++slot) {
    heaps.push_back(heap_of(count_from(1000 * slot, kGroupSize)));
    bound.push_back(heaps.back().get());
  }
  bind(bound);
  const auto add = adder();
  for (uint32_t slot = 0; slot + 1 < slots; ++slot) {
    CAPTURE(slot);
    run_once(*add, {slot + 1, 0, slot, 0, 7});
    CHECK(contents_of(*heaps[slot]) == count_from((1000 * (slot + 1)) + 7, kGroupSize));
  }
  run_once(*add, {0, 0, slots - 1, 0, 1});
  CHECK(contents_of(*heaps.back()) == count_from(1008, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "each group may choose its own heap") {
  const auto first = heap_of(Words(kGroupSize));
  const auto second = heap_of(Words(kGroupSize));
  bind({nullptr, first.get(), nullptr, second.get()});
  const auto shader = pipeline(R"(
    uint4 item = words[group.y];
    heaps[item.x].Store(4 * id.x, item.y + id.x);)");
  run_once(*shader, {3, 30, 0, 0, 1, 10, 0, 0}, 1, 2);
  CHECK(contents_of(*first) == count_from(10, kGroupSize));
  CHECK(contents_of(*second) == count_from(30, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "a slot can be given to another heap") {
  const auto add = adder();
  auto heap = heap_of(count_from(0, kGroupSize));
  bind({nullptr, nullptr, heap.get()});
  run_once(*add, {2, 0, 2, 0, 1});
  heap = heap_of(count_from(500, kGroupSize));
  bind({nullptr, nullptr, heap.get()});
  run_once(*add, {2, 0, 2, 0, 1});
  CHECK(contents_of(*heap) == count_from(501, kGroupSize));
}

TEST_CASE_FIXTURE(DeviceFixture, "a shader sees the whole parameter window at any aligned offset") {
  constexpr size_t kWindowWords = kParameterWindowBytes / sizeof(uint32_t);
  constexpr size_t kOffset = 3 * kParameterAlignment;
  constexpr size_t kOffsetWords = kOffset / sizeof(uint32_t);
  const auto parameters = upload_of(count_from(0, kOffsetWords + kWindowWords));
  const auto heap = heap_of(Words(kWindowWords));
  bind({heap.get()});
  const auto shader = pipeline("heaps[0].Store4(16 * id.x, words[id.x]);");
  run([&](CommandList& list) {
    list.dispatch(*shader, {parameters.get(), kOffset}, kWindowWords / 4 / kGroupSize, 1);
  });
  CHECK(contents_of(*heap) == count_from(kOffsetWords, kWindowWords));
}

TEST_CASE_FIXTURE(DeviceFixture, "shaders have 64-bit integers") {
  const auto heap = heap_of(Words(2));
  bind({heap.get()});
  const auto shader = pipeline(R"(
    uint64_t product = uint64_t(words[0].x) * words[0].y;
    if (id.x == 0) heaps[0].Store2(0, uint2(uint(product), uint(product >> 32)));)");
  run_once(*shader, {0xffffffff, 0x10});
  CHECK(contents_of(*heap) == Words{0xfffffff0, 0xf});
}

TEST_CASE_FIXTURE(DeviceFixture, "atomics work on a chosen heap, with the most groups on an axis") {
  const auto heap = heap_of(Words(2));
  bind({nullptr, heap.get()});
  const auto shader = pipeline(R"(
    uint before;
    if (id.x % 64 == 0) heaps[words[0].x].InterlockedAdd(0, 1, before);
    if (id.x + id.y == 0) heaps[words[0].x].InterlockedCompareExchange(4, 0, 9, before);)");
  run_once(*shader, {1}, kMaxGroupsPerAxis, 1);
  run_once(*shader, {1}, 1, kMaxGroupsPerAxis);
  CHECK(contents_of(*heap) == Words{2 * kMaxGroupsPerAxis, 9});
}

TEST_CASE_FIXTURE(DeviceFixture, "under Vulkan the heaps can also be seen as vectors") {
  const auto source = heap_of(count_from(0, size_t{4} * kGroupSize));
  const auto target = heap_of(Words(size_t{4} * kGroupSize));
  bind({nullptr, source.get(), target.get()});
  const auto shader = pipeline("store4(words[0].y, id.x, load4(words[0].x, id.x) + 5);", R"(
    #if VULKAN
    cbuffer Vectors { [[vk::binding(0, 0)]] RWStructuredBuffer<uint4> vectors[HEAP_SLOTS]; }
    uint4 load4(uint slot, uint index) { return vectors[slot][index]; }
    void store4(uint slot, uint index, uint4 value) { vectors[slot][index] = value; }
    #else
    uint4 load4(uint slot, uint index) { return heaps[slot].Load4(16 * index); }
    void store4(uint slot, uint index, uint4 value) { heaps[slot].Store4(16 * index, value); }
    #endif)");
  run_once(*shader, {1, 2});
  CHECK(contents_of(*target) == count_from(5, size_t{4} * kGroupSize));
}

// Each shader's container has another length, which the DXIL hash pads in different ways.
TEST_CASE_FIXTURE(DeviceFixture, "threads compile shaders and create pipelines at the same time") {
  constexpr uint32_t kShaders = 32;
  std::vector<std::future<std::unique_ptr<Pipeline>>> pipelines;
  std::string body;
  for (uint32_t index = 0; index < kShaders; ++index) {
    body += cat("if (id.x == ", index, ") heaps[0].Store(4 * id.x, words[0].x + ", index, ");\n");
    pipelines.push_back(std::async(std::launch::async, [this, body] { return pipeline(body); }));
  }
  const auto heap = heap_of(Words(kShaders));
  bind({heap.get()});
  for (uint32_t index = 0; index < kShaders; ++index) {
    run_once(*pipelines[index].get(), {100 * index});
    Words expected = count_from(100 * index, index + 1);
    expected.resize(kShaders);
    CHECK(contents_of(*heap) == expected);
  }
}

TEST_SUITE_END();

}  // namespace tfdml
