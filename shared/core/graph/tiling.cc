#include "graph/tiling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/arithmetic.h"

namespace tfdml {
namespace {

// Neither API says how many cores an adapter has. Smaller GPUs lose little to a cut that is too
// fine, so the cut is made for a large one.
constexpr int64_t kCores = 132;

int64_t power_of_two_above(int64_t value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

struct TileChoice {
  ProductTile tile;
  double efficiency;  // The share of a core's arithmetic that the tile can use.
};

constexpr std::array<TileChoice, 6> kProductTiles = {{
    {{128, 128, 8, 8, 8}, 0.88},
    {{128, 64, 8, 8, 8}, 0.84},
    {{64, 128, 8, 8, 8}, 0.84},
    {{64, 64, 16, 8, 4}, 0.72},
    {{128, 32, 16, 4, 4}, 0.54},
    {{32, 32, 32, 4, 4}, 0.32},
}};

// A rough time in microseconds, good only for ranking the choices.
double product_time(const ProductSize& size, const TileChoice& choice, int64_t splits) {
  constexpr double kMultiplyAddsPerCore = 215e3;
  constexpr double kThreadsPerCore = 512;
  constexpr double kStepLatency = 0.3;
  constexpr double kDispatchLatency = 3;
  constexpr double kElementsMoved = 600e3;
  const ProductTile& tile = choice.tile;
  const int64_t groups = size.count * splits * ceil_div(size.m, tile.m) * ceil_div(size.n, tile.n);
  const int64_t steps = ceil_div(ceil_div(size.k, splits), tile.k);
  const auto groups_per_core = static_cast<double>(ceil_div(groups, kCores));

  // A core with few threads cannot hide their waits.
  const int64_t group_threads = tile.m * tile.n / (tile.thread_m * tile.thread_n);
  const double load =
      std::min(groups_per_core * static_cast<double>(group_threads) / kThreadsPerCore, 1.0);
  const double rate = kMultiplyAddsPerCore * choice.efficiency * 1.15 * load / (load + 0.15);
  // Filling the pipeline and storing the tile cost about as much as 24 more terms.
  const auto per_group = static_cast<double>(tile.m * tile.n * (steps * tile.k + 24));
  const double time =
      std::hypot(groups_per_core * per_group / rate, static_cast<double>(steps) * kStepLatency);
  const auto partial_sums = static_cast<double>(size.count * size.m * size.n * splits);
  return splits == 1 ? time : time + kDispatchLatency + 2 * partial_sums / kElementsMoved;
}

const TileChoice& best_tile(const ProductSize& size, int64_t splits) {
  return *std::ranges::min_element(kProductTiles, {}, [&](const TileChoice& choice) {
    return product_time(size, choice, splits);
  });
}

}  // namespace

ReduceTile reduce_tile(const Lines& lines, int64_t splits) {
  ReduceTile tile{};
  tile.inner_lanes = lines.inner % 4 == 0 ? 4 : 1;
  tile.length_lanes = lines.inner == 1 && lines.length % 4 == 0 ? 4 : 1;
  const int64_t columns = lines.inner / tile.inner_lanes;
  const int64_t reads = ceil_div(lines.length, splits * tile.length_lanes);

  // With lines to spare, a thread does more of each. Otherwise threads share a line.
  const bool many_lines = lines.outer * splits * columns >= kCores * kGroupThreads * 4;
  const int64_t reads_per_thread = lines.inner > 1 && many_lines ? 64 : 2;
  const int64_t wanted = power_of_two_above(ceil_div(reads, reads_per_thread));
  // Eight neighbouring threads are enough to read whole cache lines.
  const int64_t min_inner = std::min<int64_t>(power_of_two_above(columns), 8);
  tile.length = std::min(wanted, kGroupThreads / min_inner);
  tile.inner = std::min(power_of_two_above(columns), kGroupThreads / tile.length);
  tile.outer = kGroupThreads / (tile.length * tile.inner);
  return tile;
}

int64_t reduce_groups(const Lines& lines, int64_t splits) {
  const ReduceTile tile = reduce_tile(lines, splits);
  return ceil_div(lines.outer * splits, tile.outer) *
         ceil_div(lines.inner, tile.inner * tile.inner_lanes);
}

int64_t reduce_splits(const Lines& lines) {
  // A second dispatch costs about as much as this many reads in a row.
  constexpr int64_t kMaxSerialReads = 16;
  constexpr int64_t kMinReadsPerPiece = 4;
  const ReduceTile tile = reduce_tile(lines, 1);
  const int64_t serial_reads = lines.length / (tile.length * tile.length_lanes);
  const int64_t room = kCores * 8 / reduce_groups(lines, 1);
  if (serial_reads <= kMaxSerialReads || room < 4) {
    return 1;
  }
  return std::min(room, serial_reads / kMinReadsPerPiece);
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
  const int64_t most = std::min(
      {size.k / kMinTermsPerPiece, kCores * 4, kMaxPartialSums / (size.count * size.m * size.n)});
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

}  // namespace tfdml
