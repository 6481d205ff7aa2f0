#include "kernels/row_kernel.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/text.h"
#include "graph/reduction.h"
#include "graph/tiling.h"
#include "kernels/function_writer.h"
#include "kernels/hlsl_files.h"
#include "kernels/scalar_syntax.h"

namespace tfdml {
namespace {

struct RowTile {
  int64_t lanes;
  int64_t sharers;
  int64_t rounds;
};

RowTile row_tile(int64_t length) {
  const int64_t lanes = lanes_for(length);
  const int64_t usual_rounds = lanes == 1 ? 4 : 2;
  const int64_t wanted = ceil_div(length, lanes * usual_rounds);
  const int64_t sharers =
      std::min(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(wanted))), kGroupThreads);
  // Rounding up lets more lengths share a shader.
  return {lanes, sharers, round_up(ceil_div(length, lanes * sharers), usual_rounds)};
}

class RowWriter {
 public:
  RowWriter(KernelWriter& kernel, const RowTile& tile, int64_t rows)
      : kernel_(&kernel), tile_(tile), rows_(rows), work_(kernel) {}

  void write() {
    std::vector<NodeId> anchors = kernel_->fusion().anchors;
    std::ranges::sort(anchors);
    for (size_t number = 0; number < anchors.size(); ++number) {
      add_reduction(anchors[number], number);
    }
    // All values come before the first store, since a load cannot overtake a store.
    std::vector<std::string> stores;
    for (const NodeId id : kernel_->fusion().stores) {
      if (kernel_->graph()[id].size == rows_) {
        stores.push_back(cat("if (share.leads) ", store(id, {row()})));
        continue;
      }
      for (int64_t round = 0; round < tile_.rounds; ++round) {
        stores.push_back(cat("if (share.exists[", round, "]) ", store(id, elements(round))));
      }
    }
    for (const std::string& text : stores) {
      work_.statement(text);
    }
    kernel_->append(work_.text("void work_on(Share share, uint thread)"));
  }

 private:
  static Index row() { return {Index::kRow}; }

  std::vector<Index> elements(int64_t round) const {
    std::vector<Index> indices;
    indices.reserve(tile_.lanes);
    for (int lane = 0; lane < tile_.lanes; ++lane) {
      indices.push_back({cat("share.first[", round, "]"), tile_.lanes == 1 ? Index::kAlone : lane,
                         kernel_->fusion().row_length});
    }
    return indices;
  }

  void add_reduction(NodeId id, size_t number) {
    const Node& node = kernel_->graph()[id];
    const Reducer reducer = node.as<Reduce>()->reducer;
    const DType dtype = node.dtype;
    const std::string_view type = hlsl_type(dtype);
    const auto combined = [&](const std::string& a, const std::string& b) {
      return hlsl_operation({scalar_op_of(reducer), dtype}, dtype, {a, b});
    };

    FunctionWriter across(*kernel_);
    across.statement(cat("ACROSS_ROW(", type, ", ", hlsl_bits_type(dtype), ", ",
                         hlsl_encoded("a", dtype), ", ", hlsl_decoded("bits", dtype), ", (",
                         combined("a", "b"), "))"));
    across.statement("return a");
    kernel_->append(across.text(cat(type, " across_row", number, "(", type, " a, uint thread)")));

    std::string total = work_.let(type, hlsl_scalar(identity_of(reducer, dtype), dtype));
    for (int64_t round = 0; round < tile_.rounds; ++round) {
      std::string more = total;
      for (const Index& index : elements(round)) {
        more = work_.let(type, combined(more, work_.value(node.operands[0], index)));
      }
      total = work_.let(type, cat("share.exists[", round, "] ? ", more, " : ", total));
    }
    work_.assume(id, row(), cat("across_row", number, "(", total, ", thread)"));
  }

  std::string store(NodeId id, const std::vector<Index>& indices) {
    return kernel_->store_call(id, indices.front().base, work_.bits(id, indices), indices.size());
  }

  KernelWriter* kernel_;
  RowTile tile_;
  int64_t rows_;
  FunctionWriter work_;
};

}  // namespace

int64_t row_elements_per_thread(int64_t length) {
  const RowTile tile = row_tile(length);
  return tile.lanes * tile.rounds;
}

int64_t repeated_row_length(const View& view, int64_t source_size) {
  const bool one_row = view.strides == std::vector<int64_t>{0} && source_size == 1;
  const bool rows = view.strides == std::vector<int64_t>{1, 0} && view.sizes[0] == source_size;
  return one_row || rows ? view.sizes.back() : 0;
}

Kernel row_kernel(KernelWriter& writer) {
  const int64_t length = writer.fusion().row_length;
  const int64_t rows = writer.graph()[writer.fusion().anchors.front()].size;
  const RowTile tile = row_tile(length);
  writer.constant("LANES", tile.lanes);
  writer.constant("SHARERS", tile.sharers);
  writer.constant("ROUNDS", tile.rounds);
  writer.parameter("ROWS", rows);
  writer.parameter("LENGTH", length);
  writer.append(hlsl_file("rows.hlsli"));
  RowWriter(writer, tile, rows).write();
  return writer.assemble(
      {"rows.hlsl"}, ceil_div(rows * tile.sharers, kGroupThreads),
      cat("rows ", Shape{rows, length}, " reduced ", writer.fusion().anchors.size(), " times"));
}

}  // namespace tfdml
