#include "planner/arena.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "base/arithmetic.h"

namespace tfdml {
namespace {

constexpr int64_t kAlignment = 256;

// A best-fit allocator that joins neighbouring gaps.
class Gaps {
 public:
  explicit Gaps(int64_t chunk_limit) : chunk_limit_(chunk_limit) {}

  ArenaPlace take(int64_t bytes) {
    if (by_size_.empty() || by_size_.rbegin()->first < bytes) {
      add({chunks_++, 0}, std::max(bytes, chunk_limit_));
    }
    const auto [size, start] = *by_size_.lower_bound({bytes, {0, 0}});
    remove(start);
    if (size > bytes) {
      add({start.first, start.second + bytes}, size - bytes);
    }
    return {start.first, start.second};
  }

  void give_back(ArenaPlace place, int64_t bytes) {
    Start start{place.chunk, place.offset};
    bytes += remove({place.chunk, place.offset + bytes});
    const auto after = by_start_.lower_bound(start);
    if (after != by_start_.begin()) {
      const auto [before, size] = *std::prev(after);
      if (Start{before.first, before.second + size} == start) {
        start = before;
        bytes += remove(before);
      }
    }
    add(start, bytes);
  }

 private:
  using Start = std::pair<int, int64_t>;

  void add(Start start, int64_t bytes) {
    by_start_[start] = bytes;
    by_size_.emplace(bytes, start);
  }

  // Returns the size of the gap that starts there, or zero.
  int64_t remove(Start start) {
    const auto gap = by_start_.extract(start);
    if (gap.empty()) {
      return 0;
    }
    by_size_.erase({gap.mapped(), start});
    return gap.mapped();
  }

  int64_t chunk_limit_;
  int chunks_ = 0;
  std::map<Start, int64_t> by_start_;
  std::set<std::pair<int64_t, Start>> by_size_;
};

std::vector<size_t> earliest_then_largest(const std::vector<Lifetime>& lifetimes) {
  std::vector<size_t> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) {
    return std::pair(lifetimes[index].first_level, -lifetimes[index].bytes);
  });
  return order;
}

}  // namespace

ArenaLayout pack_arena(const std::vector<Lifetime>& lifetimes, int64_t chunk_limit) {
  const auto padded = [&](size_t index) { return round_up(lifetimes[index].bytes, kAlignment); };

  ArenaLayout layout{.places = std::vector<ArenaPlace>(lifetimes.size())};
  Gaps gaps(chunk_limit);
  std::multimap<int, size_t> by_last_level;
  for (const size_t index : earliest_then_largest(lifetimes)) {
    while (!by_last_level.empty() && by_last_level.begin()->first < lifetimes[index].first_level) {
      const size_t ended = by_last_level.extract(by_last_level.begin()).mapped();
      gaps.give_back(layout.places[ended], padded(ended));
    }
    const ArenaPlace place = gaps.take(padded(index));
    layout.places[index] = place;
    by_last_level.emplace(lifetimes[index].last_level, index);
    layout.chunk_bytes.resize(std::max<size_t>(layout.chunk_bytes.size(), place.chunk + 1));
    int64_t& used = layout.chunk_bytes[place.chunk];
    used = std::max(used, place.offset + padded(index));
  }
  return layout;
}

ArenaLayout separate_arena(const std::vector<Lifetime>& lifetimes) {
  ArenaLayout layout{.places = std::vector<ArenaPlace>(lifetimes.size())};
  // For each size, its chunks by the last level on which they are in use.
  std::map<int64_t, std::multimap<int, int>> chunks_by_size;
  for (const size_t index : earliest_then_largest(lifetimes)) {
    const Lifetime& lifetime = lifetimes[index];
    std::multimap<int, int>& chunks = chunks_by_size[lifetime.bytes];
    auto chunk = static_cast<int>(layout.chunk_bytes.size());
    if (!chunks.empty() && chunks.begin()->first < lifetime.first_level) {
      chunk = chunks.extract(chunks.begin()).mapped();
    } else {
      layout.chunk_bytes.push_back(lifetime.bytes);
    }
    chunks.emplace(lifetime.last_level, chunk);
    layout.places[index] = {chunk, 0};
  }
  return layout;
}

}  // namespace tfdml
