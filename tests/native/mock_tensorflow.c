// The few functions of libtensorflow that a loader calls. They print what they are asked to do.
#include <stdio.h>
#include <stdlib.h>

const char* TF_Version(void) {
  return "0.0.mock";
}

void* TF_NewStatus(void) {
  return malloc(1);
}

void TF_DeleteStatus(void* status) {
  free(status);
}

int TF_GetCode(void* status) {
  return getenv("MOCK_FAILURE") != NULL;
}

const char* TF_Message(void* status) {
  return getenv("MOCK_FAILURE");
}

void TF_NewSession(void) {}

void* TF_NewSessionOptions(void) {
  puts("session options");
  return "options";
}

void* TFE_NewContextOptions(void) {
  puts("context options");
  return "options";
}

void* TF_LoadPluggableDeviceLibrary(const char* path, void* status) {
  printf("load %s\n", path);
  return NULL;
}

#ifndef TOO_OLD
void TF_OpKernelConstruction_GetNodeDef(void) {}
#endif
