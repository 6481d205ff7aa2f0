// Chooses the HLSL files for a fusion and gives them their sizes.
#include "kernels/kernel.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/error.h"
#include "graph/recurrent.h"
#include "graph/sorting.h"
#include "graph/tiling.h"
#include "graph/winograd.h"
#include "kernels/kernel_writer.h"
#include "kernels/map_kernel.h"
#include "kernels/product_kernels.h"
#include "kernels/row_kernel.h"

namespace tfdml {
namespace {

Shape shape_of(const Lines& lines) {
  return {lines.outer, lines.length, lines.inner};
}

// Defines all that reduce.hlsl needs but the terms, and returns the number of groups.
int64_t describe_reduction(KernelWriter& writer, const Lines& lines, int64_t splits) {
  const ReduceTile tile = reduce_tile(lines, splits);
  writer.constant("LANES", tile.inner_lanes);
  writer.constant("TERMS", tile.inner_lanes * tile.length_lanes);
  writer.constant("READS", tile.reads > 2 ? 4 : 2);
  writer.parameter("LENGTH", lines.length);
  writer.parameter("INNER", lines.inner);
  writer.parameter("PIECES", lines.outer * splits);
  writer.parameter("PIECE_LENGTH", round_up(ceil_div(lines.length, splits), tile.length_lanes));
  writer.divisor("SPLITS", splits);
  writer.divisor("COLUMN_BLOCKS", ceil_div(lines.inner, tile.inner * tile.inner_lanes));
  writer.parameter("INNER_BITS", std::countr_zero(static_cast<uint64_t>(tile.inner)));
  writer.parameter("LENGTH_BITS", std::countr_zero(static_cast<uint64_t>(tile.length)));
  writer.anchor_values();
  writer.shared_values();
  writer.epilogue(tile.inner_lanes);
  return tile.groups;
}

Kernel emit(KernelWriter& writer, const Node& /*node*/, const Reduce& reduce) {
  const ReduceTile tile = reduce_tile(reduce.lines, reduce.splits);
  std::vector<Reducer> reducers;
  for (const NodeId anchor : writer.fusion().anchors) {
    reducers.push_back(writer.graph()[anchor].as<Reduce>()->reducer);
  }
  const int64_t groups = describe_reduction(writer, reduce.lines, reduce.splits);
  writer.combiner(reducers, tile.inner_lanes * tile.length_lanes);
  return writer.assemble({"reduce_dense.hlsli", "reduce.hlsl"}, groups,
                         cat("reduce ", shape_of(reduce.lines), " split ", reduce.splits));
}

Kernel emit(KernelWriter& writer, const Node& node, const StencilWeightGradient& gradient) {
  const Lines lines{gradient.window.taps(), gradient.window.output_pixels(), gradient.channels};
  const ReduceTile tile = reduce_tile(lines, gradient.splits);
  expect(tile.length_lanes == 1, "a depthwise convolution has one channel");
  const int64_t groups = describe_reduction(writer, lines, gradient.splits);
  describe_window(writer, gradient.window);
  writer.operand("load_input", node.operands[0], tile.inner_lanes);
  writer.operand("load_gradient", node.operands[1], tile.inner_lanes);
  return writer.assemble({"window.hlsli", "reduce_taps.hlsli", "reduce.hlsl"}, groups,
                         cat("weight gradient ", shape_of(lines), " split ", gradient.splits));
}

Kernel emit(KernelWriter& writer, const Node& /*node*/, const Scan& scan) {
  const int64_t lines = scan.lines.outer * scan.lines.inner;
  const int64_t lanes = scan.lines.inner == 1 ? lanes_for(scan.lines.length) : 1;
  const int64_t sharers = scan_sharers(scan.lines);
  writer.constant("LANES", lanes);
  writer.parameter("LINES", lines);
  writer.parameter("LENGTH", scan.lines.length);
  writer.divisor("INNER", scan.lines.inner);
  writer.divisor("SHARERS", sharers);
  writer.anchor_values();
  writer.shared_values();
  writer.combiner({scan.reducer}, lanes);
  writer.epilogue(lanes);
  return writer.assemble({"scan.hlsl"}, ceil_div(lines * sharers, kGroupThreads),
                         cat("scan ", shape_of(scan.lines)));
}

Kernel emit_overwrite(KernelWriter& writer, const Node& node, const Scatter& scatter) {
  const int64_t count = writer.graph()[node.operands.back()].size;
  writer.constant("BYTES", byte_width(node.dtype));
  writer.parameter("COUNT", count);
  writer.operand("load_bits", node.operands.back(), 1);
  return writer.assemble({"overwrite.hlsl"}, ceil_div(count, kGroupThreads),
                         cat("overwrite ", Shape{count / scatter.width, scatter.width}));
}

Kernel emit(KernelWriter& writer, const Node& node, const Scatter& scatter) {
  constexpr int64_t kBusyThreads = 1 << 17;
  const NodeId rows = node.operands[node.operands.size() - 2];
  writer.parameter("ROWS", scatter.rows);
  writer.divisor("WIDTH", scatter.width);
  writer.target("TARGET", writer.fusion().anchors.front());
  writer.operand("load_row", rows, 1);
  if (scatter.overwrites) {
    return emit_overwrite(writer, node, scatter);
  }
  const int64_t updates = writer.graph()[rows].size;
  const int64_t run = std::clamp<int64_t>(updates * scatter.width / kBusyThreads, 1, 32);
  writer.constant("WIDE", byte_width(node.dtype) == 8 ? 1 : 0);
  writer.constant("FLOATS", is_float(node.dtype) ? 1 : 0);
  writer.parameter("UPDATES", updates);
  writer.parameter("RUN", run);
  writer.anchor_values();
  writer.combiner({scatter.reducer}, 1);
  return writer.assemble({"scatter.hlsl"},
                         ceil_div(ceil_div(updates, run) * scatter.width, kGroupThreads),
                         cat("scatter ", Shape{updates, scatter.width}));
}

Kernel emit(KernelWriter& writer, const Node& node, const Sort& sort) {
  constexpr int64_t kMergedPerThread = 4;
  writer.constant("TILE", kSortTile);
  writer.constant("RUN", kMergedPerThread);
  writer.parameter("COUNT", node.size);
  writer.parameter("LENGTH", sort.length);
  writer.divisor("KEPT", sort.kept);
  writer.operand("load_key", node.operands[0], 1);
  writer.anchor_values();
  writer.epilogue(1);
  const int64_t per_group = sort.merges ? kMergedPerThread * kGroupThreads : kSortTile;
  return writer.assemble({"sort.hlsli", sort.merges ? "sort_merge.hlsl" : "sort_tiles.hlsl"},
                         ceil_div(node.size, per_group),
                         cat("sort ", Shape{node.size / sort.kept, sort.length}));
}

// The most windows that have a tap on any one position, if there is no dilation.
int64_t covering_windows(const WindowAxis& axis) {
  return std::min(ceil_div(axis.taps, axis.stride), axis.output);
}

Kernel emit(KernelWriter& writer, const Node& node, const Stencil& stencil) {
  constexpr int64_t kMaxUnrolledTurns = 7;
  const StencilOp op = stencil.op;
  const Window& window = stencil.window;
  const int64_t lanes = lanes_for(stencil.channels);
  writer.constant("LANES", lanes);
  writer.constant("GRADIENT", is_gradient(op) ? 1 : 0);
  writer.constant("MAXIMUM", op == StencilOp::max || op == StencilOp::argmax ? 1 : 0);
  writer.constant("FIND_TAP", op == StencilOp::argmax ? 1 : 0);
  writer.constant("CHOSEN_TAP", op == StencilOp::max_gradient ? 1 : 0);
  writer.constant("SOURCE_PER_TAP",
                  op == StencilOp::tap_sum || op == StencilOp::tap_sum_gradient ? 1 : 0);
  writer.constant("WEIGHTED",
                  op == StencilOp::weighted || op == StencilOp::weighted_gradient ? 1 : 0);
  const bool by_windows =
      is_gradient(op) && window.rows.dilation == 1 && window.columns.dilation == 1 &&
      covering_windows(window.rows) * covering_windows(window.columns) < window.taps();
  const int64_t row_turns = by_windows ? covering_windows(window.rows) : window.rows.taps;
  const int64_t column_turns = by_windows ? covering_windows(window.columns) : window.columns.taps;
  const bool unrolled = std::max(row_turns, column_turns) <= kMaxUnrolledTurns;
  writer.constant("BY_WINDOWS", by_windows ? 1 : 0);
  writer.constant("UNROLLED", unrolled ? 1 : 0);
  const auto define = unrolled ? &KernelWriter::constant : &KernelWriter::parameter;
  (writer.*define)("ROW_TURNS", row_turns);
  (writer.*define)("COLUMN_TURNS", column_turns);
  writer.parameter("COUNT", node.size);
  writer.divisor("CHANNELS", stencil.channels);
  describe_window(writer, window);
  writer.operand("load_source", node.operands[0], lanes);
  if (node.operands.size() > 1) {
    writer.operand("load_second", node.operands[1], lanes);
  }
  writer.anchor_values();
  writer.epilogue(lanes);
  return writer.assemble(
      {"window.hlsli", "stencil.hlsl"}, ceil_div(node.size, lanes * kGroupThreads),
      cat("stencil ", static_cast<int>(op), " ", node.size, " taps ", window.taps()),
      static_cast<double>(node.size * row_turns * column_turns));
}

Kernel emit(KernelWriter& writer, const Node& node, const Winograd& winograd) {
  const bool of_filter =
      winograd.step == WinogradStep::filter || winograd.step == WinogradStep::filter_gradient;
  const int64_t plane = winograd.channels * (of_filter ? 1 : winograd_tiles(winograd.window));
  writer.constant("STEP", static_cast<int64_t>(winograd.step));
  writer.parameter("PLANE", plane);
  writer.divisor("CHANNELS", winograd.channels);
  writer.divisor("TILE_ROWS", ceil_div(winograd.window.rows.output, kWinogradTile));
  writer.divisor("TILE_COLUMNS", ceil_div(winograd.window.columns.output, kWinogradTile));
  describe_window(writer, winograd.window);
  writer.operand("load_source", node.operands[0], 1);
  writer.anchor_values();
  writer.epilogue(1);
  return writer.assemble({"window.hlsli", "winograd.hlsl"}, ceil_div(plane, kGroupThreads),
                         cat("winograd ", static_cast<int>(winograd.step), " ", plane));
}

Kernel emit(KernelWriter& writer, const Node& node, const Recurrence& recurrence) {
  const bool lstm = recurrence.cell == Cell::lstm;
  const int64_t lanes = lanes_for(recurrence.units);
  const int64_t gates = gate_count(recurrence.cell);
  const int64_t columns = recurrence.units * (recurrence.backward ? 1 : gates);
  writer.constant("LANES", lanes);
  writer.constant("LSTM", lstm ? 1 : 0);
  writer.constant("GATES", gates);
  writer.constant("MAX_UNITS", kMaxLoopedUnits);
  writer.constant("SAVED_PARTS", saved_parts(recurrence.cell));
  writer.constant("GRADIENT_PARTS", gradient_parts(recurrence.cell));
  writer.parameter("STEPS", recurrence.steps);
  writer.parameter("UNITS", recurrence.units);
  writer.parameter("TERMS", recurrence.units * gates * recurrence.units / columns);
  writer.divisor("COLUMN_VECTORS", columns / lanes);
  writer.operand("load_weights", node.operands[0], lanes);
  writer.operand("load_length", node.operands[1], 1);
  writer.operand("load_sequence", node.operands[2], 1);
  writer.operand("load_hidden", node.operands[3], 1);
  writer.operand("load_extra", node.operands[4], 1);
  if (recurrence.backward) {
    writer.operand("load_saved", node.operands[5], 1);
  }
  writer.anchor_values();
  writer.epilogue(1);
  const Shape shape = {recurrence.batch, recurrence.steps, recurrence.units};
  return writer.assemble({"recurrent.hlsli", recurrence.backward ? "recurrent_backward.hlsl"
                                                                 : "recurrent_forward.hlsl"},
                         recurrence.batch, cat("recurrence ", shape),
                         static_cast<double>(element_count(shape) * gates * recurrence.units));
}

template <typename Inlined>
Kernel emit(KernelWriter& /*writer*/, const Node& /*node*/, const Inlined& /*primitive*/) {
  fail(ErrorCode::internal, "a primitive without a kernel of its own became an anchor");
}

}  // namespace

bool is_anchor(const Node& node) {
  return node.is<Reduce, Scan, Scatter, Sort, MatMul, Convolution, Stencil, StencilWeightGradient,
                 Winograd, Recurrence, DirectmlProduct>();
}

Kernel generate_kernel(const Graph& graph, const Fusion& fusion) {
  KernelWriter writer(graph, fusion);
  if (fusion.anchors.empty()) {
    return map_kernel(writer);
  }
  if (fusion.row_length > 0) {
    return row_kernel(writer);
  }
  const Node& node = graph[fusion.anchors.front()];
  if (node.is<MatMul, Convolution>()) {
    return product_kernel(writer, node);
  }
  return std::visit([&](const auto& primitive) { return emit(writer, node, primitive); },
                    node.primitive);
}

}  // namespace tfdml
