#include "plugin/op_def.h"

#include "plugin/attr_value.h"
#include "plugin/proto.h"
#include "plugin/tf_api.h"

namespace tfdml {
namespace {

// Field numbers from op_def.proto.
enum OpField : uint8_t { kName = 1, kInput = 2, kOutput = 3, kAttribute = 4, kStateful = 17 };
enum ArgumentField : uint8_t {
  kType = 3,
  kTypeName = 4,
  kCountName = 5,
  kTypeListName = 6,
  kIsReference = 16
};
enum AttributeDefField : uint8_t { kKind = 2, kDefaultValue = 3 };
constexpr uint32_t kListedOp = 1;

ArgumentDef parse_argument(protozero::pbf_reader reader) {
  ArgumentDef argument;
  while (reader.next()) {
    switch (reader.tag()) {
      case kName:
        argument.name = reader.get_string();
        break;
      case kType:
        argument.fixed_type = reader.get_enum();
        break;
      case kTypeName:
        argument.type_attribute = reader.get_string();
        break;
      case kCountName:
        argument.count_attribute = reader.get_string();
        break;
      case kTypeListName:
        argument.type_list_attribute = reader.get_string();
        break;
      case kIsReference:
        argument.is_reference = reader.get_bool();
        break;
      default:
        reader.skip();
    }
  }
  return argument;
}

void parse_attribute_def(protozero::pbf_reader reader, OpDef& op) {
  const std::string name = reader.next(kName) ? reader.get_string() : "";
  op.attribute_kinds[name] = reader.next(kKind) ? reader.get_string() : "";
  if (reader.next(kDefaultValue)) {
    op.defaults[name] = parse_attribute(read_bytes(reader));
  }
}

OpDef parse_op(protozero::pbf_reader reader) {
  OpDef op;
  while (reader.next()) {
    switch (reader.tag()) {
      case kInput:
        op.inputs.push_back(parse_argument(reader.get_message()));
        break;
      case kOutput:
        op.outputs.push_back(parse_argument(reader.get_message()));
        break;
      case kAttribute:
        parse_attribute_def(reader.get_message(), op);
        break;
      case kStateful:
        op.stateful = reader.get_bool();
        break;
      default:
        reader.skip();
    }
  }
  return op;
}

OpDefs load_op_defs() {
  OpDefs ops;
  const std::string list = take_buffer(tf().TF_GetAllOpList());
  protozero::pbf_reader reader = read_message(list);
  while (reader.next(kListedOp)) {
    protozero::pbf_reader op = reader.get_message();
    const std::string name = op.next(kName) ? op.get_string() : "";
    ops[name] = parse_op(op);
  }
  return ops;
}

}  // namespace

const OpDefs& op_defs() {
  static const auto* const ops = new OpDefs(load_op_defs());
  return *ops;
}

const OpDef* find_op_def(std::string_view name) {
  const auto found = op_defs().find(name);
  return found == op_defs().end() ? nullptr : &found->second;
}

Attributes attributes_of(const NodeDef& node, const OpDef& op) {
  Attributes attributes = op.defaults;
  for (const auto& [name, value] : node.attributes) {
    if (!name.starts_with('_')) {
      attributes[name] = parse_attribute(value);
    }
  }
  return attributes;
}

std::vector<Port> ports_of(const std::vector<ArgumentDef>& arguments,
                           const Attributes& attributes) {
  std::vector<Port> ports;
  for (const ArgumentDef& argument : arguments) {
    if (!argument.type_list_attribute.empty()) {
      for (const int64_t type :
           std::get<std::vector<int64_t>>(attributes.at(argument.type_list_attribute))) {
        ports.push_back({&argument, static_cast<int>(type)});
      }
      continue;
    }
    const int type = argument.type_attribute.empty()
                         ? argument.fixed_type
                         : std::get<TypeAttribute>(attributes.at(argument.type_attribute)).number;
    const int64_t count = argument.count_attribute.empty()
                              ? 1
                              : std::get<int64_t>(attributes.at(argument.count_attribute));
    ports.insert(ports.end(), count, {&argument, type});
  }
  return ports;
}

std::vector<int> output_types(const OpDef& op, const Attributes& attributes) {
  std::vector<int> types;
  for (const Port& port : ports_of(op.outputs, attributes)) {
    if (!port.argument->is_reference) {
      types.push_back(port.type);
    }
  }
  return types;
}

}  // namespace tfdml
