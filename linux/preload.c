// libtfdml-preload.so, which gives the GPU to a libtensorflow program that knows of no plugin.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "load_plugin.h"

#define EXPORT __attribute__((visibility("default")))

typedef void* (*NewOptions)(void);

static char core_path[PATH_MAX];
static pthread_once_t plugin_once = PTHREAD_ONCE_INIT;

typedef struct {
  size_t libraries_to_skip;
  char* path;
} LibraryQuery;

static int copy_library_path(struct dl_phdr_info* library, size_t size, void* data) {
  (void)size;
  LibraryQuery* query = data;
  if (query->libraries_to_skip-- > 0) {
    return 0;
  }
  query->path = strdup(library->dlpi_name);
  return 1;
}

// Null past the last one. The caller frees it.
static char* loaded_library_path(size_t index) {
  LibraryQuery query = {.libraries_to_skip = index};
  dl_iterate_phdr(copy_library_path, &query);
  return query.path;
}

// The library that defines TensorFlow's sessions, whatever its name, or null. A module that the
// program has opened privately keeps it out of reach of a global lookup.
static void* find_tensorflow(void) {
  char* path = NULL;
  for (size_t index = 0; (path = loaded_library_path(index)) != NULL; ++index) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    free(path);
    if (library == NULL) {
      continue;
    }
    Dl_info owner;
    void* function = dlsym(library, "TF_NewSession");
    const int found = function != NULL && dladdr(function, &owner) != 0;
    dlclose(library);
    if (found) {
      return dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    }
  }
  dlerror();  // The program must not see the failed lookups as its own.
  return NULL;
}

static void load_into_tensorflow(void) {
  load_plugin(find_tensorflow(), dlsym, core_path);
}

// This library is in tfdml/lib, and its path may be relative to where the program started.
static void locate_core(void) {
  Dl_info self;
  char path[PATH_MAX];
  if (dladdr(core_path, &self) != 0 && realpath(self.dli_fname, path) != NULL) {
    const int folder_length = (int)(strrchr(path, '/') - path);
    snprintf(core_path, sizeof(core_path), "%.*s/../../tensorflow-plugins/libtfdml.so",
             folder_length, path);
  }
}

__attribute__((constructor)) static void start(void) {
  locate_core();
  if (find_tensorflow() != NULL) {
    pthread_once(&plugin_once, load_into_tensorflow);
  }
}

// A program may open TensorFlow after it has started. Every session and every eager context needs
// options, so the calls that make them are the last safe moment to add a device.
static void* new_options(const char* function) {
  void* tensorflow = find_tensorflow();
  if (tensorflow == NULL) {
    return NULL;
  }
  if (core_path[0] != '\0') {  // Another library's constructor may run before `start`.
    pthread_once(&plugin_once, load_into_tensorflow);
  }
  return ((NewOptions)dlsym(tensorflow, function))();
}

EXPORT void* TF_NewSessionOptions(void) {
  return new_options("TF_NewSessionOptions");
}

EXPORT void* TFE_NewContextOptions(void) {
  return new_options("TFE_NewContextOptions");
}
