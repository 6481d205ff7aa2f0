#include "plugin/cpu_session.h"

#include <memory>
#include <mutex>

#include "base/lru_cache.h"
#include "plugin/proto.h"

namespace tfdml {
namespace {

constexpr size_t kCachedSessions = 64;

// No GPU, and a thread of its own: all of the user's threads may be waiting for these sessions.
std::string session_config() {
  // Field numbers from config.proto.
  enum ConfigField : uint8_t { kDeviceCount = 1, kThreadPool = 12 };
  enum CountField : uint8_t { kDeviceType = 1, kCount = 2 };
  enum PoolField : uint8_t { kThreads = 1, kPoolName = 2 };

  std::string config;
  protozero::pbf_writer writer(config);
  {
    protozero::pbf_writer count(writer, kDeviceCount);
    count.add_string(kDeviceType, "GPU");
    count.add_int32(kCount, 0);
  }
  {
    protozero::pbf_writer pool(writer, kThreadPool);
    pool.add_int32(kThreads, 1);
    pool.add_string(kPoolName, "tfdml");
  }
  return config;
}

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

void delete_session(TF_Session* session) {
  tf().TF_DeleteSession(session, Status().get());
}

class CpuSession {
 public:
  explicit CpuSession(const std::string& graph_def) {
    const Status status;
    const TF_Buffer buffer{graph_def.data(), graph_def.size(), nullptr};
    const Owned<TF_ImportGraphDefOptions> import_options(tf().TF_NewImportGraphDefOptions(),
                                                         tf().TF_DeleteImportGraphDefOptions);
    tf().TF_GraphImportGraphDef(graph_.get(), &buffer, import_options.get(), status.get());
    status.check();

    const Owned<TF_SessionOptions> options(tf().TF_NewSessionOptions(),
                                           tf().TF_DeleteSessionOptions);
    const std::string config = session_config();
    tf().TF_SetConfig(options.get(), config.data(), config.size(), status.get());
    status.check();
    session_.reset(tf().TF_NewSession(graph_.get(), options.get(), status.get()));
    status.check();
  }

  std::vector<Tensor> run(const std::vector<Feed>& feeds, const std::vector<TensorName>& fetches) {
    std::vector<TF_Output> inputs;
    std::vector<TF_Tensor*> values;
    for (const Feed& feed : feeds) {
      inputs.push_back(find({feed.placeholder}));
      values.push_back(feed.tensor.get());
    }
    std::vector<TF_Output> outputs;
    outputs.reserve(fetches.size());
    for (const TensorName& fetch : fetches) {
      outputs.push_back(find(fetch));
    }

    const Status status;
    std::vector<TF_Tensor*> results(fetches.size());
    tf().TF_SessionRun(session_.get(), /*run_options=*/nullptr, inputs.data(), values.data(),
                       static_cast<int>(inputs.size()), outputs.data(), results.data(),
                       static_cast<int>(outputs.size()), /*target_opers=*/nullptr, 0,
                       /*run_metadata=*/nullptr, status.get());
    status.check();
    return {results.begin(), results.end()};
  }

 private:
  TF_Output find(const TensorName& name) const {
    return {tf().TF_GraphOperationByName(graph_.get(), name.node.c_str()), name.output};
  }

  Owned<TF_Graph> graph_{tf().TF_NewGraph(), tf().TF_DeleteGraph};
  Owned<TF_Session> session_{nullptr, delete_session};
};

struct Sessions {
  std::mutex mutex;
  LruCache<std::unique_ptr<CpuSession>> by_graph{kCachedSessions};
};

}  // namespace

std::vector<Tensor> run_on_cpu(const GraphDef& graph, const std::vector<Feed>& feeds,
                               const std::vector<TensorName>& fetches) {
  // Never destroyed, since TensorFlow may be gone by then.
  static auto* const sessions = new Sessions();
  const std::string graph_def = graph.serialize();
  const std::scoped_lock lock(sessions->mutex);
  if (sessions->by_graph.find(graph_def) == nullptr) {
    sessions->by_graph.insert(graph_def, std::make_unique<CpuSession>(graph_def));
  }
  return (*sessions->by_graph.find(graph_def))->run(feeds, fetches);
}

}  // namespace tfdml
