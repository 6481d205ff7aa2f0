#include "plugin/node_def.h"

#include <charconv>

#include "base/text.h"
#include "plugin/proto.h"

namespace tfdml {
namespace {

// Field numbers from TensorFlow's node_def.proto and graph.proto.
enum NodeField : uint8_t { kName = 1, kOp = 2, kInput = 3, kDevice = 4, kAttribute = 5 };
enum MapField : uint8_t { kKey = 1, kValue = 2 };
constexpr uint32_t kGraphNode = 1;

// Calls `take` on each field. Those that it does not read are returned as they were.
template <typename Take>
std::string read_fields(std::string_view message, const Take& take) {
  std::string others;
  protozero::pbf_reader reader = read_message(message);
  for (size_t start = 0; reader.next(); start = message.size() - reader.length()) {
    const bool has_bytes = reader.wire_type() == protozero::pbf_wire_type::length_delimited;
    const uint32_t field = reader.tag();
    if (!has_bytes) {
      reader.skip();
    }
    if (!has_bytes || !take(field, read_bytes(reader))) {
      others += message.substr(start, message.size() - reader.length() - start);
    }
  }
  return others;
}

std::pair<std::string, std::string> read_map_entry(std::string_view message) {
  std::pair<std::string, std::string> entry;
  read_fields(message, [&](uint32_t field, std::string_view bytes) {
    (field == kKey ? entry.first : entry.second) = bytes;
    return true;
  });
  return entry;
}

}  // namespace

TensorName TensorName::parse(std::string_view text) {
  if (text.starts_with('^')) {
    return {std::string(text.substr(1)), kControl};
  }
  const size_t colon = text.rfind(':');
  TensorName name{std::string(text.substr(0, colon))};
  if (colon != std::string_view::npos) {
    std::from_chars(text.data() + colon + 1, text.data() + text.size(), name.output);
  }
  return name;
}

std::string TensorName::text() const {
  if (is_control()) {
    return "^" + node;
  }
  return output == 0 ? node : cat(node, ":", output);
}

NodeDef NodeDef::parse(std::string_view message) {
  NodeDef node;
  node.other_fields = read_fields(message, [&](uint32_t field, std::string_view bytes) {
    switch (field) {
      case kName:
        node.name = bytes;
        return true;
      case kOp:
        node.op = bytes;
        return true;
      case kInput:
        node.inputs.push_back(TensorName::parse(bytes));
        return true;
      case kDevice:
        node.device = bytes;
        return true;
      case kAttribute:
        node.attributes.insert(read_map_entry(bytes));
        return true;
      default:
        return false;
    }
  });
  return node;
}

std::string NodeDef::serialize() const {
  std::string message;
  protozero::pbf_writer writer(message);
  writer.add_string(kName, name);
  writer.add_string(kOp, op);
  for (const TensorName& input : inputs) {
    writer.add_string(kInput, input.text());
  }
  writer.add_string(kDevice, device);
  for (const auto& [key, value] : attributes) {
    protozero::pbf_writer entry(writer, kAttribute);
    entry.add_string(kKey, key);
    entry.add_bytes(kValue, value);
  }
  return message + other_fields;
}

GraphDef GraphDef::parse(std::string_view message) {
  GraphDef graph;
  graph.other_fields = read_fields(message, [&](uint32_t field, std::string_view bytes) {
    if (field == kGraphNode) {
      graph.nodes.push_back(NodeDef::parse(bytes));
    }
    return field == kGraphNode;
  });
  return graph;
}

std::string GraphDef::serialize() const {
  std::string message;
  protozero::pbf_writer writer(message);
  for (const NodeDef& node : nodes) {
    writer.add_message(kGraphNode, node.serialize());
  }
  return message + other_fields;
}

}  // namespace tfdml
