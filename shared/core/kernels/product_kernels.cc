#include "kernels/product_kernels.h"

#include <numeric>

#include "base/arithmetic.h"
#include "base/text.h"
#include "graph/tiling.h"
#include "graph/value.h"

namespace tfdml {
namespace {

constexpr size_t kMaxUnrolledEpilogueNodes = 12;

// How an operand of a product lies in memory.
struct OperandLayout {
  bool along_k;        // Neighbours in memory are neighbouring terms of a sum.
  int64_t contiguous;  // The length of such runs of neighbours.
};

struct Product {
  ProductSize size;
  int64_t splits;
  OperandLayout a;
  OperandLayout b;
};

void describe_axis(KernelWriter& writer, std::string_view name, const WindowAxis& axis) {
  writer.divisor(cat(name, "_INPUT"), axis.input);
  writer.divisor(cat(name, "_OUTPUT"), std::max<int64_t>(axis.output, 1));
  writer.divisor(cat(name, "_TAPS"), axis.taps);
  writer.divisor(cat(name, "_STRIDE"), axis.stride);
  writer.parameter(cat(name, "_DILATION"), axis.dilation);
  writer.parameter(cat(name, "_PAD"), axis.pad_before);
}

void describe_phases(KernelWriter& writer, std::string_view name, const WindowAxis& axis) {
  writer.divisor(cat(name, "_PER_PHASE"), ceil_div(axis.input, axis.stride));
  writer.parameter(cat(name, "_TAP_PERIOD"), axis.stride / std::gcd(axis.stride, axis.dilation));
}

Kernel assemble(KernelWriter& writer, const Node& node, const Product& product,
                std::initializer_list<std::string_view> files, std::string_view name) {
  const ProductSize& size = product.size;
  const ProductTile tile = product_tile(size, product.splits);
  writer.constant("TILE_M", tile.m);
  writer.constant("TILE_N", tile.n);
  writer.constant("TILE_K", tile.k);
  writer.constant("THREAD_M", tile.thread_m);
  writer.constant("THREAD_N", tile.thread_n);
  writer.constant("SLICES", tile.slices);
  writer.constant("FETCH_AHEAD", writer.graph()[node.operands[0]].dtype == DType::float32 ? 1 : 0);
  writer.constant("A_ALONG_K", product.a.along_k ? 1 : 0);
  writer.constant("B_ALONG_K", product.b.along_k ? 1 : 0);
  writer.constant("A_LANES", lanes_for(product.a.contiguous));
  writer.constant("B_LANES", lanes_for(product.b.contiguous));
  writer.constant("LANES", lanes_for(size.n));
  writer.parameter("M", size.m);
  writer.parameter("N", size.n);
  writer.parameter("K", size.k);
  writer.parameter("SPLIT_STRIDE", node.size / product.splits);
  writer.divisor("SPLITS", product.splits);
  writer.divisor("M_TILES", ceil_div(size.m, tile.m));
  writer.divisor("N_TILES", ceil_div(size.n, tile.n));
  writer.operand("load_a", node.operands[0], lanes_for(product.a.contiguous));
  writer.operand("load_b", node.operands[1], lanes_for(product.b.contiguous));
  writer.anchor_values();
  const size_t prologue_nodes = writer.computed_nodes();
  writer.epilogue(lanes_for(size.n));
  const bool is_long = writer.computed_nodes() - prologue_nodes > kMaxUnrolledEpilogueNodes;
  writer.constant("LONG_EPILOGUE", is_long ? 1 : 0);

  const int64_t tiles = ceil_div(size.m, tile.m) * ceil_div(size.n, tile.n);
  const double multiply_adds =
      static_cast<double>(size.count * size.m * size.n) * static_cast<double>(size.k);
  return writer.assemble(files, size.count * product.splits * tiles,
                         cat(name, " ", Shape{size.count, size.m, size.n, size.k}, " tile ", tile.m,
                             "x", tile.n, " split ", product.splits),
                         multiply_adds);
}

Kernel matmul_kernel(KernelWriter& writer, const Node& node, const MatMul& matmul) {
  const Product product{product_size(matmul),
                        matmul.splits,
                        {!matmul.transpose_a, matmul.transpose_a ? matmul.m : matmul.k},
                        {matmul.transpose_b, matmul.transpose_b ? matmul.k : matmul.n}};
  return assemble(writer, node, product, {"product_matmul.hlsli", "product.hlsl"},
                  cat("matmul ", matmul.transpose_a ? "T" : "N", matmul.transpose_b ? "T" : "N"));
}

Kernel convolution_kernel(KernelWriter& writer, const Node& node, const Convolution& convolution) {
  const int64_t inputs = convolution.input_channels / convolution.groups;
  const int64_t outputs = convolution.output_channels / convolution.groups;
  describe_window(writer, convolution.window);
  writer.parameter("INPUT_CHANNELS", convolution.input_channels);
  writer.parameter("OUTPUT_CHANNELS", convolution.output_channels);
  writer.divisor("GROUP_INPUTS", inputs);
  writer.divisor("GROUP_OUTPUTS", outputs);

  Product product{product_size(convolution), convolution.splits, {true, inputs}, {false, outputs}};
  if (convolution.pass == Pass::input_gradient) {
    writer.divisor("GROUPS", convolution.groups);
    describe_phases(writer, "ROWS", convolution.window.rows);
    describe_phases(writer, "COLUMNS", convolution.window.columns);
    product.a = product.b = {true, outputs};
    return assemble(writer, node, product,
                    {"window.hlsli", "product_input_gradient.hlsli", "product.hlsl"},
                    "input gradient");
  }
  const bool forward = convolution.pass == Pass::forward;
  writer.constant("FORWARD", forward ? 1 : 0);
  product.a.along_k = forward;
  return assemble(writer, node, product, {"window.hlsli", "product_patches.hlsli", "product.hlsl"},
                  forward ? "convolution" : "filter gradient");
}

}  // namespace

void describe_window(KernelWriter& writer, const Window& window) {
  describe_axis(writer, "ROWS", window.rows);
  describe_axis(writer, "COLUMNS", window.columns);
}

Kernel product_kernel(KernelWriter& writer, const Node& node) {
  if (const auto* matmul = node.as<MatMul>()) {
    return matmul_kernel(writer, node, *matmul);
  }
  return convolution_kernel(writer, node, *node.as<Convolution>());
}

}  // namespace tfdml
