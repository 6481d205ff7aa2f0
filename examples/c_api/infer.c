// Runs a frozen graph or a SavedModel on a made-up float32 input, and prints the output.
//
// Built with -DPLUGIN='"PATH/libtfdml.so"' it loads the plugin itself. Built without, it is an
// ordinary libtensorflow program, which tfdml-run can give the GPU.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/c/c_api.h>
#include <tensorflow/c/c_api_experimental.h>

enum { kFirstSizeArgument = 4, kMaxRank = 8 };

static TF_Status* status;

static void require(int condition, const char* problem, const char* detail) {
  if (!condition) {
    fprintf(stderr, "infer: %s: %s\n", problem, detail);
    exit(EXIT_FAILURE);
  }
}

static void check(const char* problem) {
  require(TF_GetCode(status) == TF_OK, problem, TF_Message(status));
}

static void import_frozen_graph(TF_Graph* graph, const char* path) {
  FILE* file = fopen(path, "rb");
  require(file != NULL && fseek(file, 0, SEEK_END) == 0, "cannot open", path);
  const long size = ftell(file);
  void* bytes = malloc(size);
  rewind(file);
  require(bytes != NULL && fread(bytes, size, 1, file) == 1, "cannot read", path);
  fclose(file);

  const TF_Buffer definition = {.data = bytes, .length = size};
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, &definition, options, status);
  check("cannot import the graph");
  TF_DeleteImportGraphDefOptions(options);
  free(bytes);
}

static TF_Session* open_model(TF_Graph* graph, const char* path) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = NULL;
  const char* extension = strrchr(path, '.');
  if (extension != NULL && strcmp(extension, ".pb") == 0) {
    import_frozen_graph(graph, path);
    session = TF_NewSession(graph, options, status);
  } else {
    const char* tag = "serve";
    session = TF_LoadSessionFromSavedModel(options, NULL, path, &tag, 1, graph, NULL, status);
  }
  check("cannot open the model");
  TF_DeleteSessionOptions(options);
  return session;
}

static TF_Output first_output_of(TF_Graph* graph, const char* name) {
  const TF_Output output = {TF_GraphOperationByName(graph, name), 0};
  require(output.oper != NULL, "the model has no such operation", name);
  return output;
}

static TF_Tensor* make_input(int rank, char** sizes) {
  int64_t shape[kMaxRank];
  size_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    shape[axis] = strtol(sizes[axis], NULL, 10);
    require(shape[axis] > 0, "not a size", sizes[axis]);
    count *= shape[axis];
  }
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, shape, rank, count * sizeof(float));
  float* values = TF_TensorData(tensor);
  for (size_t index = 0; index < count; ++index) {
    values[index] = (float)(index % 17) / 17;
  }
  return tensor;
}

int main(int argc, char** argv) {
  const int rank = argc - kFirstSizeArgument;
  require(rank > 0 && rank <= kMaxRank, "usage", "infer MODEL INPUT OUTPUT SIZE...");
  status = TF_NewStatus();

#ifdef PLUGIN
  // Before the first session. TensorFlow then prefers the GPU by itself.
  TF_LoadPluggableDeviceLibrary(PLUGIN, status);
  check("cannot load the plugin");
#endif

  TF_Graph* graph = TF_NewGraph();
  TF_Session* session = open_model(graph, argv[1]);
  const TF_Output feed = first_output_of(graph, argv[2]);
  const TF_Output fetch = first_output_of(graph, argv[3]);
  TF_Tensor* input = make_input(rank, argv + kFirstSizeArgument);
  TF_Tensor* output = NULL;
  TF_SessionRun(session, NULL, &feed, &input, 1, &fetch, &output, 1, NULL, 0, NULL, status);
  check("cannot run the model");

  require(TF_TensorType(output) == TF_FLOAT, "not float32", argv[3]);
  const float* values = TF_TensorData(output);
  for (int64_t index = 0; index < TF_TensorElementCount(output); ++index) {
    printf("%.9g\n", values[index]);
  }

  TF_DeleteTensor(output);
  TF_DeleteTensor(input);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return EXIT_SUCCESS;
}
