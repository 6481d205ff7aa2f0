#include "kernels/map_kernel.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/arithmetic.h"
#include "base/text.h"
#include "graph/tiling.h"
#include "graph/value.h"

namespace tfdml {
namespace {

// A group's elements as a square, as map_tiles.hlsl has it.
constexpr int64_t kTileSide = 32;

// The result seen around the axis along which a view's source is contiguous, if that is not the
// last.
std::optional<Lines> transposed_lines(const View& view) {
  const auto axis = std::ranges::find(view.strides, 1) - view.strides.begin();
  if (axis + 1 >= std::ssize(view.strides) || view.strides.back() == 0) {
    return std::nullopt;
  }
  const Lines lines = lines_along(view.sizes, axis);
  const bool fills_tiles = std::min(lines.length, lines.inner) >= kTileSide && lines.inner % 4 == 0;
  return fills_tiles ? std::optional(lines) : std::nullopt;
}

std::optional<Lines> find_transposition(const Graph& graph, const Fusion& fusion) {
  std::vector<NodeId> pending = fusion.stores;
  std::set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (fusion.loads(id) || !seen.insert(id).second) {
      continue;
    }
    const Node& node = graph[id];
    if (node.is<Elementwise, Copy>()) {
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    } else if (const auto* view = node.as<View>(); view != nullptr && transposed_lines(*view)) {
      return transposed_lines(*view);
    }
  }
  return std::nullopt;
}

// A quad of narrow elements is too few bytes in flight to keep the memory busy.
int64_t quads_per_thread(const Node& result) {
  constexpr int64_t kEnoughForAllCores = 1 << 20;
  return byte_width(result.dtype) < 4 && result.size >= kEnoughForAllCores ? 2 : 1;
}

}  // namespace

Kernel map_kernel(KernelWriter& writer) {
  if (const std::optional<Lines> lines = find_transposition(writer.graph(), writer.fusion())) {
    const int64_t row_tiles = ceil_div(lines->length, kTileSide);
    const int64_t column_tiles = ceil_div(lines->inner, kTileSide);
    writer.parameter("ROWS", lines->length);
    writer.parameter("COLUMNS", lines->inner);
    writer.divisor("ROW_TILES", row_tiles);
    writer.divisor("COLUMN_TILES", column_tiles);
    writer.epilogue(4);
    return writer.assemble({"map_tiles.hlsl"}, lines->outer * row_tiles * column_tiles,
                           cat("transpose ", Shape{lines->outer, lines->length, lines->inner}));
  }

  const int64_t count = writer.graph()[writer.fusion().stores.front()].size;
  // A lone element never gains a neighbour, so it needs no wide path.
  writer.constant("WIDE", count > 1 ? 1 : 0);
  const int64_t quads = quads_per_thread(writer.graph()[writer.fusion().stores.front()]);
  writer.constant("QUADS", quads);
  writer.parameter("COUNT", count);
  if (count > 1) {
    writer.epilogue(4);
  }
  writer.epilogue(1, "One");
  return writer.assemble({"map.hlsl"}, ceil_div(count, 4 * quads * kGroupThreads),
                         cat("map ", count));
}

}  // namespace tfdml
