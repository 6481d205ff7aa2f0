#include "graph/tiling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "graph/graph.h"

namespace tfdml {
namespace {

// Neither API says how many cores an adapter has. Smaller GPUs lose little to a cut that is too
// fine, so the cut is made for a large one.
constexpr int64_t kCores = 132;
constexpr int64_t kThreadsPerCacheLine = 8;

int64_t power_of_two_above(int64_t value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

struct TileChoice {
  ProductTile tile;
  double rate;             // Multiply-adds in a microsecond, on a core with enough threads.
  int64_t overhead_terms;  // Starting and storing a tile cost as much as this many more terms.
};

constexpr std::array<TileChoice, 7> kProductTiles = {{
    {{128, 128, 8, 8, 8}, 168e3, 32},
    {{128, 64, 8, 8, 8}, 160e3, 36},
    {{64, 128, 8, 8, 8}, 158e3, 36},
    {{64, 64, 8, 8, 4}, 150e3, 27},
    {{64, 32, 16, 4, 4}, 125e3, 46},
    {{32, 32, 32, 4, 4, 4}, 115e3, 85},
    {{16, 32, 64, 4, 4, 8}, 108e3, 350},
}};

// A time in microseconds, good only for ranking the choices. The numbers follow products of 77
// shapes, and the profiles of whole models, on an H200.
double product_time(const ProductSize& size, const TileChoice& choice, int64_t splits) {
  constexpr double kEnoughThreads = 512;
  constexpr double kLoadAtHalfRate = 0.17;
  constexpr double kStepLatency = 0.23;
  constexpr double kPartialSumRate = 1100e3;
  const ProductTile& tile = choice.tile;
  const int64_t groups = size.count * splits * ceil_div(size.m, tile.m) * ceil_div(size.n, tile.n);
  const int64_t steps = ceil_div(ceil_div(size.k, splits), tile.k);
  const int64_t results = ceil_div(groups, kCores) * tile.m * tile.n;

  // A core with few threads cannot hide their waits, above all while its caches are cold.
  const int64_t threads = results * tile.slices / (tile.thread_m * tile.thread_n);
  const double load = std::min(static_cast<double>(threads) / kEnoughThreads, 1.0);
  const double rate = choice.rate * (1 + kLoadAtHalfRate) * load / (load + kLoadAtHalfRate);
  const auto work = static_cast<double>(results * (steps * tile.k + choice.overhead_terms));
  const double time = std::hypot(work / rate, static_cast<double>(steps) * kStepLatency);
  const auto partial_sums = static_cast<double>(size.count * size.m * size.n * splits);
  return splits == 1 ? time : time + kDispatchLatency + partial_sums / kPartialSumRate;
}

const TileChoice& best_tile(const ProductSize& size, int64_t splits) {
  return *std::ranges::min_element(kProductTiles, {}, [&](const TileChoice& choice) {
    return product_time(size, choice, splits);
  });
}

// At least `min_inner` neighbouring threads read neighbouring columns, if there are so many.
ReduceTile reduce_tile_of_width(const Lines& lines, int64_t splits, int64_t min_inner) {
  ReduceTile tile{};
  tile.inner_lanes = lanes_for(lines.inner);
  tile.length_lanes = lines.inner == 1 ? lanes_for(lines.length) : 1;
  const int64_t columns = lines.inner / tile.inner_lanes;
  const int64_t reads = ceil_div(lines.length, splits * tile.length_lanes);

  // With lines to spare, a thread does more of each. Otherwise threads share a line.
  const bool many_lines = lines.outer * splits * columns >= kCores * kGroupThreads * 4;
  const int64_t reads_per_thread = lines.inner > 1 && many_lines ? 64 : 2;
  const int64_t wanted = power_of_two_above(ceil_div(reads, reads_per_thread));
  tile.length = std::min(wanted, kGroupThreads / std::min(power_of_two_above(columns), min_inner));
  tile.inner = std::min(power_of_two_above(columns), kGroupThreads / tile.length);
  tile.outer = kGroupThreads / (tile.length * tile.inner);
  tile.reads = ceil_div(reads, tile.length);
  tile.groups = ceil_div(lines.outer * splits, tile.outer) * ceil_div(columns, tile.inner);
  return tile;
}

}  // namespace

ReduceTile reduce_tile(const Lines& lines, int64_t splits) {
  const ReduceTile wide = reduce_tile_of_width(lines, splits, kThreadsPerCacheLine);
  // Narrow groups waste part of each cache line, but more cores get work and each has less.
  const bool narrow = splits == 1 && wide.groups < kCores && wide.inner_lanes == 4;
  return narrow ? reduce_tile_of_width(lines, splits, 2) : wide;
}

int64_t reduce_splits(const Lines& lines) {
  // A second dispatch costs about as much as this many reads in a row.
  constexpr int64_t kMaxSerialReads = 24;
  constexpr int64_t kMinReadsPerPiece = 4;
  const ReduceTile wide = reduce_tile_of_width(lines, 1, kThreadsPerCacheLine);
  const int64_t room = kCores * 8 / wide.groups;
  if (reduce_tile(lines, 1).reads <= kMaxSerialReads || room < 4) {
    return 1;
  }
  return std::min(room, wide.reads / kMinReadsPerPiece);
}

int64_t scan_sharers(const Lines& lines) {
  constexpr int64_t kWholeCacheLines = 32;
  const int64_t for_memory = lines.inner == 1 ? kWholeCacheLines : 1;
  const int64_t idle = kCores * kGroupThreads / (lines.outer * lines.inner);
  const int64_t wanted = std::min(ceil_div<int64_t>(lines.length, 4), std::max(for_memory, idle));
  return std::min(power_of_two_above(wanted), kGroupThreads);
}

int64_t scan_block(const Lines& lines) {
  constexpr int64_t kMaxSerialReads = 256;
  constexpr int64_t kReadsPerBlock = 16;
  const int64_t sharers = scan_sharers(lines);
  return lines.length > sharers * kMaxSerialReads ? sharers * kReadsPerBlock : lines.length;
}

ProductSize product_size(const MatMul& product) {
  return {product.batch, product.m, product.n, product.k};
}

ProductSize product_size(const Convolution& convolution) {
  const Window& window = convolution.window;
  const int64_t inputs = convolution.input_channels / convolution.groups;
  const int64_t outputs = convolution.output_channels / convolution.groups;
  if (convolution.pass == Pass::forward) {
    return {convolution.groups, window.output_pixels(), outputs, window.taps() * inputs};
  }
  if (convolution.pass == Pass::filter_gradient) {
    return {convolution.groups, window.taps() * inputs, outputs, window.output_pixels()};
  }
  // Pixels a stride apart share their taps, so each such phase is a product of its own.
  const WindowAxis& rows = window.rows;
  const WindowAxis& columns = window.columns;
  return {
      convolution.groups * rows.stride * columns.stride,
      window.batch * ceil_div(rows.input, rows.stride) * ceil_div(columns.input, columns.stride),
      inputs, ceil_div(rows.taps, rows.stride) * ceil_div(columns.taps, columns.stride) * outputs};
}

ProductTile product_tile(const ProductSize& size, int64_t splits) {
  return best_tile(size, splits).tile;
}

int64_t product_splits(const ProductSize& size) {
  constexpr int64_t kMinTermsPerPiece = 32;
  constexpr int64_t kMaxPartialSums = 1 << 24;
  // The kernel multiplies a piece's number by the number of steps, in 31 bits.
  const int64_t countable = kMaxElements / ceil_div(size.k, kProductTiles.front().tile.k);
  const int64_t most = std::min({size.k / kMinTermsPerPiece, kCores * 8, countable,
                                 kMaxPartialSums / (size.count * size.m * size.n)});
  int64_t best = 1;
  double best_time = product_time(size, best_tile(size, 1), 1);
  for (int64_t splits = 2; splits <= most; splits += 1 + splits / 16) {
    const double time = product_time(size, best_tile(size, splits), splits);
    if (time < best_time) {
      best = splits;
      best_time = time;
    }
  }
  return best;
}

double product_time(const ProductSize& size) {
  const int64_t splits = product_splits(size);
  return product_time(size, best_tile(size, splits), splits);
}

bool beats_product(double time, const ProductSize& size) {
  constexpr double kMinSpeedUp = 1.5;
  return time * kMinSpeedUp < product_time(size);
}

double untiled_product_time(const ProductSize& size) {
  // Not measured, and low on purpose: it allows a hundred instructions for a term.
  constexpr double kTermsPerMicrosecondAndCore = 2e3;
  const double terms =
      static_cast<double>(size.count * size.m * size.n) * static_cast<double>(size.k);
  return 2 * kDispatchLatency + terms / (kTermsPerMicrosecondAndCore * kCores);
}

}  // namespace tfdml
