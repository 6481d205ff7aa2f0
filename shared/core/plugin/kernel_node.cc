#include "plugin/kernel_node.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "plugin/attr_value.h"
#include "plugin/op_def.h"

namespace tfdml {
namespace {

// TensorFlow 2.10 hands out a node's attributes only one by one, each through its own kind of call.
class AttributeReader {
 public:
  AttributeReader(TF_OpKernelConstruction* construction, const std::string& name)
      : construction_(construction), name_(name.c_str()) {}

  // A serialised AttrValue. Empty for the kinds that no op with a kernel here has.
  std::optional<std::string> read(std::string_view kind) const {
    if (kind == "string") {
      return bytes_attribute(text());
    }
    if (kind == "int") {
      return integer_attribute(one(tf().TF_OpKernelConstruction_GetAttrInt64));
    }
    if (kind == "float") {
      return float_attribute(one(tf().TF_OpKernelConstruction_GetAttrFloat));
    }
    if (kind == "bool") {
      return bool_attribute(one(tf().TF_OpKernelConstruction_GetAttrBool) != 0);
    }
    if (kind == "type") {
      return type_attribute(one(tf().TF_OpKernelConstruction_GetAttrType));
    }
    if (kind == "list(int)") {
      return integer_list_attribute(list(tf().TF_OpKernelConstruction_GetAttrInt64List));
    }
    if (kind == "list(float)") {
      return float_list_attribute(list(tf().TF_OpKernelConstruction_GetAttrFloatList));
    }
    if (kind == "list(type)") {
      const std::vector<TF_DataType> types = list(tf().TF_OpKernelConstruction_GetAttrTypeList);
      return type_list_attribute({types.begin(), types.end()});
    }
    return std::nullopt;
  }

 private:
  struct Size {
    int32_t items = 0;
    int32_t bytes = 0;
  };

  Size size() const {
    Size size;
    tf().TF_OpKernelConstruction_GetAttrSize(construction_, name_, &size.items, &size.bytes,
                                             status_.get());
    status_.check();
    return size;
  }

  std::string text() const {
    std::string value(size().bytes, '\0');
    tf().TF_OpKernelConstruction_GetAttrString(construction_, name_, value.data(), value.size(),
                                               status_.get());
    status_.check();
    return value;
  }

  template <typename Item>
  Item one(void (*get)(TF_OpKernelConstruction*, const char*, Item*, TF_Status*)) const {
    Item value;
    get(construction_, name_, &value, status_.get());
    status_.check();
    return value;
  }

  template <typename Item>
  std::vector<Item> list(void (*get)(TF_OpKernelConstruction*, const char*, Item*, int,
                                     TF_Status*)) const {
    const int count = std::max(size().items, 0);
    std::vector<Item> values(count);
    get(construction_, name_, values.data(), count, status_.get());
    status_.check();
    return values;
  }

  TF_OpKernelConstruction* construction_;
  const char* name_;
  Status status_;
};

}  // namespace

NodeDef node_of_kernel(TF_OpKernelConstruction* construction, const std::string& op) {
  if (tf().TF_OpKernelConstruction_GetNodeDef != nullptr) {
    const Status status;
    TF_Buffer* buffer = tf().TF_OpKernelConstruction_GetNodeDef(construction, status.get());
    status.check();
    return NodeDef::parse(take_buffer(buffer));
  }

  const TF_StringView name = tf().TF_OpKernelConstruction_GetName(construction);
  NodeDef node{.name = {name.data, name.len}, .op = op};
  for (const auto& [attribute, kind] : find_op_def(op)->attribute_kinds) {
    if (const auto value = AttributeReader(construction, attribute).read(kind)) {
      node.attributes[attribute] = *value;
    }
  }
  return node;
}

}  // namespace tfdml
