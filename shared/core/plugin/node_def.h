// Reads and writes the few parts of TensorFlow's graph messages that the plugin needs.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ops/attributes.h"

namespace tfdml {

constexpr int kResourceType = 20;

// "node", "node:2" or "^node".
struct TensorName {
  static constexpr int kControl = -1;

  std::string node;
  int output = 0;

  static TensorName parse(std::string_view text);
  std::string text() const;
  bool is_control() const { return output == kControl; }
  auto operator<=>(const TensorName&) const = default;
};

struct NodeDef {
  std::string name;
  std::string op;
  std::string device;
  std::vector<TensorName> inputs;                              // Data first, then control.
  std::map<std::string, std::string, std::less<>> attributes;  // Serialised AttrValue messages.
  std::string other_fields;                                    // As they were serialised.

  static NodeDef parse(std::string_view message);
  std::string serialize() const;
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::string other_fields;

  static GraphDef parse(std::string_view message);
  std::string serialize() const;
};

}  // namespace tfdml
