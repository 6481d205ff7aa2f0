#include "plugin/python_loader.h"

#include "base/log.h"
#include "base/platform.h"
#include "base/text.h"

namespace tfdml {
namespace {

template <typename Signature>
Signature* python(const char* name) {
  return reinterpret_cast<Signature*>(find_process_symbol(name));
}

bool python_is_running() {
  auto* const is_initialized = python<int()>("Py_IsInitialized");
  return is_initialized != nullptr && is_initialized() != 0;
}

// The caller holds Python's lock.
std::string call(const char* function) {
  auto* const import_module = python<void*(const char*)>("PyImport_ImportModule");
  auto* const call_method =
      python<void*(void*, const char*, const char*, ...)>("PyObject_CallMethod");
  auto* const text_of = python<const char*(void*)>("PyUnicode_AsUTF8");
  auto* const release = python<void(void*)>("Py_DecRef");
  auto* const clear_error = python<void()>("PyErr_Clear");

  void* const loader = import_module("tfdml.loader");
  void* const result = loader != nullptr ? call_method(loader, function, nullptr) : nullptr;
  if (result == nullptr) {
    log_line(cat("cannot run tfdml.loader.", function, "; reinstall tensorflow-directml-wsl"));
  }
  const char* const text = result != nullptr ? text_of(result) : nullptr;
  std::string answer = text != nullptr ? text : "";
  clear_error();
  release(result);
  release(loader);
  return answer;
}

}  // namespace

std::string call_python_loader(const char* function) {
  if (!python_is_running()) {
    return "";
  }
  const int state = python<int()>("PyGILState_Ensure")();
  std::string answer = call(function);
  python<void(int)>("PyGILState_Release")(state);
  return answer;
}

bool holds_python_lock() {
  return python_is_running() && python<int()>("PyGILState_Check")() != 0;
}

}  // namespace tfdml
