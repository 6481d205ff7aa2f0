#include "load_plugin.h"

#include <stdio.h>

typedef struct Status Status;
typedef const char* (*GetVersion)(void);
typedef Status* (*NewStatus)(void);
typedef void (*DeleteStatus)(Status*);
typedef int (*GetCode)(const Status*);
typedef const char* (*GetMessageText)(const Status*);
typedef void* (*LoadDeviceLibrary)(const char*, Status*);

// The core checks for all else that it needs, but a TensorFlow without these may have smaller
// structures than the core fills in.
static const char* first_missing_function(void* tensorflow, SymbolFinder find) {
  static const char* const kNeeded[] = {"TF_LoadPluggableDeviceLibrary",
                                        "TF_OpKernelConstruction_GetNodeDef"};
  for (size_t index = 0; index < sizeof(kNeeded) / sizeof(kNeeded[0]); ++index) {
    if (find(tensorflow, kNeeded[index]) == NULL) {
      return kNeeded[index];
    }
  }
  return NULL;
}

void load_plugin(void* tensorflow, SymbolFinder find, const char* core_path) {
  const char* missing = first_missing_function(tensorflow, find);
  if (missing != NULL) {
    fprintf(stderr,
            "tfdml: libtensorflow %s lacks %s, so the program runs on the CPU. "
            "The GPU needs libtensorflow 2.15 or later.\n",
            ((GetVersion)find(tensorflow, "TF_Version"))(), missing);
    return;
  }

  Status* status = ((NewStatus)find(tensorflow, "TF_NewStatus"))();
  ((LoadDeviceLibrary)find(tensorflow, "TF_LoadPluggableDeviceLibrary"))(core_path, status);
  if (((GetCode)find(tensorflow, "TF_GetCode"))(status) != 0) {
    fprintf(stderr, "tfdml: the plugin did not load, so the program runs on the CPU: %s\n",
            ((GetMessageText)find(tensorflow, "TF_Message"))(status));
  }
  ((DeleteStatus)find(tensorflow, "TF_DeleteStatus"))(status);
}
