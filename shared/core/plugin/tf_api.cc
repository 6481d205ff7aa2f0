#include "plugin/tf_api.h"

#include <charconv>
#include <new>

#include "base/determinism.h"
#include "base/platform.h"

namespace tfdml {
namespace {

TensorFlowApi resolve() {
  TensorFlowApi api;
  const std::vector<SharedLibrary> libraries = loaded_tensorflow_libraries();
  const auto find = [&](const char* name) -> void* {
    for (const SharedLibrary& library : libraries) {
      if (void* function = library.find(name)) {
        return function;
      }
    }
    api.missing.emplace_back(name);
    return nullptr;
  };
#define TFDML_RESOLVE(name) api.name = reinterpret_cast<decltype(api.name)>(find(#name));
  TFDML_TENSORFLOW_FUNCTIONS(TFDML_RESOLVE)
  const size_t missing_required = api.missing.size();
  TFDML_RESOLVE(TF_OpKernelConstruction_GetNodeDef)
  // The C API lacks this. The names are those of TensorFlow 2.10, of later ones, and of Windows.
  for (const char* name :
       {"_ZN10tensorflow21OpDeterminismRequiredEv", "_ZN3tsl21OpDeterminismRequiredEv",
        "?OpDeterminismRequired@tsl@@YA_NXZ"}) {
    if (void* function = find(name)) {
      determinism_source = reinterpret_cast<bool (*)()>(function);
    }
  }
  api.missing.resize(missing_required);
#undef TFDML_RESOLVE
  return api;
}

}  // namespace

const TensorFlowApi& tf() {
  static const auto* const api = new TensorFlowApi(resolve());
  return *api;
}

bool tensorflow_is_before(int minor_version) {
  const std::string_view version = tf().TF_Version();
  int minor = minor_version;
  if (version.starts_with("2.")) {
    std::from_chars(version.data() + 2, version.data() + version.size(), minor);
  }
  return minor < minor_version;
}

void Status::check() const {
  const TF_Code code = tf().TF_GetCode(get());
  if (code != TF_OK) {
    throw Error(static_cast<ErrorCode>(code), tf().TF_Message(get()));
  }
}

std::string take_buffer(TF_Buffer* buffer) {
  std::string bytes(static_cast<const char*>(buffer->data), buffer->length);
  tf().TF_DeleteBuffer(buffer);
  return bytes;
}

void set_status_from_exception(TF_Status* status) {
  try {
    throw;
  } catch (const Error& error) {
    tf().TF_SetStatus(status, static_cast<TF_Code>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    tf().TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "tfdml ran out of host memory");
  } catch (const std::exception& error) {
    tf().TF_SetStatus(status, TF_INTERNAL, cat("tfdml: ", error.what()).c_str());
  }
}

}  // namespace tfdml
