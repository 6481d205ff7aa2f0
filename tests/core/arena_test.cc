#include "planner/arena.h"

#include <doctest/doctest.h>

#include <random>

namespace tfdml {
namespace {

TEST_CASE("freed neighbours join to hold a larger tensor") {
  const ArenaLayout layout = pack_arena({{256, 0, 0}, {256, 0, 0}, {512, 1, 1}}, 1 << 20);
  CHECK(layout.chunk_bytes == std::vector<int64_t>{512});
}

TEST_CASE("only a single large tensor makes a chunk exceed the limit") {
  const ArenaLayout layout = pack_arena({{4096, 0, 0}, {768, 0, 0}, {768, 0, 0}}, 1024);
  CHECK(layout.chunk_bytes == std::vector<int64_t>{4096, 768, 768});
}

TEST_CASE("separate tensors fill their chunks, and share one only with a later one of their size") {
  const ArenaLayout layout = separate_arena({{5, 0, 1}, {5, 1, 2}, {4, 2, 2}, {5, 2, 3}});
  CHECK(layout.chunk_bytes == std::vector<int64_t>{5, 5, 4});
  CHECK(layout.places[3].chunk == layout.places[0].chunk);
}

TEST_CASE("tensors that are alive together never overlap") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::uniform_int_distribution<int> level(0, 40);
  std::uniform_int_distribution<int64_t> bytes(1, 20'000);
  std::vector<Lifetime> lifetimes;
  for (int count = 0; count < 400; ++count) {
    const int first = level(random);
    lifetimes.push_back({bytes(random), first, first + level(random) / 4});
  }

  const ArenaLayout layout = pack_arena(lifetimes, 1 << 16);
  int overlaps = 0;
  for (size_t a = 0; a < lifetimes.size(); ++a) {
    const ArenaPlace& place = layout.places[a];
    CHECK(place.offset % 256 == 0);
    CHECK(place.offset + lifetimes[a].bytes <= layout.chunk_bytes[place.chunk]);
    for (size_t b = 0; b < a; ++b) {
      const ArenaPlace& other = layout.places[b];
      const bool together = lifetimes[a].first_level <= lifetimes[b].last_level &&
                            lifetimes[b].first_level <= lifetimes[a].last_level;
      const bool touching = place.chunk == other.chunk &&
                            place.offset < other.offset + lifetimes[b].bytes &&
                            other.offset < place.offset + lifetimes[a].bytes;
      overlaps += together && touching ? 1 : 0;
    }
  }
  CHECK(overlaps == 0);
}

}  // namespace
}  // namespace tfdml
