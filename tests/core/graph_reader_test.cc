// Seeded fuzzing of the GraphDef reader. Under the sanitizers, a read out of bounds fails too.
#include <algorithm>
#include <random>
#include <tuple>

#include "plugin/attr_value.h"
#include "plugin/node_def.h"
#include "plugin/proto.h"
#include "support.h"

namespace tfdml {
namespace {

constexpr int kMutants = 30'000;

std::string message_of(uint32_t field, const std::string& bytes) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(field, bytes);
  return message;
}

std::string number_of(uint32_t field, int64_t number) {
  std::string message;
  protozero::pbf_writer(message).add_int64(field, number);
  return message;
}

// One of each kind. The field numbers are those of attr_value.proto and tensor.proto.
std::vector<std::string> sample_attributes() {
  const std::string shape = message_of(2, number_of(1, 2)) + message_of(2, number_of(1, 3));
  const auto tensor = [&](DType dtype, const std::string& values) {
    return message_of(8, number_of(1, static_cast<int>(dtype)) + message_of(2, shape) + values);
  };
  std::string real;
  protozero::pbf_writer(real).add_float(4, 0.5F);
  return {integer_attribute(-7),
          bytes_attribute("SAME"),
          type_list_attribute({1, 3, 9}),
          real,
          number_of(5, 1),
          number_of(6, 1),
          message_of(7, shape),
          message_of(1, message_of(7, shape)),
          tensor(DType::float32, message_of(4, std::string(24, 'x'))),
          tensor(DType::int64, number_of(10, 1) + number_of(10, -2)),
          tensor(DType::boolean, message_of(11, "\1\1"))};
}

std::string sample_graph() {
  NodeDef node{.name = "scope/add", .op = "AddV2", .device = "/device:GPU:0"};
  node.inputs = {{"x"}, {"y", 2}, {"z", TensorName::kControl}};
  for (const std::string& attribute : sample_attributes()) {
    node.attributes[cat("a", node.attributes.size())] = attribute;
  }
  return GraphDef{{node, NodeDef{.name = "x", .op = "_Arg"}}, number_of(3, 27)}.serialize();
}

std::string mutate(std::string bytes, std::mt19937& random) {
  const auto below = [&](size_t limit) { return random() % limit; };
  for (size_t edits = 1 + below(3); edits > 0 && !bytes.empty(); --edits) {
    const size_t at = below(bytes.size());
    switch (below(6)) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << below(8)));
        break;
      case 2:
        bytes.erase(at, 1 + below(8));
        break;
      case 3:
        bytes.resize(at);
        break;
      case 4:
        bytes.insert(at, bytes.substr(below(bytes.size()), below(16)));
        break;
      default:  // Makes the number that follows a huge or negative one.
        bytes.insert(at, 1 + below(9), '\xff');
    }
  }
  return bytes;
}

// `read` gets each mutant in memory of its exact size. It may only return, or refuse.
template <typename Read>
void fuzz(const std::vector<std::string>& samples, const Read& read) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must recur.
  int refused = 0;
  for (int index = 0; index < kMutants; ++index) {
    const std::string mutant = mutate(samples[index % samples.size()], random);
    const std::vector<char> exact(mutant.begin(), mutant.end());
    try {
      read(std::string_view(exact.data(), exact.size()));
    } catch (const protozero::exception&) {
      ++refused;
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > kMutants / 20);
  CHECK(refused < kMutants - (kMutants / 20));
}

}  // namespace

TEST_SUITE_BEGIN("graph reader");

TEST_CASE("a damaged graph is refused, or read as one that can be written and read again") {
  const auto essentials = [](const NodeDef& node) {
    return std::tie(node.name, node.op, node.device, node.attributes, node.other_fields);
  };
  int unstable = 0;
  fuzz({sample_graph()}, [&](std::string_view bytes) {
    const GraphDef graph = GraphDef::parse(bytes);
    const GraphDef again = GraphDef::parse(graph.serialize());
    unstable += std::ranges::equal(graph.nodes, again.nodes, {}, essentials, essentials) ? 0 : 1;
    for (const NodeDef& node : graph.nodes) {
      for (const auto& [name, value] : node.attributes) {
        parse_attribute(value);
      }
    }
  });
  CHECK(unstable == 0);
}

TEST_CASE("a damaged attribute is refused, or has as many values as its shape says") {
  int inconsistent = 0;
  fuzz(sample_attributes(), [&](std::string_view bytes) {
    const Attribute attribute = parse_attribute(bytes);
    if (const auto* tensor = std::get_if<TensorAttribute>(&attribute)) {
      const int64_t count = std::ssize(tensor->values);
      inconsistent += count == 1 || count == element_count(tensor->shape) ? 0 : 1;
    }
  });
  CHECK(inconsistent == 0);
}

TEST_SUITE_END();

}  // namespace tfdml
