#pragma once

#include <cstdint>
#include <vector>

namespace tfdml {

// Memory that is in use from one level of a program to another, both included.
struct Lifetime {
  int64_t bytes;
  int first_level;
  int last_level;
};

struct ArenaPlace {
  int chunk;
  int64_t offset;
};

struct ArenaLayout {
  std::vector<ArenaPlace> places;  // One per lifetime.
  std::vector<int64_t> chunk_bytes;
};

// Lets lifetimes that do not overlap share memory. Only a single larger item makes a chunk exceed
// `chunk_limit`.
ArenaLayout pack_arena(const std::vector<Lifetime>& lifetimes, int64_t chunk_limit);

// Makes each lifetime fill a chunk to the byte. Those of one size share it if they do not overlap.
ArenaLayout separate_arena(const std::vector<Lifetime>& lifetimes);

}  // namespace tfdml
