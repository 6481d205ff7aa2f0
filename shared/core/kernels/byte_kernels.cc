#include "kernels/byte_kernels.h"

#include <array>
#include <optional>
#include <vector>

#include "base/arithmetic.h"
#include "graph/tiling.h"
#include "kernels/dispatch_builder.h"
#include "kernels/hlsl_files.h"
#include "runtime/gpu.h"

namespace tfdml {
namespace {

// A copy command cannot do this: Direct3D 12 gives a buffer one state, source or target.
void write_bytes(Address target, std::optional<Address> source, uint32_t pattern, uint64_t bytes) {
  const auto words = static_cast<int64_t>(ceil_div(target.offset % 4 + bytes, 4));
  Kernel kernel{
      .source = std::string(hlsl_file("bytes.hlsl")),
      .parameters = {0, 0, 0, 0, 0, static_cast<uint32_t>(bytes), source ? 1U : 0U, pattern},
      .buffers = {{.word = 1, .node = 0}, {.word = 3, .node = 1}},
      .groups = ceil_div(words, kGroupThreads),
      .cost = 2 * static_cast<double>(bytes),
      .label = "bytes"};
  DispatchBuilder builder([](const BufferUse& use) { return Location{.slot = use.node}; });
  builder.add_level({std::move(kernel)});
  Gpu& gpu = Gpu::get(target.gpu);
  gpu.run(*gpu.compile(builder.finish()), std::array{target, source.value_or(target)});
}

}  // namespace

void copy_bytes(Address target, Address source, uint64_t bytes) {
  if (bytes == 0 || target == source) {
    return;
  }
  if (target.gpu == source.gpu) {
    write_bytes(target, source, 0, bytes);
    return;
  }
  std::vector<std::byte> relay(bytes);
  Gpu::get(source.gpu).download(relay, source);
  Gpu::get(target.gpu).upload(target, relay);
}

void fill_bytes(Address target, uint32_t pattern, uint64_t bytes) {
  if (bytes > 0) {
    write_bytes(target, std::nullopt, pattern, bytes);
  }
}

}  // namespace tfdml
