#include "plugin/kernel_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "plugin/attr_value.h"
#include "plugin/kernel_node.h"
#include "plugin/op_def.h"
#include "plugin/proto.h"

namespace tfdml {
namespace {

// TensorFlow passes a creating function no data of the plugin's, and 2.10 does not even tell it the
// op. So each recipe gets a function of its own.
struct Recipe {
  std::string op;
  KernelFactory factory = nullptr;

  bool operator==(const Recipe&) const = default;
};

constexpr size_t kMaxRecipes = 1024;
using Creator = void* (*)(TF_OpKernelConstruction*);

// Filled while the plugin loads, and only read after that.
std::vector<Recipe>& recipes() {
  static auto* const all = new std::vector<Recipe>();
  return *all;
}

[[gnu::noinline]] void* create_kernel(size_t number, TF_OpKernelConstruction* construction) {
  try {
    const Recipe& recipe = recipes()[number];
    return new OpKernel(recipe.factory(node_of_kernel(construction, recipe.op)));
  } catch (...) {
    const Status status;
    set_status_from_exception(status.get());
    tf().TF_OpKernelConstruction_Failure(construction, status.get());
    return nullptr;
  }
}

template <size_t kNumber>
void* create_numbered_kernel(TF_OpKernelConstruction* construction) {
  return create_kernel(kNumber, construction);
}

template <size_t... kNumbers>
constexpr std::array<Creator, kMaxRecipes> creators(std::index_sequence<kNumbers...> /*all*/) {
  return {create_numbered_kernel<kNumbers>...};
}

// An op's types are registered one after the other, and share a recipe.
Creator creator_for(const Recipe& recipe) {
  static constexpr auto kCreators = creators(std::make_index_sequence<kMaxRecipes>());
  if (recipes().empty() || recipes().back() != recipe) {
    expect(recipes().size() < kMaxRecipes, "there are more ops than kMaxRecipes");
    recipes().push_back(recipe);
  }
  return kCreators.at(recipes().size() - 1);
}

void run_kernel(void* kernel, TF_OpKernelContext* context) {
  KernelContext::run(context, *static_cast<OpKernel*>(kernel));
}

void delete_kernel(void* kernel) {
  delete static_cast<OpKernel*>(kernel);
}

using KernelsByOp = std::map<std::string, std::vector<ExistingKernel>>;

KernelsByOp read_kernels() {
  // Field numbers from kernel_def.proto.
  enum Field : uint8_t {
    kKernel = 1,
    kOp = 1,
    kName = 1,
    kAllowed = 2,
    kDevice = 2,
    kConstraint = 3
  };
  const Status status;
  TF_Buffer* buffer = tf().TF_GetAllRegisteredKernels(status.get());
  status.check();
  const std::string list = take_buffer(buffer);

  KernelsByOp kernels;
  for (protozero::pbf_reader reader = read_message(list); reader.next(kKernel);) {
    protozero::pbf_reader def = reader.get_message();
    ExistingKernel& kernel = kernels[def.next(kOp) ? def.get_string() : ""].emplace_back();
    kernel.device = def.next(kDevice) ? def.get_string() : "";
    while (def.next(kConstraint)) {
      protozero::pbf_reader constraint = def.get_message();
      const std::string name = constraint.next(kName) ? constraint.get_string() : "";
      const Attribute allowed =
          parse_attribute(constraint.next(kAllowed) ? read_bytes(constraint) : "");
      if (const auto* types = std::get_if<std::vector<int64_t>>(&allowed)) {
        kernel.allowed_types[name] = *types;
      }
    }
  }
  return kernels;
}

// TensorFlow copies its whole table for each question, so it is asked once, and the plugin's own
// kernels are added here.
KernelsByOp& known_kernels() {
  static auto* const kernels = new KernelsByOp(read_kernels());
  return *kernels;
}

}  // namespace

void register_kernel(const KernelSignature& signature, KernelFactory factory) {
  if (find_op_def(signature.op) == nullptr) {
    return;
  }
  TF_KernelBuilder* builder = tf().TF_NewKernelBuilder(
      signature.op.c_str(), "GPU", creator_for({signature.op, factory}), run_kernel, delete_kernel);
  ExistingKernel& known = known_kernels()[signature.op].emplace_back();
  known.device = "GPU";
  const Status status;
  for (const auto& [attribute, type] : signature.types) {
    known.allowed_types[attribute] = {type};
    tf().TF_KernelBuilder_TypeConstraint(builder, attribute.c_str(), static_cast<TF_DataType>(type),
                                         status.get());
    status.check();
  }
  for (const std::string& argument : signature.host_arguments) {
    tf().TF_KernelBuilder_HostMemory(builder, argument.c_str());
  }
  if (signature.prefers_cpu) {
    tf().TF_KernelBuilder_Priority(builder, -1);
  }
  tf().TF_RegisterKernelBuilder(signature.op.c_str(), builder, status.get());
  status.check();
}

bool ExistingKernel::allows(const std::string& attribute, int type) const {
  const auto allowed = allowed_types.find(attribute);
  return allowed == allowed_types.end() || std::ranges::count(allowed->second, type) > 0;
}

std::vector<ExistingKernel> existing_kernels(const std::string& op) {
  return known_kernels()[op];
}

bool has_gpu_kernel(const std::string& op) {
  return std::ranges::count(existing_kernels(op), "GPU", &ExistingKernel::device) > 0;
}

}  // namespace tfdml
