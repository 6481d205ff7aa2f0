#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "device/device.h"
#include "device/shader_compiler.h"
#include "support.h"

namespace tfdml {

using Words = std::vector<uint32_t>;

inline Words count_from(uint32_t first, size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

inline void write_words(Buffer& buffer, size_t offset, const Words& words) {
  std::memcpy(buffer.mapped() + offset, words.data(), words.size() * sizeof(uint32_t));
}

inline Words read_words(const Buffer& buffer, size_t count) {
  Words words(count);
  std::memcpy(words.data(), buffer.mapped(), count * sizeof(uint32_t));
  return words;
}

// Uses the first visible adapter. A machine without one fails the test.
class DeviceFixture {
 public:
  DeviceFixture() { bind({}); }

 protected:
  static constexpr uint32_t kGroupSize = 64;
  static constexpr size_t kGroupBytes = kGroupSize * sizeof(uint32_t);

  static const Adapter& adapter() {
    std::string reasons = survey_adapters().problem;
    for (const Adapter& listed : survey_adapters().adapters) {
      reasons += listed.rejection;
    }
    REQUIRE_MESSAGE(!visible_adapters().empty(), "no adapter: " << reasons);
    return visible_adapters().front();
  }

  // `body` sees the thread's `id` and `group`.
  std::unique_ptr<Pipeline> pipeline(const std::string& body,
                                     const std::string& declarations = "") const {
    const std::string source = cat(
        "#define HEAP_SLOTS ", device->limits().heap_slots, "\n",
        "[[vk::binding(0, 0)]] RWByteAddressBuffer heaps[HEAP_SLOTS] : register(u0);\n",
        "[[vk::binding(0, 1)]] cbuffer Parameters : register(b0) { uint4 words[1024]; }\n",
        declarations, "\n[numthreads(", kGroupSize, ", 1, 1)]\n",
        "void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID) {\n", body, "\n}\n");
    return device->create_pipeline(compile_shader(source, adapter().api));
  }

  // Its parameters are the source's slot and offset, the target's slot and offset, and the addend.
  std::unique_ptr<Pipeline> adder() const {
    return pipeline(R"(
      uint value = heaps[words[0].x].Load(words[0].y + 4 * id.x);
      heaps[words[0].z].Store(words[0].w + 4 * id.x, value + words[1].x);)");
  }

  std::unique_ptr<Buffer> upload_of(const Words& words) const {
    auto buffer = device->create_buffer(BufferKind::upload, words.size() * sizeof(uint32_t));
    write_words(*buffer, 0, words);
    return buffer;
  }

  std::unique_ptr<Buffer> parameters_of(Words words) const {
    words.resize(kParameterWindowBytes / sizeof(uint32_t));
    return upload_of(words);
  }

  std::unique_ptr<Buffer> heap_of(const Words& words) const {
    const auto source = upload_of(words);
    auto heap = device->create_buffer(BufferKind::heap, source->size());
    run([&](CommandList& list) { list.copy({heap.get()}, {source.get()}, source->size()); });
    return heap;
  }

  Words contents_of(Buffer& heap) const {
    const auto target = device->create_buffer(BufferKind::readback, heap.size());
    run([&](CommandList& list) { list.copy({target.get()}, {&heap}, heap.size()); });
    return read_words(*target, heap.size() / sizeof(uint32_t));
  }

  void bind(const std::vector<Buffer*>& heaps) const { device->bind_heaps(heaps); }

  template <typename Commands>
  std::unique_ptr<CommandList> record(const Commands& commands, uint32_t timestamps = 0) const {
    auto list = device->create_command_list(timestamps);
    list->begin();
    commands(*list);
    list->end();
    return list;
  }

  Ticket submit(CommandList& list) const { return device->submit(std::array{&list}); }

  void run_list(CommandList& list) const { device->wait(submit(list)); }

  template <typename Commands>
  void run(const Commands& commands) const {
    run_list(*record(commands));
  }

  void run_once(const Pipeline& shader, const Words& words, uint32_t groups_x = 1,
                uint32_t groups_y = 1) const {
    const auto parameters = parameters_of(words);
    run([&](CommandList& list) { list.dispatch(shader, {parameters.get()}, groups_x, groups_y); });
  }

  // Opened once and kept, as in the plugin.
  static Device* shared_device() {
    static Device* const opened = open_device(adapter()).release();
    return opened;
  }

  Device* device = shared_device();
};

}  // namespace tfdml
