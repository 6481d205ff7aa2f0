#include "plugin/graph_optimizer.h"

#include "plugin/inline_call.h"
#include "plugin/rewrite.h"

namespace tfdml {
namespace {

std::set<std::string> read_names(const TF_GrapplerItem* item,
                                 decltype(&TF_GetFetchNodesListSize) measure,
                                 decltype(&TF_GetFetchNodesList) read) {
  const Status status;
  int count = 0;
  size_t bytes = 0;
  measure(item, &count, &bytes, status.get());
  status.check();
  std::vector<char*> starts(count);
  std::vector<size_t> lengths(count);
  std::vector<char> storage(bytes);
  read(item, starts.data(), lengths.data(), count, storage.data(), bytes, status.get());
  status.check();
  std::set<std::string> names;
  for (int index = 0; index < count; ++index) {
    names.insert(TensorName::parse({starts[index], lengths[index]}).node);
  }
  return names;
}

void optimize(void* /*optimizer*/, const TF_Buffer* input, const TF_GrapplerItem* item,
              TF_Buffer* output, TF_Status* status) {
  report_to(status, [&] {
    const ProtectedNames names{
        read_names(item, tf().TF_GetNodesToPreserveListSize, tf().TF_GetNodesToPreserveList),
        read_names(item, tf().TF_GetFetchNodesListSize, tf().TF_GetFetchNodesList)};
    const GraphDef graph = GraphDef::parse({static_cast<const char*>(input->data), input->length});
    const GraphDef result =
        is_inline_call(graph) ? rewrite_inline_call(graph, names) : rewrite_graph(graph, names);
    const std::string message = result.serialize();
    char* bytes = new char[message.size()];
    message.copy(bytes, message.size());
    output->data = bytes;
    output->length = message.size();
    output->data_deallocator = [](void* data, size_t /*length*/) {
      delete[] static_cast<char*>(data);
    };
  });
}

}  // namespace

void describe_graph_optimizer(TP_OptimizerRegistrationParams& params, bool active) {
  params.optimizer->optimize_func = optimize;
  if (!active) {
    return;
  }
  for (const GraphPass& pass : kDisabledPasses) {
    params.optimizer_configs->*pass.setting = TF_TriState_Off;
  }
}

}  // namespace tfdml
