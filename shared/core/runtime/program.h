#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tfdml {

class Operator;

// Two parameter words that receive a heap slot and a byte offset each time the program runs.
struct Relocation {
  uint32_t word;
  int slot;  // Which of the run's addresses it is relative to.
  uint32_t offset;
};

struct Dispatch {
  std::shared_ptr<const std::string> source;
  std::vector<uint32_t> parameters;
  std::vector<Relocation> relocations;
  uint32_t groups_x = 1;
  uint32_t groups_y = 1;
  bool waits_for_earlier = true;
  bool starts_submit = false;
  double cost = 0;  // Roughly, bytes moved plus a share of the arithmetic.
  std::string label;
  std::vector<int> origins;  // The ops that it computes, by their numbers in the cluster.
  // In place of a shader's source. The parameters are then an OperatorPlaces.
  std::shared_ptr<const Operator> directml;
};

using Program = std::vector<Dispatch>;

}  // namespace tfdml
