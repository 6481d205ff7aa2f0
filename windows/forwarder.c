// A tensorflow.dll that stands in for the real one, renamed to tensorflow_real.dll, and loads the
// plugin. Windows forwards every function but these two straight to the real library.
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#include "load_plugin.h"

enum { kMaxPath = 4096, kMaxUtf8BytesPerCharacter = 3 };

typedef void* (*NewOptions)(void);

static HMODULE self;
static HMODULE tensorflow;

static void* find(void* library, const char* name) {
  return (void*)GetProcAddress(library, name);
}

static void path_beside_self(const wchar_t* name, wchar_t path[kMaxPath]) {
  GetModuleFileNameW(self, path, kMaxPath - (DWORD)wcslen(name));
  wcscpy(wcsrchr(path, L'\\') + 1, name);
}

static BOOL CALLBACK start(INIT_ONCE* once, void* parameter, void** context) {
  (void)once, (void)parameter, (void)context;
  wchar_t path[kMaxPath];
  path_beside_self(L"tensorflow_real.dll", path);
  tensorflow = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (tensorflow == NULL) {
    fprintf(stderr, "tfdml: cannot load %ls (error %lu)\n", path, GetLastError());
    return TRUE;
  }
  char core_path[kMaxPath * kMaxUtf8BytesPerCharacter];
  path_beside_self(L"tensorflow-plugins\\tfdml.dll", path);
  WideCharToMultiByte(CP_UTF8, 0, path, -1, core_path, sizeof(core_path), NULL, NULL);
  load_plugin(tensorflow, find, core_path);
  return TRUE;
}

// Every session and every eager context needs options, so the calls that make them are the last
// safe moment to add a device. DllMain may not load libraries.
static void* new_options(const char* function) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  InitOnceExecuteOnce(&once, start, NULL, NULL);
  return tensorflow == NULL ? NULL : ((NewOptions)find(tensorflow, function))();
}

__declspec(dllexport) void* TF_NewSessionOptions(void) {
  return new_options("TF_NewSessionOptions");
}

__declspec(dllexport) void* TFE_NewContextOptions(void) {
  return new_options("TFE_NewContextOptions");
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void* reserved) {
  (void)reason, (void)reserved;
  self = instance;
  return TRUE;
}
