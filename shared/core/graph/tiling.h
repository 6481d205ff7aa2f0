// How work is cut up so that it fills a large GPU. The graph needs this to split long sums, and
// the kernels to choose their tiles.
#pragma once

#include "graph/primitives.h"

namespace tfdml {

constexpr int64_t kGroupThreads = 256;

// How many neighbouring elements a thread handles at once, when they come in runs of `contiguous`.
inline int64_t lanes_for(int64_t contiguous) {
  return contiguous % 4 == 0 ? 4 : 1;
}

// A thread group of a reduction, seen as [outer, length, inner] threads.
struct ReduceTile {
  int64_t outer;
  int64_t length;
  int64_t inner;
  int64_t inner_lanes;   // Neighbouring lines that one thread reads at once: 1 or 4.
  int64_t length_lanes;  // Elements of one line that one thread reads at once: 1 or 4.
  int64_t reads;         // By one thread.
  int64_t groups;
};

ReduceTile reduce_tile(const Lines& lines, int64_t splits);
int64_t reduce_splits(const Lines& lines);

// The threads that go along one line of a scan together.
int64_t scan_sharers(const Lines& lines);
// The length of the blocks that are scanned apart: the lines' own, unless they are very long.
int64_t scan_block(const Lines& lines);

// `count` independent products of [m, k] and [k, n].
struct ProductSize {
  int64_t count;
  int64_t m;
  int64_t n;
  int64_t k;
};

ProductSize product_size(const MatMul& product);
ProductSize product_size(const Convolution& convolution);

struct ProductTile {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t thread_m;
  int64_t thread_n;
  int64_t slices = 1;  // Sets of threads that divide the terms among them.
};

ProductTile product_tile(const ProductSize& size, int64_t splits);
int64_t product_splits(const ProductSize& size);

// Estimates in microseconds on a large GPU, good only for choosing between ways to do the work.
constexpr double kDispatchLatency = 2.6;
double product_time(const ProductSize& size);
// Each term is then loaded and multiplied by itself, inside a reduction.
double untiled_product_time(const ProductSize& size);
// Whether a way that takes `time` wins by more than the estimates' error.
bool beats_product(double time, const ProductSize& size);

}  // namespace tfdml
