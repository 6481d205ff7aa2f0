// Preloaded into a program, it prints the core's count of dispatches as the program ends.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef bool (*ReadCounter)(int index, const char** name, uint64_t* value);

__attribute__((destructor)) static void report(void) {
  void* core = dlopen("libtfdml.so", RTLD_LAZY | RTLD_NOLOAD);
  const char* name = NULL;
  uint64_t value = 0;
  for (int index = 0; core && ((ReadCounter)dlsym(core, "tfdml_counter"))(index, &name, &value);
       ++index) {
    if (strcmp(name, "dispatches") == 0) {
      fprintf(stderr, "dispatches: %lu\n", value);
    }
  }
}
